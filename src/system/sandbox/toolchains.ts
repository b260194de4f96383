// Where version managers and installers put toolchains. The sandbox shows these parts of the user's home.
import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import { isFile, listFolder } from '../files.ts';
import { inHome, xdg } from './user-folders.ts';

const onMac = process.platform === 'darwin';

/** The variables that tell a program with another home where the user's toolchains are. */
export function toolchainVariables(): Record<string, string> {
  const usual = {
    RUSTUP_HOME: inHome('.rustup'),
    PYENV_ROOT: inHome('.pyenv'),
    RBENV_ROOT: inHome('.rbenv'),
    NODENV_ROOT: inHome('.nodenv'),
    GOENV_ROOT: inHome('.goenv'),
    JENV_ROOT: inHome('.jenv'),
    NVM_DIR: inHome('.nvm'),
    VOLTA_HOME: inHome('.volta'),
    ASDF_DATA_DIR: inHome('.asdf'),
    MISE_DATA_DIR: xdg('DATA', 'mise'),
    PLAYWRIGHT_BROWSERS_PATH: onMac ? inHome('Library/Caches/ms-playwright') : xdg('CACHE', 'ms-playwright'),
  };
  const places = Object.entries(usual).map(([name, place]) => [name, process.env[name] || place] as const);
  const present = Object.fromEntries(places.filter(([, place]) => fs.existsSync(place)));
  return userPackages().length > 0 ? { ...present, PYTHONUSERBASE: pythonUserBase() } : present;
}

const pythonUserBase = (): string => process.env.PYTHONUSERBASE || inHome('.local');

/** What `pip install --user` has installed. The rest of ~/.local is no toolchain. */
function userPackages(): string[] {
  const lib = path.join(pythonUserBase(), 'lib');
  return listFolder(lib).flatMap((name) => (name.startsWith('python') ? path.join(lib, name) : []));
}

const IN_HOME = [
  ...['.fnm', 'Library/Application Support/fnm', 'Library/pnpm', '.bun/install/global', '.config/yarn/global'],
  ...['.local/pipx/venvs', '.local/pipx/shared', 'Library/Python'],
  ...['.sdkman/candidates', '.jdks', 'Library/Java/JavaVirtualMachines', '.rvm/rubies', '.rvm/gems', '.gvm/gos'],
  ...['.linuxbrew', '.homebrew', 'homebrew'],
];
const IN_DATA = ['fnm', 'pnpm', 'uv/python', 'uv/tools', 'pipx/venvs', 'pipx/shared'];
const NAMED_BY = [
  ...['FNM_DIR', 'PNPM_HOME', 'ASDF_DIR', 'HOMEBREW_PREFIX', 'SDKMAN_CANDIDATES_DIR'],
  ...['UV_PYTHON_INSTALL_DIR', 'UV_TOOL_DIR', 'CONDA_PREFIX'],
];

/** The toolchains' folders. One that is not here is still found through PATH: see programs.ts. */
export function toolchainFolders(): string[] {
  const { PYTHONUSERBASE: _onlyItsPackages, ...roots } = toolchainVariables();
  return [
    ...Object.values(roots),
    ...userPackages(),
    ...IN_HOME.map((name) => inHome(name)),
    ...IN_DATA.map((name) => xdg('DATA', name)),
    ...NAMED_BY.flatMap((name) => process.env[name] || []),
    '/home/linuxbrew/.linuxbrew',
  ];
}

/** The user's files that choose default versions, by their path in a private home. */
export function versionFiles(): Record<string, string> {
  const files: Record<string, string> = {};
  if (isFile(inHome('.tool-versions'))) files['.tool-versions'] = fs.readFileSync(inHome('.tool-versions'), 'utf8');
  const mise = xdg('CONFIG', 'mise/config.toml');
  if (isFile(mise)) files['.config/mise/config.toml'] = miseTools(fs.readFileSync(mise, 'utf8'));
  return files;
}

/** mise's file can also set variables, and people keep keys in those. */
function miseTools(text: string): string {
  try {
    const { tools = {}, settings = {} } = parse(text);
    return stringify({ tools, settings });
  } catch (error) {
    // mise cannot read it either, and tells the user so.
    if (error instanceof TomlError) return '';
    throw error;
  }
}
