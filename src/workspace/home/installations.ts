// Where the user's toolchains are installed. The sandbox shows these parts of the user's home.
import fs from 'node:fs';
import path from 'node:path';
import { MACHINE_NEEDS } from '../../toolchains/index.ts';
import type { Installation, Variables } from '../../toolchains/project.ts';
import type { Environment } from '../../toolchains/shared/runners/runner.ts';
import { registryCertificates } from './registries.ts';

/** Variables whose paths any program may read. */
const READ_BY_ALL = /^(SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|(DY)?LD_LIBRARY_PATH)$/i;

const installations = (): Installation[] => MACHINE_NEEDS.flatMap(({ installation }) => installation?.() ?? []);

function existingRoots({ roots = {} }: Installation): Variables {
  const folders = Object.entries(roots).map(([name, usual]) => [name, process.env[name] || usual] as const);
  return Object.fromEntries(folders.filter(([, folder]) => fs.existsSync(folder)));
}

/** The variables that tell a program with another home where the user's toolchains are. */
export const installationVariables = (): Variables =>
  Object.assign({}, ...installations().flatMap((one) => [existingRoots(one), one.variables]));

/** The toolchains' folders, and the files that their settings and the variables in `env` name. */
export function toolFiles(env: Environment): string[] {
  const isRead = (name: string): boolean =>
    READ_BY_ALL.test(name) || MACHINE_NEEDS.some(({ environment }) => environment?.readable?.test(name));
  return [
    ...installations().flatMap((one) => [...Object.values(existingRoots(one)), ...(one.folders ?? [])]),
    ...registryCertificates(),
    ...Object.entries(env).flatMap(([name, value = '']) => (isRead(name) ? value.split(path.delimiter) : [])),
  ];
}
