// Finds changes that a tool made rather than the builder. They are left out of the commit, so that they do not fail the
// attempt.
import fs from 'node:fs';
import path from 'node:path';
import { isLokiFile, isRuleFile, isSensitive, operationsRole } from '../../../core/checks/file-roles.ts';
import { areRivals, isManifestOf, recordsDependencies } from '../../../core/checks/lockfiles.ts';
import { matcher, tidy } from '../../../core/paths.ts';
import type { TaskBrief } from '../../../core/run/executor.ts';
import { MAX_READ_BYTES } from '../../../system/git/large-files.ts';
import { isToolState } from '../../../system/git/litter.ts';
import type { Listing } from '../../../system/git/repo.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import { statWithin } from './changed-files.ts';
import type { Staged } from './staged.ts';

interface Options {
  task: TaskBrief;
  tracked: Listing;
  staged: Staged;
}

/** The options, with the worktree and two tests derived from the task's paths. */
interface NoiseContext extends Options {
  worktree: Worktree;
  isAllowed(file: string): boolean;
  isNamed(file: string): boolean;
}

/** The files to leave out, each with the reason. Null stands for a file that has not changed at all. */
export async function findNoise(
  worktree: Worktree,
  changed: readonly string[],
  options: Options,
): Promise<Map<string, string | null>> {
  const named = new Set(options.task.paths.map(tidy));
  const context = {
    ...options,
    worktree,
    isAllowed: matcher(options.task.paths),
    isNamed: (file: string) => named.has(file),
  };
  const noise = new Map<string, string | null>();
  const isState = stateTest(context);
  const renormalises = changed.some((file) => path.basename(file) === '.gitattributes');
  for (const file of changed.filter((each) => statWithin(worktree.folder, each))) {
    const isMeant =
      options.staged.modes.has(file) || (options.staged.edited.has(file) && (renormalises || named.has(file)));
    const difference = isMeant ? 'real' : await differenceIn(context, file);
    if (difference === 'none') noise.set(file, null);
    else if (difference === 'line endings') noise.set(file, 'as only their line endings differ');
    else if (isState(file)) noise.set(file, "being a tool's state (`amend` can name one that is needed)");
  }
  for (const file of await installNoise(
    context,
    changed.filter((each) => !noise.has(each)),
  )) {
    noise.set(file, 'being lockfiles that only an install changed (`amend` can name one that is needed)');
  }
  return noise;
}

/**
 * How a file really differs from the commit. git also reports an untouched file as changed if its attributes would now
 * store it differently.
 */
async function differenceIn(context: NoiseContext, file: string): Promise<'none' | 'line endings' | 'real'> {
  const { worktree, tracked } = context;
  const entry = tracked.get(file);
  const stat = statWithin(worktree.folder, file);
  if (!entry || !stat?.isFile() || stat.size >= MAX_READ_BYTES) return 'real';
  if (entry.mode !== (stat.mode & 0o100 ? '100755' : '100644')) return 'real';
  const before = await worktree.repo.blob(entry.id);
  const after = fs.readFileSync(path.join(worktree.folder, file));
  if (before.equals(after)) return 'none';

  const withLf = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
  if (context.isNamed(file) || withLf(before) !== withLf(after)) return 'real';
  // A builder may mean to convert a file within its paths. A checkout only turns mixed line endings into CRLF.
  const isCheckedOut = before.includes('\r\n') && after.includes('\r\n');
  return isCheckedOut || !context.isAllowed(file) ? 'line endings' : 'real';
}

/** These files mark a folder as a cache or a Python environment. */
const FOLDER_TAGS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

const STATE_FOLDER = /^(\..*|coverage|htmlcov|test-results|playwright-report|dist|build|target)$/;
const STATE_FILE =
  /^\..*(cache|state|history|session|stamp|lock|pid|te?mp)|\.(log|pid|pyc|tmp|orig|bak|profraw)$|^(coverage\.(xml|out|json)|lcov\.info|junit\.xml)$/i;

function stateTest({ worktree, tracked, staged, isAllowed, isNamed }: NoiseContext): (file: string) => boolean {
  const trackedFolders = new Set([...tracked.keys()].flatMap(foldersOf));
  const isTagged = (folder: string): boolean =>
    FOLDER_TAGS.some((tag) => statWithin(worktree.folder, `${folder}/${tag}`));
  return (file) => {
    if (isNamed(file)) return false;
    // The checkout's git ignores known state files, so a builder can only have staged one with `git add --force`.
    if (isToolState(file)) return tracked.has(file) ? !isAllowed(file) : !staged.added.has(file);
    if (tracked.has(file)) return false;
    if (/(^|\/)\.?v?env$/.test(file) && statWithin(worktree.folder, file)?.isSymbolicLink()) return true;
    const newFolders = foldersOf(file).filter((folder) => !trackedFolders.has(folder));
    if (newFolders.some(isTagged)) return true;
    // A file outside the task's paths would fail the attempt anyway, so there a likely name is enough to leave it out.
    const isSetting = isSensitive(file) || isRuleFile(file) || isLokiFile(file) || operationsRole(file) !== null;
    if (isAllowed(file) || isSetting) return false;
    return (
      STATE_FILE.test(path.basename(file)) || newFolders.some((folder) => STATE_FOLDER.test(path.basename(folder)))
    );
  };
}

function foldersOf(file: string): string[] {
  return [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));
}

/**
 * The lockfiles that changed although their manifest did not, or that belong to a different package manager than the
 * project's.
 */
async function installNoise(context: NoiseContext, changed: readonly string[]): Promise<string[]> {
  const { worktree, task, tracked, isAllowed, isNamed } = context;
  const exists = (file: string): boolean => statWithin(worktree.folder, file) !== undefined;
  const lockfiles = changed.filter((file) => recordsDependencies(file) && exists(file) && !isNamed(file));
  if (lockfiles.length === 0) return [];
  // An earlier attempt at this task may have changed the manifest.
  const original = task.onto ? await worktree.repo.list(task.onto) : tracked;
  const earlier = [...tracked].filter(([file, { id }]) => original.get(file)?.id !== id).map(([file]) => file);
  const work = [...earlier, ...changed].filter((file) => !recordsDependencies(file));
  return lockfiles.filter((file) => {
    if (isAllowed(file) && (task.asksForLockfile || work.length === 0)) return false;
    const hasRival = !tracked.has(file) && [...tracked.keys()].some((other) => areRivals(file, other) && exists(other));
    return hasRival || !work.some((other) => isManifestOf(other, file));
  });
}
