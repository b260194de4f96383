import fs from 'node:fs';
import path from 'node:path';
import { removeFolder } from '../../../system/files.ts';
import { exactNamesIn, foldName } from '../../../system/git/file-system.ts';
import type { Listing } from '../../../system/git/repo.ts';
import type { Worktree } from '../../../system/git/worktree.ts';

/** The files that are new, changed or deleted, without those that git ignores. */
export async function changedFiles(worktree: Worktree, isLeftOut: (file: string) => boolean): Promise<string[]> {
  const dirty = (await worktree.dirty()).filter((file) => !isLeftOut(file));
  const nested = dirty.filter((file) => file.endsWith('/'));
  if (nested.length === 0) return dirty.sort();
  // Project generators run `git init`, and git would then store a link in place of the files.
  for (const folder of nested) await removeFolder(path.join(worktree.folder, folder, '.git'));
  return changedFiles(worktree, isLeftOut);
}

/**
 * The old names of files whose rename changed only letter case. Where the file system ignores case, such a name still
 * leads to the file, so git does not report it as deleted.
 */
export function oldSpellings({ folder }: Worktree, tracked: Listing, changed: readonly string[]): string[] {
  const added = new Set(changed.filter((file) => !tracked.has(file)).map(foldName));
  if (added.size === 0) return [];
  const exists = exactNamesIn(folder);
  return [...tracked.keys()].filter((file) => added.has(foldName(file)) && !exists(file));
}

/** What is at a path of the worktree. Undefined if nothing is, or if the way there leads through a link or a file. */
export function statWithin(folder: string, file: string): fs.Stats | undefined {
  let fullPath = folder;
  let stat = fs.lstatSync(fullPath, { throwIfNoEntry: false });
  for (const name of file.split('/').filter(Boolean)) {
    if (!stat?.isDirectory()) return undefined;
    fullPath = path.join(fullPath, name);
    stat = fs.lstatSync(fullPath, { throwIfNoEntry: false });
  }
  return stat;
}
