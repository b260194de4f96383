import fs from 'node:fs';
import path from 'node:path';
import { hasCode, SystemError } from './errors.ts';
import { listFolder, readIfExists, removeFolder, writeFile } from './files.ts';
import { workHomes } from './paths.ts';

/** Makes a folder from `workFolder` that only this user can enter, and returns its real path. */
export function makeWorkFolder(work: string): string {
  fs.mkdirSync(work, { recursive: true, mode: 0o700 });
  const home = workHomes().find((folder) => work.startsWith(`${folder}/`));
  if (home && fs.lstatSync(home).uid !== process.getuid?.()) {
    throw new SystemError(
      `${home} belongs to another user, so Loki cannot keep checkouts there.`,
      'Set LOKI_HOME to a folder of your own, with no dot at the start of any part of its path.',
    );
  }
  fs.chmodSync(work, 0o700);
  // The user's home may itself be a repository.
  if (!fs.existsSync(path.join(work, '.gitignore'))) writeFile(path.join(work, '.gitignore'), '/*\n');
  return fs.realpathSync(work);
}

const SLOT = /^slot-\d+$/;

/**
 * Makes the first free folder of a numbered series beside `work`, so that the same paths come back in every run. One
 * that a crashed run left stays taken until its work folder is removed, as its processes may still be alive.
 */
export function takeSlot(work: string): string {
  for (let number = 0; ; number++) {
    const slot = path.join(path.dirname(work), `slot-${number}`);
    try {
      fs.mkdirSync(slot, { mode: 0o700 });
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    fs.writeFileSync(path.join(slot, 'owner'), path.basename(work));
    fs.writeFileSync(path.join(slot, '.gitignore'), '/*\n');
    return slot;
  }
}

const isSlot = (folder: string): boolean => SLOT.test(path.basename(folder));

/** Does nothing for a folder that is no slot. */
export async function freeSlot(folder: string): Promise<void> {
  if (isSlot(folder)) await removeFolder(folder);
}

/** Also removes its slots, and the folders around it that are then empty, so that nothing stays in the user's home. */
export async function removeWorkFolder(work: string): Promise<void> {
  const project = path.dirname(work);
  for (const name of listFolder(project).filter((one) => SLOT.test(one))) {
    if (readIfExists(path.join(project, name, 'owner')) === path.basename(work))
      await freeSlot(path.join(project, name));
  }
  await removeFolder(work);
  if (!workHomes().includes(path.dirname(project))) return;
  try {
    for (const folder of [project, path.dirname(project)]) fs.rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error;
  }
}
