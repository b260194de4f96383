import { go } from './go/index.ts';
import { java } from './java/index.ts';
import { javascript } from './javascript/index.ts';
import type { Freezer, MachineSupport, ProjectSupport } from './project.ts';
import { python } from './python/index.ts';
import { rust } from './rust/index.ts';
import { otherTools } from './shared/other-tools.ts';
import type { Toolchain } from './toolchain.ts';

/** In a repository with several languages, their commands run in this order. */
export const TOOLCHAINS: readonly Toolchain[] = [javascript, python, go, rust, java];

export const PROJECTS: readonly ProjectSupport[] = TOOLCHAINS.map(({ project }) => project);

/** The needs of every toolchain, and of the tools that belong to none. */
export const MACHINE_NEEDS: readonly MachineSupport[] = [otherTools, ...PROJECTS];

/** The names of the files that make a folder a project, in any language. */
export const MANIFESTS: readonly string[] = PROJECTS.flatMap(({ manifests }) => manifests);

/** By the name of the file that each one handles. */
export const FREEZERS: ReadonlyMap<string, Freezer> = new Map(
  PROJECTS.flatMap(({ freezers = {} }) => Object.entries(freezers)),
);
