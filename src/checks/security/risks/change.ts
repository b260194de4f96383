import type { Listing, Repo, TreeEntry } from '../../../system/git/repo.ts';
import { toText } from '../../../system/text-file.ts';

/** One path that differs. A text is null where there is no such file, or no plain one. */
export interface Edit {
  file: string;
  before: string | null;
  after: string | null;
}

/** All that the risk rules may look at. */
export interface Change {
  repo: Repo;
  trees: { onto: string; head: string };
  before: Listing;
  after: Listing;
  edits: Edit[];
}

export const SYMLINK = '120000';

export async function changeBetween(repo: Repo, trees: Change['trees']): Promise<Change> {
  const [before, after] = await Promise.all([repo.list(trees.onto), repo.list(trees.head)]);
  const textOf = async (entry: TreeEntry | undefined): Promise<string | null> =>
    entry?.mode.startsWith('100') ? decode(await repo.blob(entry.id)) : null;
  const edits: Edit[] = [];
  for (const file of await repo.changed(trees.onto, trees.head)) {
    edits.push({ file, before: await textOf(before.get(file)), after: await textOf(after.get(file)) });
  }
  return { repo, trees, before, after, edits };
}

/** The rules hold every changed file at once, so they read only the start of a large one. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const MAX_BINARY_BYTES = 8000;

/** Any bytes are taken, as a diff may hold binaries. */
function decode(bytes: Buffer): string {
  const start = toText(bytes.subarray(0, MAX_BINARY_BYTES));
  const isData = bytes.length > MAX_TEXT_BYTES && start.includes('\0');
  return (isData ? start : toText(bytes.subarray(0, MAX_TEXT_BYTES))).replace(/\r\n?/g, '\n');
}

export const isVendored = (file: string): boolean => /(^|\/)(node_modules|vendor|third_party|dist|\.yarn)\//.test(file);

const STRING = /"(?:\\.|[^"\\\n]){0,2000}"|'(?:\\.|[^'\\\n]){0,2000}'|`[^`\n]{0,2000}`/.source;
const SLASH_COMMENTS = new RegExp(`(${STRING})|(?<!:)//.*|/\\*[^]*?(?:\\*/|$)|<!--[^]*?(?:-->|$)`, 'g');
const HASH_COMMENTS = new RegExp(`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|(${STRING})|(?<!\\S)#.*`, 'g');
const USES_SLASHES = /\.([cm]?[jt]sx?|go|rs|java|kt|scala|php|cs|swift|c|cc|cpp|dart|vue|svelte|html)$/;

/** A file's lines without comments and docstrings. It needs no grammar, so it serves scripts and settings too. */
export const codeLines = (file: string, text: string | null): string[] =>
  (text ?? '')
    .replace(USES_SLASHES.test(file) ? SLASH_COMMENTS : HASH_COMMENTS, '$1')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && line.length < 2000);
