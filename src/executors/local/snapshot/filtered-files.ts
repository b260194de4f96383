// Keeps an agent from choosing which files go through the user's git filters. The checks and the reviewers read what git
// stores, so a filter could hide code from them. And a file that lost its filter, such as git-crypt, would be stored as
// plain text.
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { listSome, unique } from '../../../core/text.ts';
import { filterNames } from '../../../system/git/filters.ts';
import { fields } from '../../../system/git/git.ts';
import { MAX_PUSHED_BYTES } from '../../../system/git/large-files.ts';
import { userSettings } from '../../../system/git/user-settings.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import { isCode } from '../../../toolchains/other-languages.ts';
import { findSecrets, type Search, weightOf } from '../../../workspace/secrets/find.ts';
import { statWithin } from './changed-files.ts';
import { sourcesOf } from './redaction.ts';

const LFS = 'lfs';
const CHECK_FILTER = ['check-attr', '-z', '--stdin', 'filter'];
/** Git takes a file for binary if this much of its start holds a zero byte. */
const SNIFFED_BYTES = 8000;

export interface FilterFaults {
  /** The changed files whose change must not be kept. */
  files: Set<string>;
  refusals: string[];
}

const isAttributesFile = (file: string): boolean => path.posix.basename(file) === '.gitattributes';

/**
 * Finds the files whose filter is not the one that the user's checkout gives them. Deleted files must be out of the index
 * already, as git reads a missing `.gitattributes` from there.
 */
export async function findFilterFaults(
  worktree: Worktree,
  { changed, present }: { changed: readonly string[]; present: readonly string[] },
  search: Search,
): Promise<FilterFaults> {
  const names = filterNames(await userSettings(worktree.repo));
  if (names.size === 0 || changed.length === 0) return { files: new Set(), refusals: [] };
  const attributeFiles = changed.filter(isAttributesFile);
  const others = attributeFiles.length > 0 ? fields(await worktree.git(['ls-files', '-z'])) : [];
  const files = unique([...present, ...others]);
  const input = files.map((file) => `${file}\0`).join('');
  const outputs = await Promise.all([worktree.git(CHECK_FILTER, input), worktree.repo.git(CHECK_FILTER, { input })]);
  const [here = [], atUsers = []] = outputs.map((output) =>
    fields(output).flatMap((value, index) => (index % 3 === 2 ? [names.has(value) ? value : null] : [])),
  );

  const differing: string[] = [];
  for (const [index, file] of files.entries()) {
    const [own, users] = [here[index], atUsers[index]];
    const isHarmless =
      own === users || (own ? own === LFS && !users && (await suitsLfs(worktree, file)) : users === LFS);
    if (!isHarmless) differing.push(file);
  }
  const inLfs = present.filter((_, index) => here[index] === LFS);
  const withSecrets = await filesWithSureSecrets(worktree, inLfs, search);
  return {
    files: new Set([...differing, ...(differing.length > 0 ? attributeFiles : []), ...withSecrets]),
    refusals: [
      ...(differing.length > 0 ? [describeDiffering(differing)] : []),
      ...(withSecrets.length > 0
        ? [`These files for Git LFS hold a secret, and were not kept: ${listSome(withSecrets)}.`]
        : []),
    ],
  };
}

const describeDiffering = (files: readonly string[]): string =>
  `A .gitattributes gives ${listSome(files)} another git filter than the user's own checkout does, so the edits to ` +
  'those files and to .gitattributes were not kept. Git LFS may be added for binary files. Only the user can make any ' +
  'other change of filters, in their own checkout.';

/** Whether the checks and the reviewers would not read the file anyway. */
async function suitsLfs({ folder }: Worktree, file: string): Promise<boolean> {
  const stat = statWithin(folder, file);
  if (!stat?.isFile()) return true;
  const start = await buffer(fs.createReadStream(path.join(folder, file), { end: SNIFFED_BYTES - 1 }));
  return !isCode(file, start.toString()) && (start.includes(0) || stat.size > MAX_PUSHED_BYTES);
}

/** The `secrets` fact sees only the pointer to a file in Git LFS, but the file itself is pushed as it is. */
async function filesWithSureSecrets(worktree: Worktree, files: readonly string[], search: Search): Promise<string[]> {
  const small = files.filter((file) => (statWithin(worktree.folder, file)?.size ?? 0) <= MAX_PUSHED_BYTES);
  if (small.length === 0) return [];
  const { found } = await findSecrets(sourcesOf(worktree, small), search);
  const secrets = found.filter((secret) => secret.form !== 'marker' && weightOf(secret) === 'sure');
  return unique(secrets.map(({ source }) => source.file));
}
