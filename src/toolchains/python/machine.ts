import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from '../../system/files.ts';
import { inHome, xdg } from '../../system/sandbox/user-folders.ts';
import type { Installation, MachineSupport } from '../project.ts';
import { pythonEnvironment } from './runner.ts';

const CONFIG_FILES = ['pip/pip.conf', 'uv/uv.toml', 'pypoetry/config.toml', 'pypoetry/auth.toml'];

export const machine: MachineSupport = {
  environment: {
    // Not VIRTUAL_ENV or CONDA_PREFIX: Poetry would install the checkout into the environment that they name.
    passed: [/^(PYENV_(ROOT|VERSION)|PIP_(CERT|FIND_LINKS)|UV_(CACHE_DIR|OFFLINE))$/],
    readable: /^PIP_(CERT|FIND_LINKS)$/i,
    fixed: { POETRY_VIRTUALENVS_IN_PROJECT: 'true' },
    // `uv run` would install the project again, which needs its build tool from the registry.
    offline: { UV_NO_SYNC: '1' },
    forCheckout: pythonEnvironment,
    binFolder: '.venv/bin',
  },
  caches: {
    shared: { UV_PYTHON_INSTALL_DIR: 'uv-python' },
    downloadOnly: { PIP_CACHE_DIR: 'pip', UV_CACHE_DIR: 'uv', POETRY_CACHE_DIR: 'poetry' },
    checker: { MYPY_CACHE_DIR: 'mypy' },
  },
  installation,
  programLayout: {
    markers: { 'pyvenv.cfg': ['bin', 'lib', 'lib64', 'include', 'share', 'pyvenv.cfg'], 'conda-meta': ['.'] },
    // A virtual environment's `python` is a link to the Python that made it.
    linkedInterpreter: (folder) =>
      fs.existsSync(path.join(folder, '../pyvenv.cfg')) ? path.join(folder, 'python') : null,
  },
  registries: {
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    launchers: ['uvx', 'pipx'],
    userFiles: () => ({
      '.pip/pip.conf': inHome('.pip/pip.conf'),
      ...Object.fromEntries(CONFIG_FILES.map((name) => [`.config/${name}`, xdg('CONFIG', name)])),
    }),
    projectFiles: ['uv.toml', 'pip.conf', 'poetry.toml'],
    loginVariables: /^(UV_INDEX_\w+_PASSWORD|POETRY_(HTTP_BASIC_\w+_PASSWORD|PYPI_TOKEN_\w+))$/i,
    urlVariables: /^PIP_FIND_LINKS$/i,
  },
};

function installation(): Installation {
  // Of this folder, the sandbox shows only what `pip install --user` has installed.
  const userBase = process.env.PYTHONUSERBASE || inHome('.local');
  const lib = path.join(userBase, 'lib');
  const userPackages = listFolder(lib).flatMap((name) => (name.startsWith('python') ? path.join(lib, name) : []));
  return {
    roots: { PYENV_ROOT: inHome('.pyenv') },
    variables: userPackages.length > 0 ? { PYTHONUSERBASE: userBase } : {},
    folders: [
      ...userPackages,
      ...['.local/pipx/venvs', '.local/pipx/shared', 'Library/Python'].map((name) => inHome(name)),
      ...['uv/python', 'uv/tools', 'pipx/venvs', 'pipx/shared'].map((name) => xdg('DATA', name)),
      ...['UV_PYTHON_INSTALL_DIR', 'UV_TOOL_DIR'].flatMap((name) => process.env[name] || []),
    ],
  };
}
