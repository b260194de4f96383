// The part of `fold` that tracks phases, approvals, reopened phases and rollbacks.

import { firstFailure } from '../checks/check.ts';
import type { PhaseAction } from '../config/playbook.ts';
import { required } from '../errors.ts';
import type { Approval } from '../lifecycle/approval.ts';
import { type Checkpoint, judgePanelName, passOf, phaseNamed, phasesLeft } from '../lifecycle/phases.ts';
import { openAdvice, openFindings } from '../review/review.ts';
import type { Event } from '../run/events.ts';
import type { Answer } from '../run/question.ts';
import {
  allQuestions,
  lastResults,
  loopId,
  PLAN_LOOP,
  type QuestionState,
  RESTORED,
  type RunState,
  type Saved,
  tasksWith,
} from '../run/state.ts';
import { unique } from '../text.ts';
import { findingIn, settleFinding } from './review.ts';

export const restorableParts = (state: RunState): Saved['parts'] =>
  structuredClone(Object.fromEntries(RESTORED.map((key) => [key, state[key]]))) as Saved['parts'];

export function finishPhase(state: RunState, phase: string, checkpoint?: Checkpoint): void {
  state.finishedPhases.push(phase);
  if (!checkpoint) return;
  const parts = restorableParts(state);
  state.checkpoints.set(phase, {
    ...checkpoint,
    saved: { parts, calls: state.calls.length, questions: allQuestions(state).length },
  });
}

export function withdraw(state: RunState, isMoot: (question: QuestionState) => boolean): void {
  state.withdrawn.push(...state.questions.filter(isMoot));
  state.questions = state.questions.filter((question) => !isMoot(question));
}

/** Marks phases as unfinished, and withdraws their unanswered questions. */
export function markUnfinished(
  state: RunState,
  phases: readonly string[],
  note: string | null = null,
  edited: string | null = null,
): void {
  for (const phase of phases.filter((name) => state.passes.has(name))) {
    const last = passOf(state, phase);
    // If the phase is reopened again before it restarts, the reasons are joined into one pass.
    const pending = last.hasBegun ? { n: last.n + 1, note: null, isEdited: true } : last;
    state.passes.set(phase, {
      n: pending.n,
      note: [pending.note, note].filter(Boolean).join('\n') || null,
      isEdited: pending.isEdited && phase === edited,
      hasBegun: false,
    });
    state.outcomes.delete(phase);
    state.checkpoints.delete(phase);
  }
  const dropped = [...state.tasks.values()]
    .filter(({ origin, status }) => origin === 'document' && status !== 'done')
    .map(({ id }) => id);
  for (const id of dropped) state.tasks.delete(id);
  // Close the judge's findings and advice, as it will review the documents again.
  for (const finding of [...openFindings(state), ...openAdvice(state)])
    if (phases.map(judgePanelName).includes(finding.panel))
      finding.status = finding.status === 'open' ? 'answered' : 'closed';
  withdraw(state, (question) => {
    const isOfPhase =
      ['approval', 'gate', 'quote', 'behaviour'].includes(question.kind) && phases.includes(question.phase);
    const task = 'task' in question ? question.task : question.kind === 'interview' ? question.writer : null;
    return !question.answer && (isOfPhase || dropped.includes(task ?? ''));
  });
  state.finishedPhases = state.finishedPhases.filter((name) => !phases.includes(name));
  state.phase = null;
  if (state.ending?.reason === 'finished') state.ending = { reason: 'paused', detail: `${phases[0]} is to be done.` };
}

export function reopen(
  state: RunState,
  { phase, note, question, isEdited }: Omit<Extract<Event, { type: 'phase.reopened' }>, 'type'>,
): void {
  const usual = state.manifest.playbook.phases.filter(({ onDemand }) => !onDemand);
  const target = phaseNamed(state, phase);
  const again = target.onDemand ? [target] : usual.slice(usual.findIndex(({ name }) => name === phase));
  const comesAgain = (action: PhaseAction): boolean => again.some(({ does }) => does.includes(action));
  if (target.onDemand) state.requested = phase;
  markUnfinished(
    state,
    again.map(({ name }) => name),
    note,
    isEdited ? phase : null,
  );
  withdraw(state, ({ id }) => id === question);
  // The product is judged against the documents, so after those change it is judged again.
  if (target.does.includes('write') && comesAgain('verify')) state.checked = null;
  if (note && comesAgain('plan')) dropUnbuiltPlan(state, note);
}

/**
 * Drops the plan, so that the planner gets the note. Once building has begun, the plan stays and a builder gets the
 * note.
 */
function dropUnbuiltPlan(state: RunState, note: string): void {
  const planned = [...state.tasks.values()].filter(({ origin }) => origin === 'plan');
  if (!state.plan || planned.some(({ status }) => status !== 'pending')) return;
  for (const { id } of planned) state.tasks.delete(id);
  Object.assign(state, { plan: null, plannedSpec: null });
  for (const [id, loop] of state.loops)
    if (id.startsWith(PLAN_LOOP))
      Object.assign(loop, { attemptsBeforeReset: loop.attempts.length, guidance: [...loop.guidance, note] });
}

/** After any answer to a failed gate, the failed facts are checked again. `fix` also restores the skipped tasks. */
export function settleGate(state: RunState, { choice }: Answer): void {
  if (firstFailure(lastResults(state))) state.checked = null;
  for (const task of choice === 'fix' ? tasksWith(state, 'skipped') : []) {
    const loop = state.loops.get(loopId(task.id));
    if (loop) loop.attemptsBeforeReset = loop.attempts.length;
    task.status = 'pending';
  }
}

export function startOnDemandPhase(state: RunState, phase: string): void {
  const givenUp = phasesLeft(state)
    .filter(({ onDemand }) => onDemand)
    .map(({ name }) => name);
  markUnfinished(state, unique([phase, ...givenUp]));
  state.requested = phase;
}

export function rollBack(state: RunState, phase: string, commit: string): void {
  const { parts, calls, questions } = required(state.checkpoints.get(phase), `the checkpoint of ${phase}`).saved;
  const later = [...state.passes.keys()].filter((name) => !parts.finishedPhases.includes(name));
  markUnfinished(state, later);
  for (const name of later) state.passes.set(name, { ...passOf(state, name), note: null });
  Object.assign(state, structuredClone(parts), { requested: null, verdict: null });
  for (const call of state.calls.slice(calls)) {
    state.settled.delete(call.key);
    // The step will run again under the same key, and must not reuse this call.
    call.key = `rolled back/${call.id}`;
  }
  withdraw(state, ({ id }) => Number(id.slice(1)) > questions);
  state.tips.push(commit);
  state.ending = { reason: 'paused', detail: `It was rolled back to the end of ${phase}.` };
}

/** Withdraws a phase's earlier approvals. A new one is asked for only when the signed files have changed. */
export function supersede(state: RunState, { phase, veto, deploy }: Pick<Approval, 'phase' | 'veto' | 'deploy'>): void {
  const isSameKind = (earlier: Approval): boolean => !earlier.veto && Boolean(earlier.deploy) === Boolean(deploy);
  if (!veto)
    withdraw(state, (earlier) => earlier.kind === 'approval' && earlier.phase === phase && isSameKind(earlier));
}

/** Cancels an on-demand phase. The product has shipped by then, so a no-go does not archive the run. */
function dropRequest(state: RunState, phase: string): void {
  markUnfinished(state, [phase]);
  state.requested = null;
  if (state.ending) state.ending = { reason: 'paused', detail: `${phase} was given up, after a no-go.` };
}

export function settleApproval(state: RunState, question: Approval, { choice, note, next }: Answer): void {
  if (choice === 'no-go' && phaseNamed(state, question.phase).onDemand) dropRequest(state, question.phase);
  else if (choice === 'no-go')
    state.archived = `It was archived at ${question.phase}, after a no-go${note && `: ${note}`}.`;
  if (choice === 'yes' && next && question.next) state.phaseChanges.set(question.next, next);
  if (choice === 'yes' && next?.goal) state.comments.push(`Their goal for ${question.next}: ${next.goal}`);
  if (!question.veto || choice === 'no-go') return;
  const finding = findingIn(state, question.veto.finding);
  if (choice === 'yes') settleFinding(finding, { choice: 'waive', note: `signed in ${question.id}` });
  else if (question.returnsTo) finding.status = 'answered';
  else settleFinding(finding, { choice: 'retry', note });
}
