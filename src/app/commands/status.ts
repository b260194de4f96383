import fs from 'node:fs';
import path from 'node:path';
import { flagOverdue, newlyOverdue } from '../../journal/overdue.ts';
import type { RunStatus } from '../../report/status.ts';
import { readRunAndBranch } from '../runs/branch-tips.ts';
import { findRun, VERIFY_SUFFIX } from '../runs/find.ts';

const VIEWS = ['state.md', 'resume.md', 'tasks.md', 'audit.md', 'loops.yaml'];

/**
 * A run's status. No process looks after a run that is not running, so this also flags its overdue questions and
 * rewrites missing or stale views.
 */
export async function getStatus(cwd: string, wanted: string | undefined, latest: 'build' | 'any'): Promise<RunStatus> {
  const run = findRun(cwd, wanted, latest);
  const { state, status } = await readRunAndBranch(run);
  const isStale =
    status.state === 'interrupted' || !VIEWS.every((name) => fs.existsSync(path.join(run.paths.folder, name)));
  if (status.state !== 'running' && (isStale || newlyOverdue(state).length > 0)) {
    await (await import('../runs/writer.ts')).withRunLockIfFree(run, flagOverdue);
  }
  return status;
}

/** Whether the latest run is a `loki verify` which came after the run that is `shown`. */
export function hasLaterVerify(cwd: string, shown: string): boolean {
  const { id } = findRun(cwd, undefined, 'any');
  return id !== shown && id.endsWith(VERIFY_SUFFIX);
}
