import { stringify } from 'smol-toml';
import type { InstallSupport } from '../project.ts';
import { parseToml, restore } from '../shared/project-files.ts';
import { virtualEnvironment } from './virtual-environment.ts';

const DEPENDENCY_KEYS = [
  ...['version', 'requires-python', 'dependencies', 'optional-dependencies'].map((key) => `project.${key}`),
  ...['dependencies', 'dev-dependencies', 'group', 'extras'].map((key) => `tool.poetry.${key}`),
  ...['dependency-groups', 'tool.uv.sources', 'tool.uv.dev-dependencies'],
];

const ONLY_DEPENDENCIES = /^(requirements.*\.txt|(poetry|uv|Pipfile)\.lock)$/;

export const install: InstallSupport = {
  withNewDependencies(name, old, now) {
    if (name !== 'pyproject.toml') return ONLY_DEPENDENCIES.test(name) ? now : null;
    const manifest = parseToml(old);
    const changed = parseToml(now);
    if (!manifest || !changed) return null;
    restore(changed, manifest, DEPENDENCY_KEYS);
    return stringify(manifest);
  },
  withoutScripts: {
    PIP_ONLY_BINARY: ':all:',
    POETRY_INSTALLER_ONLY_BINARY: ':all:',
    UV_NO_BUILD: '1',
    UV_NO_INSTALL_LOCAL: '1',
  },
  // pip asks its index even for a package that it has cached, so the downloads must stay in the virtual environment.
  keptFolders: /(^|\/)\.?venv\/$/,
  offline: { UV_OFFLINE: '1' },
  copying: virtualEnvironment,
};
