import { listSome } from '../text.ts';
import type { CheckResult, Gap } from './check.ts';

export const HEADLINES = ['NOT VERIFIED', 'VERIFIED WITH GAPS', 'VERIFIED'] as const;
export type Headline = (typeof HEADLINES)[number];

export interface Verdict {
  headline: Headline;
  /** Why it is NOT VERIFIED. */
  failures: string[];
  gaps: Gap[];
  /** Assessments that block delivery. They leave the headline alone. */
  blockers: string[];
}

export interface VerdictInput {
  results: readonly CheckResult[];
  requirements: readonly string[];
  unfinishedTasks: readonly string[];
}

export function verdictOf({ results, requirements, unfinishedTasks }: VerdictInput): Verdict {
  const facts = results.filter(({ kind }) => kind === 'fact');
  const failed = (kind: CheckResult['kind']): string[] =>
    results
      .filter((result) => result.kind === kind && result.status === 'fail')
      .map(({ id, summary }) => `${id}: ${summary}`);

  const examined = new Set(facts.flatMap(({ proofs = [] }) => proofs.map(({ requirement }) => requirement)));
  const unproved = requirements.filter((id) => !examined.has(id));
  const failures = [
    ...(unfinishedTasks.length > 0 ? [`unfinished tasks: ${listSome(unfinishedTasks)}`] : []),
    ...failed('fact'),
    ...(unproved.length > 0 ? [`no evidence for ${listSome(unproved)}`] : []),
  ];
  if (failures.length === 0 && !facts.some(({ status }) => status === 'pass')) failures.push('nothing was verified');

  const hasGaps = facts.some(({ status }) => status === 'gap');
  const headline = failures.length > 0 ? 'NOT VERIFIED' : hasGaps ? 'VERIFIED WITH GAPS' : 'VERIFIED';
  return { headline, failures, gaps: facts.flatMap(({ gaps }) => gaps), blockers: failed('assessment') };
}
