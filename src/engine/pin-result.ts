import { type CheckResult, resultOf } from '../core/check.ts';
import type { RunState } from '../core/state.ts';
import { count } from '../core/text.ts';

export const passingTests = (results: readonly CheckResult[]): number =>
  results.find(({ tests }) => tests)?.tests?.passed ?? 0;

export function pinResult({ baseline }: RunState, results: readonly CheckResult[]): CheckResult {
  const added = passingTests(results) - passingTests(baseline ?? []);
  if (added > 0) return resultOf('pin', { summary: `${count(added, 'new test')} on the unchanged code` });
  return resultOf('pin', { summary: 'nothing is pinned', problems: ['No new test was seen to run and pass.'] });
}
