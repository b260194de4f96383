import type { ProjectSupport } from '../project.ts';
import { events } from '../shared/runners/events.ts';
import { detect } from './detect.ts';
import { machine } from './machine.ts';
import { python } from './runner.ts';

export const project: ProjectSupport = {
  manifests: ['pyproject.toml'],
  detect,
  // pytest collects the tests of every folder below the one that it starts in.
  innerCommands: async () => ({}),
  programs: ['python3', 'uv', 'poetry'],
  runners: [python, events],
  runnerNames: ['pytest', 'unittest'],
  ...machine,
};
