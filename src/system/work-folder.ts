import fs from 'node:fs';
import path from 'node:path';
import { hasCode, SystemError } from './errors.ts';
import { removeFolder, writeFile } from './files.ts';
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

/** Also removes the folders around it that are then empty, so that nothing stays in the user's home. */
export async function removeWorkFolder(work: string): Promise<void> {
  await removeFolder(work);
  const project = path.dirname(work);
  if (!workHomes().includes(path.dirname(project))) return;
  try {
    for (const folder of [project, path.dirname(project)]) fs.rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error;
  }
}
