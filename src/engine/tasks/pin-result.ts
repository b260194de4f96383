import { type CheckResult, passingTests, resultOf } from '../../core/checks/check.ts';
import type { RunState } from '../../core/run/state.ts';
import { count } from '../../core/text.ts';

export function pinResult({ baseline }: RunState, results: readonly CheckResult[]): CheckResult {
  const added = (passingTests(results) ?? 0) - (passingTests(baseline ?? []) ?? 0);
  if (added > 0) return resultOf('pin', { summary: `${count(added, 'new test')} on the unchanged code` });
  return resultOf('pin', { summary: 'nothing is pinned', problems: ['No new test was seen to run and pass.'] });
}

/** The only check result of a run in which nothing landed after the tests that pin behaviour. */
export const ONLY_PINNED = resultOf('diff', {
  summary: 'only behaviour was pinned',
  problems: ['There is nothing to verify: no code changed after the pin.'],
});
