import type { ProjectSupport } from '../project.ts';
import { detect } from './detect.ts';
import { machine } from './machine.ts';
import { go } from './runner.ts';

export const project: ProjectSupport = {
  manifests: ['go.mod'],
  detect,
  hasSeparateInnerProjects: true,
  programs: ['go', 'golangci-lint'],
  runners: [go],
  runnerNames: ['Go'],
  ...machine,
};
