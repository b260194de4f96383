import type { ProjectSupport } from '../project.ts';
import { BARE_PATH, PATH_KEY, pathsIn, WITH_PROTOCOL } from '../shared/path-dependencies.ts';
import { events } from '../shared/runners/events.ts';
import { dependencies } from './dependencies.ts';
import { detect } from './detect.ts';
import { diagnose } from './diagnose.ts';
import { formatter } from './formatter.ts';
import { freezePyproject } from './freeze.ts';
import { install } from './install.ts';
import { machine } from './machine.ts';
import { python } from './runner.ts';
import { START_MARKERS, starts } from './start.ts';

export const project: ProjectSupport = {
  manifests: ['pyproject.toml'],
  detect,
  starts,
  formatter,
  startMarkers: START_MARKERS,
  // pytest collects the tests of every folder below the one that it starts in.
  innerCommands: async () => ({}),
  programs: ['python3', 'uv', 'poetry'],
  runners: [python, events],
  codeCheckers: {
    names: /(^|[\s/])(mypy|pyright|ruff|flake8|pylint)(\s|$)/,
    reads: /\.(pyi?|ipynb)$|(^|\/)py\.typed$/,
  },
  runnerNames: ['pytest', 'unittest'],
  missingRunner: /: No module named pytest$/m,
  missingPackage: /No module named ['"]?([@\w][\w@./-]*)/g,
  diagnose,
  freezers: { 'pyproject.toml': freezePyproject },
  outputFolders: ['.venv', '.tox', '.nox'],
  generatedNames: /^(\.?venv|__pycache__|\.\w+_cache|.+\.egg-info)$/,
  packageFolders: ['site-packages', '__pycache__'],
  install,
  setupCode: { files: /(^|\/)(setup\.(py|cfg)|(hatch|pdm)_build\.py|tox\.ini|uv\.toml)$|^build\.py$/ },
  pathDependencies: {
    files: /^(pyproject\.toml|requirements.*\.txt)$/,
    read: (text) => pathsIn(text, [WITH_PROTOCOL, PATH_KEY, BARE_PATH]),
  },
  dependencies,
  ...machine,
};
