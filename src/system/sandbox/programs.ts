// What must be shown of a hidden folder for the programs in it to run.
import fs from 'node:fs';
import path from 'node:path';
import { realPath } from './layout.ts';

/** A program needs what was installed with it: its sibling packages, or the `lib` beside its `bin`. */
export function installation(place: string): string[] {
  const modules = /^.*?\/node_modules(?=\/|$)/.exec(place)?.[0];
  const prefix = /^(.*)\/bin(\/[^/]+)?$/.exec(place)?.[1];
  if (modules) return [modules, place];
  const parts = ['bin', 'lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg', 'pkg', 'src', 'go.env', 'VERSION'];
  const isToolchain = prefix && ['pyvenv.cfg', 'go.env', 'lib'].some((name) => fs.existsSync(path.join(prefix, name)));
  return isToolchain ? [place, ...parts.map((name) => path.join(prefix, name))] : [place];
}

const targets = new Map<string, string[]>();

/** Where the links in a folder of programs lead. */
function linkTargets(folder: string): string[] {
  // A folder that this user cannot enter gives them no programs.
  const entries =
    targets.has(folder) || !fs.existsSync(`${folder}/.`) ? [] : fs.readdirSync(folder, { withFileTypes: true });
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => path.join(folder, name));
  const found = targets.get(folder) ?? links.map((place) => path.resolve(folder, fs.readlinkSync(place)));
  targets.set(folder, found);
  return found;
}

/** The places that the programs in these folders need. `isHidden` spares a look at all the others. */
export function neededBy(folders: readonly string[], isHidden: (place: string) => boolean): string[] {
  const withReal = (place: string): string[] => [...new Set([place, realPath(place) ?? place])];
  const hidden = folders.flatMap(withReal).filter(isHidden);
  const linked = hidden.flatMap(linkTargets).filter(isHidden).flatMap(withReal);
  return [...hidden, ...linked].flatMap(installation);
}
