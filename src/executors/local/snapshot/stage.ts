// Adds files to Loki's index. Each is checked for its size, its filter and secrets before it reaches the user's object store.

import { listSome } from '../../../core/text.ts';
import { fields } from '../../../system/git/git.ts';
import { LARGE_FILE_REMEDY, MAX_PUSHED_BYTES, tooLargeToPush } from '../../../system/git/large-files.ts';
import type { Listing } from '../../../system/git/repo.ts';
import { userSettings } from '../../../system/git/user-settings.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import type { Search } from '../../../workspace/secrets/find.ts';
import { statWithin } from './changed-files.ts';
import { findFilterFaults } from './filtered-files.ts';
import { redactFiles } from './redaction.ts';

interface Options {
  tracked: Listing;
  search: Search;
  /** Executable bits that override those on the disk. */
  modes?: ReadonlyMap<string, boolean>;
  /** Files to take out of the index, though their names still lead to files on the disk. */
  removed?: readonly string[];
}

export interface StageResult {
  /** Why some of the work cannot be committed. */
  refusals: string[];
  /** The secrets that were redacted. */
  secrets: string[];
}

export async function stageFiles(worktree: Worktree, files: readonly string[], options: Options): Promise<StageResult> {
  const { tracked, search, modes, removed = [] } = options;
  const { folder } = worktree;
  // A name that is not UTF-8 is garbled by decoding, so its file can no longer be found.
  const misnamed = files.filter((file) => file.includes('\uFFFD') && !statWithin(folder, file));
  const holds = (file: string): boolean => holdsFile(folder, file);
  const present = files.filter(holds);
  const update = async (flags: string[], some: readonly string[]): Promise<void> => {
    if (some.length > 0) await worktree.git(['update-index', '-z', ...flags, '--stdin'], `${some.join('\0')}\0`);
  };
  const gone = [...files.filter((file) => !holds(file)), ...removed];
  await update(['--force-remove'], gone);

  const misfiltered = await findFilterFaults(worktree, { changed: [...present, ...gone], present }, search);
  await putBack(
    worktree,
    gone.filter((file) => misfiltered.files.has(file)),
    tracked,
  );
  const tooLarge = await tooLargeFiles(worktree, present, tracked);
  const fit = present.filter((file) => !tooLarge.has(file) && !misfiltered.files.has(file));
  const secrets = await redactFiles(worktree, fit, search);

  const withBit = (isExecutable?: boolean): string[] => fit.filter((file) => modes?.get(file) === isExecutable);
  await update(['--add', '--replace'], withBit(undefined));
  await update(['--add', '--replace', '--chmod=+x'], withBit(true));
  await update(['--add', '--replace', '--chmod=-x'], withBit(false));

  const refusals = [...tooLarge].map(
    ([file, size]) => `${tooLargeToPush(file, size)} It was not kept. ${LARGE_FILE_REMEDY}`,
  );
  if (misnamed.length > 0)
    refusals.push(`These were not kept, as their names are not in UTF-8: ${listSome(misnamed)}.`);
  return { refusals: [...refusals, ...misfiltered.refusals], secrets };
}

/** Undoes the deletion of these files in the index. */
async function putBack(worktree: Worktree, files: readonly string[], tracked: Listing): Promise<void> {
  for (const file of files) {
    const entry = tracked.get(file);
    if (entry) await worktree.git(['update-index', '--add', '--replace', '--cacheinfo', entry.mode, entry.id, file]);
  }
}

/** False if the file was deleted, became a folder, or now lies behind a link. A submodule counts as a file. */
function holdsFile(folder: string, file: string): boolean {
  const stat = statWithin(folder, file);
  return Boolean(stat?.isFile() || stat?.isSymbolicLink() || (stat && statWithin(folder, `${file}/.git`)));
}

/**
 * The files that are too large to push, with their sizes. Files in Git LFS are exempt, and so are those that were
 * already too large.
 */
async function tooLargeFiles(
  worktree: Worktree,
  files: readonly string[],
  tracked: Listing,
): Promise<Map<string, number>> {
  const { repo, folder } = worktree;
  const sizes = files.map((file): [string, number] => [file, statWithin(folder, file)?.size ?? 0]);
  const large = new Map(sizes.filter(([, size]) => size > MAX_PUSHED_BYTES));
  if (large.size === 0) return large;
  const settings = await userSettings(repo);
  const hasLfs = Boolean(settings.get('filter.lfs.process') || settings.get('filter.lfs.clean'));
  const oldSizes = await repo.sizes([...large.keys()].flatMap((file) => tracked.get(file)?.id ?? []));
  for (const file of large.keys()) {
    const [, , filter] = fields(await worktree.git(['check-attr', '-z', 'filter', '--', file]));
    const wasAsLarge = (oldSizes.get(tracked.get(file)?.id ?? '') ?? 0) > MAX_PUSHED_BYTES;
    if (wasAsLarge || (hasLfs && filter === 'lfs')) large.delete(file);
  }
  return large;
}
