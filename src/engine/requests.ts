import type { CheckRequest, Stage } from '../core/checks/check.ts';
import { isLifecycleDocument, LIFECYCLE_FOLDER } from '../core/checks/file-roles.ts';
import { grantedRisks } from '../core/checks/risk-approval.ts';
import { isGoverned } from '../core/config/playbook-traits.ts';
import { pathOf, phasesOf } from '../core/lifecycle/phases.ts';
import { matcher } from '../core/paths.ts';
import { claimsFor, evidenceAfter, projectOf } from '../core/planning/claims.ts';
import { testerFiles } from '../core/product/tester.ts';
import { openFindings } from '../core/review/review.ts';
import type { AttemptEnd } from '../core/run/events.ts';
import { type RunState, type TaskState, tasksWith, tipOf } from '../core/run/state.ts';
import { unique } from '../core/text.ts';

export interface Contribution {
  task: TaskState;
  report: AttemptEnd['report'];
}

/** The check request for a commit that holds these tasks' work on top of `onto`. */
export function requestFor(
  state: RunState,
  stage: Stage,
  onto: string,
  head: string,
  work: readonly Contribution[],
): CheckRequest {
  const tasks = work.map(({ task }) => task);
  if (tasks[0]?.origin === 'document') return documentRequest(state, onto, head, tasks[0].paths);
  const hasDocuments = isGoverned(state.manifest.playbook);
  const fresh = new Map(work.flatMap(({ task, report }) => [...evidenceAfter(state, task, report)]));
  // An attempt may lack work that landed after it started, so older evidence is checked again only when it merges.
  const claims = claimsFor(state, stage === 'attempt' ? fresh : new Map([...state.evidence, ...fresh]), {
    withTester: stage === 'final',
  });
  const due = claims.filter(({ requirement }) => tasks.some((task) => task.due.includes(requirement.id)));
  const landed = tasksWith(state, 'done');
  const judged = stage === 'final' ? landed : tasks;
  const isFix = tasks.some(({ origin }) => origin !== 'plan' && origin !== 'merge');
  const locked = isFix
    ? testerFiles(state).filter((file) => !tasks.some(({ changesTests }) => matcher(changesTests)(file)))
    : [];
  // A test can go with the file of a wrong one. Its finding then stands on its description.
  const removed = state.removals.flatMap(({ tests }) => tests);
  const mustPass = openFindings(state)
    .flatMap(({ task, tests = [] }) => (tasks.some(({ id }) => id === task) ? tests : []))
    .filter((label) => !removed.includes(label));
  const { pages: _builtLater, ...plannedApp } = state.plan?.app ?? {};
  return {
    stage,
    ...((stage === 'attempt' || stage === 'merge') && claims.length > 0 && { plannedApp }),
    project: projectOf(state),
    onto,
    head,
    paths: unique([
      ...judged.flatMap(({ paths }) => paths),
      ...(hasDocuments && stage === 'final' ? [LIFECYCLE_FOLDER] : []),
      ...(stage === 'final'
        ? [
            ...testerFiles(state),
            ...state.byPerson.paths,
            ...state.writtenByLoki.filter((file) => !isLifecycleDocument(file)),
          ]
        : []),
    ]),
    guardsDocuments: hasDocuments && stage === 'attempt',
    claims,
    expectedChanges: unique(
      [...judged, ...(stage === 'final' ? [state.byPerson] : [])].flatMap(({ changesTests }) => changesTests),
    ),
    changedBefore: unique([...landed, state.byPerson].flatMap(({ changesTests }) => changesTests)),
    ...(locked.length > 0 && { locked }),
    ...(mustPass.length > 0 && { mustPass }),
    hasPlan: true,
    allowedRisks: grantedRisks(state),
    research: judged.filter(({ category }) => category === 'research').map(({ id, paths }) => ({ task: id, paths })),
    ...(state.plan?.verification && { verification: state.plan.verification }),
    ...(state.manifest.checker && { checker: state.manifest.checker }),
    mayBeEmpty:
      stage === 'attempt' &&
      (tasks.some(({ origin }) => origin === 'request' || origin === 'merge') ||
        tasks.some(({ origin, paths }) => origin === 'plan' && state.byPerson.paths.some(matcher(paths))) ||
        tasks.some((task) => followsOtherFix(state, task, onto)) ||
        (due.length > 0 && due.every((claim) => claim.unchanged || claim.requirement.proof === 'unchanged'))),
  };
}

/**
 * Whether another fix from the same review round has landed. That may have solved this task's finding too, so an empty
 * diff is allowed and the panel judges it.
 */
function followsOtherFix({ findings }: RunState, task: TaskState, onto: string): boolean {
  // A finding that a person has asked to have fixed is one that they still see.
  const own = task.findings.flatMap((id) => findings.get(id) ?? []);
  if (own.some(({ guidance }) => guidance !== null)) return false;
  const rounds = own.map(({ round }) => round);
  return [...findings.values()].some(
    ({ round, status, isMissingBallot }) =>
      status === 'answered' && !isMissingBallot && rounds.includes(round) && !round.startsWith(onto.slice(0, 12)),
  );
}

/** The check request for a change to some of the phases' documents. */
export function documentRequest(state: RunState, onto: string, head: string, paths: string[]): CheckRequest {
  const { items, requirements, tasks } = state.originalSpec;
  const mustCite = [...items, ...requirements, ...tasks.filter(({ finished }) => !finished)].map(({ lines }) => lines);
  const gates = phasesOf(state)
    .flatMap(({ documents }) => documents)
    .filter((document) => paths.includes(pathOf(document)));
  return {
    ...requestFor(state, 'document', onto, head, []),
    paths,
    // Deployment files are no documents, so for their writer the task's paths are the only limit.
    scope: paths.every(isLifecycleDocument) ? 'documents' : 'task',
    gates: gates.map((gate) => ({ ...gate, mustCite })),
  };
}

/** The check request for the whole change, from the base to the tip. */
export function finalRequest(state: RunState): CheckRequest {
  const { base, given } = state.manifest;
  const request = requestFor(state, 'final', base, tipOf(state), []);
  if (!given) return request;
  const { expectedChanges, easedSettings } = given;
  return { ...request, paths: null, expectedChanges, hasPlan: false, ...(easedSettings && { easedSettings }) };
}
