// A private home: toolchains find themselves from it, and nothing written there reaches the user's own.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isFile, writeFile } from '../files.ts';

const inHome = (...parts: string[]): string => path.join(os.homedir(), ...parts);

const xdg = (kind: 'CONFIG' | 'DATA' | 'CACHE'): string =>
  process.env[`XDG_${kind}_HOME`] || inHome({ CONFIG: '.config', DATA: '.local/share', CACHE: '.cache' }[kind]);

/** Where the user's toolchains are, by the variable that says so to a program with another home. */
export function toolchains(): Record<string, string> {
  const usual = {
    RUSTUP_HOME: inHome('.rustup'),
    PYENV_ROOT: inHome('.pyenv'),
    RBENV_ROOT: inHome('.rbenv'),
    NVM_DIR: inHome('.nvm'),
    VOLTA_HOME: inHome('.volta'),
    ASDF_DATA_DIR: inHome('.asdf'),
    MISE_DATA_DIR: path.join(xdg('DATA'), 'mise'),
    PYTHONUSERBASE: process.platform === 'linux' ? inHome('.local') : '',
    PLAYWRIGHT_BROWSERS_PATH: path.join(xdg('CACHE'), 'ms-playwright'),
  };
  const places = Object.entries(usual).map(([name, place]) => [name, process.env[name] || place] as const);
  return Object.fromEntries(places.filter(([, place]) => fs.existsSync(place)));
}

/** The user's files that name registries and may hold their logins, by where a private home has them. */
export function registrySettings(): Record<string, string> {
  const { npm_config_userconfig, NPM_CONFIG_USERCONFIG, CARGO_HOME } = process.env;
  const dotfiles = ['.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.pip/pip.conf'];
  const configs = ['pip/pip.conf', 'uv/uv.toml', 'go/env', 'pypoetry/config.toml', 'pypoetry/auth.toml'];
  const cargo = ['config.toml', 'config', 'credentials.toml', 'credentials'];
  return Object.fromEntries([
    ['.npmrc', npm_config_userconfig || NPM_CONFIG_USERCONFIG || inHome('.npmrc')],
    ...dotfiles.map((name) => [name, inHome(name)]),
    ...configs.map((name) => [`.config/${name}`, path.join(xdg('CONFIG'), name)]),
    ...cargo.map((name) => [`.cargo/${name}`, path.join(CARGO_HOME || inHome('.cargo'), name)]),
  ]);
}

const withoutLogins = (text: string): string =>
  text.replace(/:\/\/[^\s/]+@/g, '://').replace(/^.*(_auth|token|password|secret|AuthIdent)\w*["']?\s*[=: ].*$/gim, '');

/** Copies the registry settings into `folder`, and returns their names. */
export function copySettings(folder: string, logins: 'with logins' | 'without logins'): string[] {
  const present = Object.entries(registrySettings()).filter(([, source]) => isFile(source));
  for (const [name, source] of present) {
    const text = fs.readFileSync(source, 'utf8');
    writeFile(path.join(folder, name), logins === 'with logins' ? text : withoutLogins(text));
  }
  return present.map(([name]) => name);
}

export function link(place: string, target: string): void {
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.rmSync(place, { force: true, recursive: true });
  fs.symlinkSync(target, place);
}

/** Makes a home in `folder`. Package managers and compilers keep their caches in `caches`, which may outlive it. */
export function furnishHome(folder: string, caches: string): Record<string, string> {
  const [own, cached] = [path.join.bind(null, folder), path.join.bind(null, caches)];
  for (const place of [folder, caches]) fs.mkdirSync(place, { recursive: true, mode: 0o700 });
  copySettings(folder, 'without logins');
  const versions = { '.tool-versions': inHome(), 'mise/config.toml': xdg('CONFIG') };
  for (const [name, parent] of Object.entries(versions)) {
    const [source, copy] = [path.join(parent, name), own(parent === inHome() ? '' : '.config', name)];
    if (isFile(source)) writeFile(copy, fs.readFileSync(source));
  }
  // Cargo's settings lie beside its downloads, and only the downloads may last.
  for (const name of ['registry', 'git']) {
    if (!fs.lstatSync(cached(`cargo-${name}`), { throwIfNoEntry: false }))
      fs.mkdirSync(cached(`cargo-${name}`), { recursive: true });
  }
  for (const name of ['registry', 'git', '.package-cache', '.package-cache-mutate'])
    link(own('.cargo', name), cached(`cargo-${name}`));
  // Left to itself, pnpm puts its store at the top of the project's mount, which is the worktree.
  writeFile(own('.config/pnpm/rc'), `store-dir=${cached('pnpm')}\n`);
  writeFile(own('.gitconfig'), '[user]\nname = Loki\nemail = loki@localhost\n');
  if (process.platform === 'darwin') fs.mkdirSync(own('tmp'), { recursive: true });
  return {
    ...toolchains(),
    ...(process.platform === 'darwin' && { TMPDIR: own('tmp') }),
    HOME: folder,
    XDG_CONFIG_HOME: own('.config'),
    XDG_DATA_HOME: own('.local/share'),
    XDG_STATE_HOME: own('.local/state'),
    CARGO_HOME: own('.cargo'),
    GOPATH: own('go'),
    npm_config_userconfig: own('.npmrc'),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, place]) => [name, cached(place)])),
  };
}

const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  pnpm_config_store_dir: 'pnpm',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  UV_PYTHON_INSTALL_DIR: 'uv-python',
  POETRY_CACHE_DIR: 'poetry',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-modules',
  GRADLE_USER_HOME: 'gradle',
};
