// Tells the files that set-up left in a worktree from those that the agent wrote afterwards.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../system/files.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import { findUnsafeSegment } from '../../../system/within.ts';

const MAX_HASHED_BYTES = 16 * 1024 * 1024;

/** A fingerprint of each file that differs from the worktree's commit. */
export async function fingerprints(worktree: Worktree): Promise<Map<string, string>> {
  return new Map((await worktree.dirty()).map((file) => [file, fingerprint(worktree.folder, file)]));
}

/** The files whose fingerprints are still the same. */
export const untouched = (folder: string, before: ReadonlyMap<string, string>): string[] =>
  [...before].flatMap(([file, was]) => (was === fingerprint(folder, file) ? [file] : []));

function fingerprint(folder: string, file: string): string {
  const fullPath = path.join(folder, file);
  const stat = fs.lstatSync(findUnsafeSegment(folder, file) ?? fullPath, { throwIfNoEntry: false });
  const content = stat?.isFile() && stat.size <= MAX_HASHED_BYTES ? sha256(fs.readFileSync(fullPath)) : stat?.mtimeMs;
  return `${stat?.mode} ${content}`;
}
