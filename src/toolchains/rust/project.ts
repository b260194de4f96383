import type { ProjectSupport } from '../project.ts';
import { detect, innerCommands } from './detect.ts';
import { machine } from './machine.ts';
import { cargo } from './runner.ts';

export const project: ProjectSupport = {
  manifests: ['Cargo.toml'],
  detect,
  innerCommands,
  programs: ['cargo'],
  runners: [cargo],
  runnerNames: ['Cargo'],
  ...machine,
};
