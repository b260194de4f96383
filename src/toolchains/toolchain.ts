import type { ProjectSupport } from './project.ts';

/** All that Loki knows of one language. Each has a folder here, and a line in index.ts. */
export interface Toolchain {
  /** The name of its folder. */
  id: string;
  /** How its projects are found, installed, built and tested. */
  project: ProjectSupport;
}
