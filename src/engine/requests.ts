import type { CheckRequest, Stage } from '../core/check.ts';
import { claimsFor, evidenceAfter, projectOf } from '../core/claims.ts';
import type { AttemptEnd } from '../core/events.ts';
import { grantedRisks } from '../core/risk-leave.ts';
import { type RunState, type TaskState, tasksWith, tipOf } from '../core/state.ts';
import { unique } from '../core/text.ts';

export interface Contribution {
  task: TaskState;
  report: AttemptEnd['report'];
}

/** What to ask of the checks about a commit that holds these tasks' work on top of `onto`. */
export function requestFor(
  state: RunState,
  stage: Stage,
  onto: string,
  head: string,
  work: readonly Contribution[],
): CheckRequest {
  const tasks = work.map(({ task }) => task);
  const fresh = new Map(work.flatMap(({ task, report }) => [...evidenceAfter(state, task, report)]));
  // An attempt may not be built on all that has landed, so older evidence is looked at again only when it lands.
  const claims = claimsFor(state, stage === 'attempt' ? fresh : new Map([...state.evidence, ...fresh]));
  const due = claims.filter(({ requirement }) => tasks.some((task) => task.due.includes(requirement.id)));
  const landed = tasksWith(state, 'done');
  const judged = stage === 'final' ? landed : tasks;
  return {
    stage,
    project: projectOf(state),
    onto,
    head,
    paths: unique(judged.flatMap(({ paths }) => paths)),
    claims,
    expectedChanges: unique(judged.flatMap(({ changesTests }) => changesTests)),
    changedBefore: unique(landed.flatMap(({ changesTests }) => changesTests)),
    hasPlan: true,
    allowedRisks: grantedRisks(state),
    research: judged.filter(({ category }) => category === 'research').map(({ id, paths }) => ({ task: id, paths })),
    ...(state.plan?.verification && { verification: state.plan.verification }),
    ...(state.charter.checker && { checker: state.charter.checker }),
    mayBeEmpty:
      stage === 'attempt' &&
      due.length > 0 &&
      due.every((claim) => claim.unchanged || claim.requirement.proof === 'unchanged'),
  };
}

/** The whole change, from the base to the tip. */
export function finalRequest(state: RunState): CheckRequest {
  const { base, given } = state.charter;
  const request = requestFor(state, 'final', base, tipOf(state), []);
  return given ? { ...request, paths: null, expectedChanges: given.expectedChanges, hasPlan: false } : request;
}
