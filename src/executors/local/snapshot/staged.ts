// Reads what a builder expressed through git's index: `git add --force`, `git add --chmod` and `git rm --cached`.
import fs from 'node:fs';
import path from 'node:path';
import { explain } from '../../../core/errors.ts';
import { fields } from '../../../system/git/git.ts';
import { MAX_PUSHED_BYTES } from '../../../system/git/large-files.ts';
import type { Listing, TreeEntry } from '../../../system/git/repo.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import { statWithin } from './changed-files.ts';

export interface Staged {
  /** The new files in the builder's index. */
  added: Set<string>;
  /** The files whose content in that index differs from the commit's. */
  edited: Set<string>;
  /** The files whose executable bit it changed there, with the new state of that bit. */
  modes: Map<string, boolean>;
  /** The files that it took out of git and left on the disk, ignored. */
  removed: string[];
  notes: string[];
}

export const nothingStaged = (): Staged => ({
  added: new Set(),
  edited: new Set(),
  modes: new Map(),
  removed: [],
  notes: [],
});

const BUILDERS_INDEX = '.git/index';

export async function readStaged(worktree: Worktree, tracked: Listing, changed: readonly string[]): Promise<Staged> {
  const staged = nothingStaged();
  let entries: Listing | null;
  try {
    entries = await buildersEntries(worktree);
  } catch (error) {
    return { ...staged, notes: [`What the builder staged in git cannot be read. ${explain(error).message}`] };
  }
  if (!entries) return staged;

  for (const [file, { mode, id }] of entries) {
    const old = tracked.get(file);
    if (!old) staged.added.add(file);
    else if (old.id !== id) staged.edited.add(file);
    const oldMode = old?.mode ?? '100644';
    const isPlain = mode.startsWith('100') && oldMode.startsWith('100');
    if (isPlain && mode !== oldMode && statWithin(worktree.folder, file)?.isFile())
      staged.modes.set(file, mode === '100755');
  }
  // Recreating the repository also drops ignored files from the index. So a dropped file counts only if a .gitignore
  // changed too.
  const dropped = new Set([...tracked.keys()].filter((file) => !entries.has(file)));
  if (dropped.size > 0 && changed.some((file) => path.basename(file) === '.gitignore')) {
    const ignored = fields(await worktree.git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
    staged.removed = ignored.filter((file) => dropped.has(file));
  }
  return staged;
}

/** Null if the builder has not written its index. git reads a copy, and none of the builder's settings. */
async function buildersEntries(worktree: Worktree): Promise<Listing | null> {
  const stat = statWithin(worktree.folder, BUILDERS_INDEX);
  if (!stat?.isFile() || stat.size > MAX_PUSHED_BYTES) return null;
  const bytes = fs.readFileSync(path.join(worktree.folder, BUILDERS_INDEX));
  if (bytes.equals(fs.readFileSync(worktree.index))) return null;
  const copy = `${worktree.index}.builder`;
  fs.writeFileSync(copy, bytes);
  try {
    return parseIndex(await worktree.git(['ls-files', '-z', '--stage'], undefined, { GIT_INDEX_FILE: copy }));
  } finally {
    fs.rmSync(copy);
  }
}

/** Reads the output of `git ls-files -z --stage`. */
export function parseIndex(output: string): Listing {
  return new Map(
    fields(output).map((line): [string, TreeEntry] => {
      const [mode = '', id = ''] = line.split(' ', 2);
      return [line.slice(line.indexOf('\t') + 1), { mode, id }];
    }),
  );
}
