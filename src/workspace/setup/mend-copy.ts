// Makes a used copy of a folder equal to its original again, at the cost of one look at each file.
import fs from 'node:fs';
import path from 'node:path';
import { removeFolder } from '../../system/files.ts';

/** A fingerprint for each file, link and folder, by its path in the copy. A folder comes before what it holds. */
export type Fingerprints = Map<string, string>;

/** The kernel sets a file's ctime at every write, and no program can set it back. */
function fingerprintOf(stat: fs.Stats): string {
  return stat.isDirectory() ? String(stat.mode) : `${stat.ino} ${stat.ctimeMs} ${stat.mtimeMs} ${stat.size}`;
}

/** Adds `entry` of the copy, and all that it holds. */
export function takeFingerprints(copy: string, entry: string, prints: Fingerprints): void {
  const stat = fs.lstatSync(`${copy}/${entry}`);
  prints.set(entry, fingerprintOf(stat));
  if (!stat.isDirectory()) return;
  for (const name of fs.readdirSync(`${copy}/${entry}`)) takeFingerprints(copy, `${entry}/${name}`, prints);
}

/** `intact` was taken when `copy` was equal to `original`. Returns the fingerprints of the mended copy. */
export async function mendCopy(copy: string, original: string, intact: Fingerprints): Promise<Fingerprints> {
  const prints: Fingerprints = new Map();
  const spoilt: string[] = [];
  const inspect = (entry: string): void => {
    const stat = fs.lstatSync(`${copy}/${entry}`);
    const print = intact.get(entry);
    if (print !== fingerprintOf(stat)) return void spoilt.push(entry);
    prints.set(entry, print);
    if (stat.isDirectory()) for (const name of fs.readdirSync(`${copy}/${entry}`)) inspect(`${entry}/${name}`);
  };
  for (const name of fs.readdirSync(copy)) inspect(name);
  for (const entry of spoilt) await removeFolder(path.join(copy, entry));
  for (const entry of intact.keys()) {
    if (prints.has(entry)) continue;
    const options = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true };
    fs.cpSync(path.join(original, entry), path.join(copy, entry), options);
    takeFingerprints(copy, entry, prints);
  }
  return prints;
}
