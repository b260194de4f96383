import fs from 'node:fs';
import path from 'node:path';
import { LokiError } from '../../core/errors.ts';
import { fold } from '../../core/fold/index.ts';
import type { Entry } from '../../core/run/events.ts';
import type { RunState } from '../../core/run/state.ts';
import { suggest } from '../../core/text.ts';
import { readJournal } from '../../journal/read.ts';
import type { Situation } from '../../report/reasons.ts';
import { type RunStatus, statusOf } from '../../report/status.ts';
import { listFolder, randomId } from '../../system/files.ts';
import { isLocked } from '../../system/lock.ts';
import { type RunPaths, runPaths, runsFolder } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process/tree.ts';

export interface StoredRun {
  id: string;
  root: string;
  paths: RunPaths;
  /**
   * Whether suggested commands must include the run's id, because it may no longer be the latest run when they are
   * read.
   */
  isNamed?: boolean;
}

export const storedRun = (root: string, id: string): StoredRun => ({ id, root, paths: runPaths(root, id) });

/** The repository root at or above `cwd`. It is found without git, so that reading a run starts no process. */
export function rootOf(cwd: string): string {
  const start = fs.realpathSync(cwd);
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, '.git'))) return folder;
    if (folder === path.dirname(folder)) return start;
  }
}

/** The ids of all runs, oldest first. A folder without a journal is skipped: that run died before its first event. */
export const runIds = (root: string): string[] =>
  listFolder(runsFolder(root)).filter((id) => fs.existsSync(runPaths(root, id).journal));

/**
 * An id made of the UTC date and time, so that ids sort by age. The last part is the milliseconds and a random suffix.
 */
export function newRunId(): string {
  const now = new Date();
  const [date, time] = now.toISOString().slice(0, 19).replace(/[-:]/g, '').split('T');
  return `${date}-${time}-${now.getUTCMilliseconds().toString(36).padStart(2, '0')}${randomId(1)}`;
}

export const VERIFY_SUFFIX = '-verify';

/** The ids of the latest runs that are no `loki verify`, oldest first. */
export const recentBuilds = (root: string, most: number): string[] =>
  runIds(root)
    .filter((id) => !id.endsWith(VERIFY_SUFFIX))
    .slice(-most);

/** A `loki verify` in between must not change which run `apply` or `resume` means. */
const latestBuild = (ids: readonly string[]): string | undefined =>
  ids.findLast((id) => !id.endsWith(VERIFY_SUFFIX)) ?? ids.at(-1);

/**
 * Finds the run with this id, or the only run whose id starts or ends with it. Without an id, `latest` chooses between
 * the latest build and the latest run of any kind.
 */
export function findRun(cwd: string, wanted?: string, latest: 'build' | 'any' = 'build'): StoredRun {
  const root = rootOf(cwd);
  const ids = runIds(root);
  const name = wanted?.replace(/^loki\//, '');
  const usual = latest === 'any' ? ids.at(-1) : latestBuild(ids);
  const matches = ids.filter((id) => (name === undefined ? id === usual : id.startsWith(name) || id.endsWith(name)));
  const [id] = matches;
  if (id && matches.length === 1) return storedRun(root, id);
  if (ids.length === 0)
    throw new LokiError(`There is no run in ${root} yet.`, 'Start one with `loki start SPEC`, or try `loki demo`.');
  const cause = id
    ? `"${wanted}" fits ${matches.length} runs.`
    : `There is no run "${wanted}". ${suggest(name ?? '', ids)}`;
  throw new LokiError(cause, 'Give a whole id. They are the folders in .loki/runs.');
}

/** `observed` is what the caller has found out already. */
export function statusIn(
  run: StoredRun,
  state: RunState,
  isLive: boolean,
  observed: Pick<Situation, 'hasMoved' | 'hasOrphans'> = {},
): RunStatus {
  return statusOf(state, {
    isLive,
    isLatest: !run.isNamed && latestBuild(listFolder(runsFolder(run.root))) === run.id,
    hasOrphans: observed.hasOrphans ?? (!isLive && hasOrphans(run, state)),
    hasMoved: observed.hasMoved,
    receipt: fs.existsSync(run.paths.receipt) ? run.paths.receipt : null,
    now: Date.now(),
  });
}

/** For a run that has no process: whether it died and left programs running, here or on workers. */
export function hasOrphans({ paths }: StoredRun, { ending, manifest, calls }: RunState): boolean {
  if (ending) return false;
  const isOnWorker = manifest.config.executor === 'temporal' && calls.some(({ result }) => !result);
  return isOnWorker || ProcessTree.recordedIn(paths.pidDir).some((tree) => tree.members().length > 0);
}

export type RunSnapshot = { entries: Entry[]; state: RunState; status: RunStatus; isAnchored: boolean };

export function readState(run: StoredRun): Omit<RunSnapshot, 'status'> & { isLive: boolean } {
  // Check the lock before reading the journal. In the other order, a run that ends in between would seem to have
  // crashed.
  const isLive = isLocked(run.paths.lock);
  const { entries, isAnchored } = readJournal(run.paths);
  return { entries, state: fold(entries), isAnchored, isLive };
}

export function readRun(run: StoredRun): RunSnapshot {
  const { isLive, ...read } = readState(run);
  return { ...read, status: statusIn(run, read.state, isLive) };
}
