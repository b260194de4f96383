// The files and folders that the user names in their settings. The sandbox shows them, even inside the user's home.
import path from 'node:path';
import type { Config } from '../core/config/config.ts';
import { placesNamedBy } from '../system/sandbox/private-places.ts';
import { broadFolders, holdsAny } from '../system/sandbox/user-folders.ts';
import { configuredPaths } from './checkout-sandbox.ts';
import { variablesOf } from './environment.ts';

/** The absolute paths among the words, except those that would show a whole home or a system folder. */
function narrowPaths(words: readonly string[]): string[] {
  const broad = broadFolders();
  return words.filter((word) => path.isAbsolute(word) && !/^\/(dev|proc|run)\b/.test(word) && !holdsAny(word, broad));
}

/** The paths in the values of `env` entries. A variable that moves an agent's own login does not show that login. */
export function pathsInVariables(entries: readonly string[] = []): string[] {
  const variables = variablesOf(entries);
  const logins = placesNamedBy(variables);
  const values = Object.values(variables).flatMap((value = '') => value.split(path.delimiter));
  return narrowPaths(values.filter((value) => !logins.includes(value)));
}

/** `checker` is the command that `loki loop` was given. */
export function namedPaths(root: string, { checks, commands }: Config, checker = ''): string[] {
  const words = [...Object.values(commands), checker].flatMap(
    (line = '') => line.match(/"[^"]*"|'[^']*'|[^\s;&|()<>=]+/g) ?? [],
  );
  return [
    ...configuredPaths(root, checks.readable),
    ...pathsInVariables(checks.env),
    ...narrowPaths(words.map((word) => word.replace(/^["']|["']$/g, ''))),
  ];
}
