import type { ProjectSupport } from '../project.ts';
import { BARE_PATH, pathsIn } from '../shared/path-dependencies.ts';
import { coverage } from './coverage.ts';
import { dependencies } from './dependencies.ts';
import { detect } from './detect.ts';
import { machine } from './machine.ts';
import { go } from './runner.ts';

/** The path in a `replace` directive. */
const REPLACEMENT = /=>\s*"?([./][^\s"]*)/g;

export const project: ProjectSupport = {
  manifests: ['go.mod'],
  detect,
  hasSeparateInnerProjects: true,
  programs: ['go', 'golangci-lint'],
  runners: [go],
  runnerNames: ['Go'],
  install: { withNewDependencies: (name, _old, now) => (['go.mod', 'go.sum'].includes(name) ? now : null) },
  pathDependencies: { files: /^go\.(mod|work)$/, read: (text) => pathsIn(text, [REPLACEMENT, BARE_PATH]) },
  dependencies,
  coverage,
  ...machine,
};
