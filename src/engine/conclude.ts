import { assessmentsOf } from '../core/review.ts';
import { isEssential, resultsAtTip, tasksWith, tipOf } from '../core/state.ts';
import { verdictOf } from '../core/verdict.ts';
import { finalRequest } from './requests.ts';
import type { Run } from './run.ts';

/** Examines the whole change, from the base to the branch's tip. */
export async function checkHead(run: Run): Promise<void> {
  const { state } = run;
  const commit = tipOf(state);
  if (state.checked?.commit === commit) return;
  const results = await run.executor.check(finalRequest(state), run.control.signal);
  run.journal.record({ type: 'head.checked', commit, results });
}

export function reachVerdict({ state, journal }: Run): void {
  const verdict = verdictOf({
    results: [...resultsAtTip(state), ...assessmentsOf(state)],
    requirements: (state.plan?.requirements ?? []).map(({ id }) => id),
    unfinishedTasks: tasksWith(state, 'pending', 'running', 'blocked', 'skipped')
      .filter(isEssential)
      .map(({ id }) => id),
  });
  journal.record({ type: 'verdict.reached', ...verdict });
}
