import { megabytes } from './large-files.ts';
import { isSubmodule, type Repo } from './repo.ts';
import { gitPrefix } from './stream.ts';

/** Nobody reads a larger file line by line. */
const MAX_SHOWN_FILE_BYTES = 2 * 1024 * 1024;
/** For all files together. The largest are left out first. */
const MAX_SHOWN_BYTES = 64 * 1024 * 1024;

/** Whatever the user's git settings say, the patch is plain. */
const PLAIN = ['-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv', '--no-color'];

interface PatchOptions {
  flags?: readonly string[];
  /** Limits the patch to these files. */
  isWanted?: (file: string) => boolean;
  maxBytes?: number;
}

/** The patch between two commits or trees, for a person or a model to read. A large file is named and not shown. */
export async function readablePatch(repo: Repo, from: string, to: string, options: PatchOptions = {}): Promise<string> {
  const { flags = [], isWanted = () => true, maxBytes = Number.POSITIVE_INFINITY } = options;
  const listings = await Promise.all([repo.list(from), repo.list(to)]);
  const blobsOf = (file: string): string[] =>
    listings.flatMap((listing) => listing.get(file) ?? []).flatMap((entry) => (isSubmodule(entry) ? [] : entry.id));
  const changed = await repo.changed(from, to);
  const wanted = changed.filter(isWanted);
  if (wanted.length === 0) return '';

  const sizes = await repo.sizes(wanted.flatMap(blobsOf));
  const sizeOf = (file: string): number => Math.max(0, ...blobsOf(file).map((id) => sizes.get(id) ?? 0));
  let total = 0;
  const large = wanted
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))
    .filter((file) => {
      total += sizeOf(file);
      return sizeOf(file) > MAX_SHOWN_FILE_BYTES || total > MAX_SHOWN_BYTES;
    });
  const unwanted = changed.filter((file) => !isWanted(file));
  // The shorter list goes on the command line, which has a limit.
  const named = wanted.length < unwanted.length ? wanted : [];
  const excluded = named.length > 0 ? large : [...large, ...unwanted];
  const pathspecs = [
    ...named.map((file) => `:(literal)${file}`),
    ...excluded.map((file) => `:(exclude,literal)${file}`),
  ];
  const args = ['-c', 'core.quotePath=false', 'diff-tree', ...PLAIN, ...flags, '--end-of-options', from, to, '--'];
  const patch = await gitPrefix(repo.root, [...args, ...pathspecs], maxBytes);
  const notes = large.map(
    (file) => `diff --git a/${file} b/${file}\n(a file of ${megabytes(sizeOf(file))}, not shown)\n`,
  );
  return [...notes, patch.toString()].join('');
}
