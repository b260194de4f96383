// Files that are too large to push, or for Loki to read.
import type { Gap } from '../../core/checks/check.ts';
import { listSome } from '../../core/text.ts';
import {
  LARGE_FILE_REMEDY,
  MAX_PUSHED_BYTES,
  MAX_READ_BYTES,
  megabytes,
  tooLargeToPush,
} from '../../system/git/large-files.ts';
import { languageOf } from '../../toolchains/languages.ts';
import { commitThatAdded, earlierVersions } from '../change/history.ts';
import type { CheckContext } from '../context.ts';

/** `large` are the changed files that are too large to read. A file in Git LFS is a small pointer here. */
export async function judgeSizes(
  context: CheckContext,
  large: readonly string[],
): Promise<{ problems: string[]; gaps: Gap[]; notes: string[] }> {
  const { repo, trees } = context;
  const [before, after] = await Promise.all([repo.list(trees.onto), repo.list(trees.head)]);
  const earlier = await earlierVersions(context);
  const files = [...large, ...earlier.map(({ file }) => file)];
  const blobs = [...earlier, ...files.flatMap((file) => [before.get(file), after.get(file)])];
  const sizes = await repo.sizes(blobs.flatMap((blob) => blob?.id ?? []));
  const sizeOf = (blob?: { id: string }): number => sizes.get(blob?.id ?? '') ?? 0;
  // Where the base's version is as large, the project's forge takes it.
  const isRefused = (file: string, blob?: { id: string }): boolean =>
    sizeOf(blob) > MAX_PUSHED_BYTES && sizeOf(before.get(file)) <= MAX_PUSHED_BYTES;

  const refused = large.filter((file) => isRefused(file, after.get(file)));
  const unread = large.filter((file) => !refused.includes(file));
  const gaps = unread.filter(languageOf).map(unreadCode);
  for (const blob of earlier.filter((each) => isRefused(each.file, each))) {
    gaps.push({
      id: 'large-file-in-history',
      reason: `In ${await commitThatAdded(context, blob)}, ${tooLargeToPush(blob.file, sizeOf(blob))}`,
      remedy: 'Squash or rewrite the branch before you push it.',
    });
  }
  return {
    problems: refused.map((file) => `${tooLargeToPush(file, sizeOf(after.get(file)))} ${LARGE_FILE_REMEDY}`),
    gaps,
    notes: unread.length > 0 ? [`Over ${megabytes(MAX_READ_BYTES)}, so not read whole: ${listSome(unread)}.`] : [],
  };
}

const unreadCode = (file: string): Gap => ({
  id: 'too-large-to-read',
  reason: `${file} is code of over ${megabytes(MAX_READ_BYTES)}, which Loki does not read.`,
  remedy: 'Split it, or generate it in the build.',
});
