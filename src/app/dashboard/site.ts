// What the dashboard's server needs from the machine.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../system/files.ts';
import { shipped } from '../../system/paths.ts';

/** The built page, by file name. */
export function pageFiles(): Map<string, string> {
  const folder = shipped('dist', 'dashboard');
  return new Map(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}

/**
 * A browser keeps unsent text for one port only, so a project's dashboard comes back on the same one. These ports lie
 * below those that the system hands out as free.
 */
export const usualPort = (root: string): number => 20_000 + (Number.parseInt(sha256(root).slice(0, 8), 16) % 10_000);
