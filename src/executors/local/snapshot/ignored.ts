// An ignored file is committed only if the task names it or the builder force-added it, and never with a secret.
import fs from 'node:fs';
import path from 'node:path';
import { isTestFile } from '../../../core/checks/file-roles.ts';
import { isGlob, leavesRepository, matcher, overlap, tidy } from '../../../core/paths.ts';
import type { TaskBrief } from '../../../core/run/executor.ts';
import { listSome, unique } from '../../../core/text.ts';
import { fields } from '../../../system/git/git.ts';
import { MAX_READ_BYTES } from '../../../system/git/large-files.ts';
import { isLitter, isToolState } from '../../../system/git/litter.ts';
import { WITHOUT_LITTER, type Worktree } from '../../../system/git/worktree.ts';
import { findSecrets, type Search, weightOf } from '../../../workspace/secrets/find.ts';
import { isEnvFile, secretsInSettings } from '../../../workspace/secrets/settings.ts';
import { statWithin } from './changed-files.ts';
import { sourcesOf } from './redaction.ts';

interface Options {
  task: TaskBrief;
  startedMs: number;
  /** The files that git reports as new or changed. */
  changed: readonly string[];
  forced: ReadonlySet<string>;
  /** Whether a file was copied from the user's checkout or written by set-up. */
  isForeign: (file: string) => boolean;
  search: Search;
}

/** A planner lists such a folder because the build writes there, and not to have it committed. */
const OUTPUT_FOLDER = /(^|\/)(dist|_?build|out|output|target|coverage|obj|te?mp|logs?|venv|\.[^/]+)\/$/;

/** Decides which ignored files to commit. In `leftOut`, a wholly ignored folder is one entry. */
export async function sortIgnored(
  worktree: Worktree,
  options: Options,
): Promise<{ kept: string[]; leftOut: string[]; notes: string[] }> {
  const { task, startedMs, forced, isForeign } = options;
  const statOf = (file: string): fs.Stats | undefined => statWithin(worktree.folder, file);
  const isNew = (file: string): boolean => (statOf(file)?.ctimeMs ?? 0) > startedMs;
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory', ...WITHOUT_LITTER];
  const entries = fields(await worktree.git(listing)).filter((entry) => !isForeign(entry));
  if (entries.length === 0) return { kept: [], leftOut: [], notes: [] };

  const isIgnored = matcher(entries.map((entry) => entry.replace(/[*?{]/g, '?')));
  const changed = new Set(options.changed);
  const named = (await namedFiles(worktree, entries, task)).filter(isNew);
  const wanted = unique([...named, ...forced]).filter(
    (file) =>
      isIgnored(file) &&
      !changed.has(file) &&
      !isLitter(file) &&
      !isForeign(file) &&
      statOf(file)?.isDirectory() === false,
  );
  const secret = await privateFiles(worktree, wanted, options.search);
  const kept = wanted.filter((file) => !secret.includes(file));

  const others = await withoutFiles(worktree, entries, wanted);
  // git also lists a folder that holds nothing but ignored files, and then those files.
  const innermost = others.filter((entry, at) => !(entry.endsWith('/') && others[at + 1]?.startsWith(entry)));
  const isWorthNaming = (entry: string): boolean =>
    isLitter(entry) ? Boolean(statOf(entry)?.isSymbolicLink()) : !isForeign(entry) && !isToolState(entry);
  return {
    kept,
    leftOut: innermost.filter((entry) => isWorthNaming(entry) && (isNew(entry) || entry.includes('\uFFFD'))),
    notes:
      secret.length > 0 ? [`Not committed, as git ignores them and they may hold secrets: ${listSome(secret)}.`] : [],
  };
}

/**
 * The ignored files that the task's paths name: exactly, by a pattern such as `data/*.log`, or by the ignored folder
 * itself.
 */
async function namedFiles(worktree: Worktree, entries: readonly string[], { paths }: TaskBrief): Promise<string[]> {
  const patterns = paths.filter((pattern) => !leavesRepository(pattern)).map(tidy);
  const exact = patterns.filter((pattern) => !isGlob(pattern));
  const byKind = patterns.filter((pattern) => isGlob(pattern) && !pattern.includes('**') && !/(^|\/)\*$/.test(pattern));
  const found: string[] = [];
  for (const entry of entries.filter((each) => !isLitter(each))) {
    const isSource = entry.endsWith('/') && !OUTPUT_FOLDER.test(entry);
    const inside = isSource ? patterns.filter((pattern) => `${pattern}/`.startsWith(entry)) : [];
    const naming = [...inside, ...byKind.filter((pattern) => overlap([pattern], [entry]))];
    if (naming.length === 0) continue;
    const files = entry.endsWith('/') ? await filesBelow(worktree, entry) : [entry];
    found.push(...files.filter(matcher(naming)).filter((file) => !isToolState(file)));
  }
  return [...exact, ...found];
}

async function filesBelow(worktree: Worktree, folder: string): Promise<string[]> {
  return fields(await worktree.git(['ls-files', '-z', '--others', ...WITHOUT_LITTER, '--', `:(literal)${folder}`]));
}

/** The entries without these files. A folder that holds one is replaced by its other files. */
async function withoutFiles(
  worktree: Worktree,
  entries: readonly string[],
  files: readonly string[],
): Promise<string[]> {
  const rest: string[] = [];
  for (const entry of entries) {
    const holdsOne = entry.endsWith('/') && files.some((file) => file.startsWith(entry));
    rest.push(...(holdsOne ? await filesBelow(worktree, entry) : [entry]));
  }
  const taken = new Set(files);
  return unique(rest).filter((entry) => !taken.has(entry));
}

async function privateFiles(worktree: Worktree, files: readonly string[], search: Search): Promise<string[]> {
  if (files.length === 0) return [];
  const { found } = await findSecrets(sourcesOf(worktree, files), search);
  const real = found.filter((secret) => weightOf(secret) === 'sure' || !isTestFile(secret.source.file));
  return unique([
    ...real.map(({ source }) => source.file),
    ...files.filter((file) => isPrivateEnvFile(worktree, file)),
  ]);
}

/**
 * Whether a .env file must stay out of the commit: it holds a secret, or `loki apply` would overwrite the user's file
 * of that name.
 */
function isPrivateEnvFile({ folder, repo }: Worktree, file: string): boolean {
  const stat = statWithin(folder, file);
  if (!isEnvFile(file) || /example|sample|template|dist|default/i.test(path.basename(file)) || !stat?.isFile())
    return false;
  if (stat.size > MAX_READ_BYTES || fs.existsSync(path.join(repo.root, file))) return true;
  return secretsInSettings(file, fs.readFileSync(path.join(folder, file), 'utf8')).some(({ isCertain }) => isCertain);
}
