import type { ProjectSupport } from '../project.ts';
import { events } from '../shared/runners/events.ts';
import { bun } from './bun-runner.ts';
import { detect, unreachedScripts } from './detect.ts';
import { machine } from './machine.ts';
import { javascript } from './runner.ts';

export const project: ProjectSupport = {
  manifests: ['package.json'],
  detect,
  innerCommands: unreachedScripts,
  outranksMakefile: true,
  programs: ['npm', 'pnpm', 'yarn', 'bun'],
  runners: [javascript, events, bun],
  runnerNames: ['node:test', 'Vitest', 'Jest', 'Mocha', 'Bun'],
  ...machine,
};
