// A run's worktrees, process records and journal anchor are stored under a key made from the repository's path. This
// file moves them when the user moves the repository.
import fs from 'node:fs';
import path from 'node:path';
import { readIfExists, writeFile } from '../../system/files.ts';
import { isLocked } from '../../system/lock.ts';
import { runPaths } from '../../system/paths.ts';
import type { StoredRun } from './find.ts';

const rootFileOf = ({ paths }: StoredRun): string => path.join(paths.folder, 'root');

export const recordRoot = (run: StoredRun): void => writeFile(rootFileOf(run), run.root);

/** Moves the run's files from the old path's location. If the repository was copied, the original keeps its files. */
export function followMove(run: StoredRun): void {
  const root = readIfExists(rootFileOf(run));
  if (root === null || root === run.root || isLocked(run.paths.lock)) return;
  const before = runPaths(root, run.id);
  const isCopy = fs.existsSync(before.folder);
  for (const part of ['work', 'anchor'] as const) {
    if (isCopy || !fs.existsSync(before[part]) || fs.existsSync(run.paths[part])) continue;
    fs.mkdirSync(path.dirname(run.paths[part]), { recursive: true, mode: 0o700 });
    fs.renameSync(before[part], run.paths[part]);
  }
  recordRoot(run);
}
