import type { LanguageSupport } from './language.ts';
import type { ProjectSupport } from './project.ts';

/** All that Loki knows of one language. Each has a folder here, and a line in index.ts. */
export interface Toolchain {
  /** The name of its folder. */
  id: string;
  /** How its projects are found, installed, built and tested. */
  project: ProjectSupport;
  /** How its code is read and edited. Without it, Loki treats the code as text and says so. */
  language?: LanguageSupport;
}
