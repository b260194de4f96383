// What all the toolchains together say about installs.
import { isLockfile, isManifest } from '../../core/checks/file-roles.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import type { InstallSupport, Variables } from '../../toolchains/project.ts';

export const INSTALLS: readonly InstallSupport[] = PROJECTS.flatMap(({ install }) => install ?? []);

export const installVariables = (kind: 'withoutScripts' | 'preferCache' | 'offline'): Variables =>
  Object.assign({}, ...INSTALLS.map((install) => install[kind]));

/** An install looks for these files, so adding one changes it as much as editing one does. */
export const steersInstall = (file: string): boolean =>
  isManifest(file) || isLockfile(file) || INSTALLS.some(({ settingsFiles }) => settingsFiles?.test(file));
