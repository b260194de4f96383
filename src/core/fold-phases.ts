// The part of `fold` that follows phases, approvals and the ways back.
import { type Approval, approvalsOf } from './approval.ts';
import { required } from './errors.ts';
import type { Event } from './events.ts';
import { findingIn, settleFinding } from './fold-review.ts';
import { type Checkpoint, phaseNamed, type Visit, visitOf } from './phases.ts';
import type { Answer } from './question.ts';
import { RESTORED, type RunState, type Saved } from './state.ts';

export function finishPhase(state: RunState, phase: string, checkpoint?: Checkpoint): void {
  state.finishedPhases.push(phase);
  if (!checkpoint) return;
  const parts = structuredClone(Object.fromEntries(RESTORED.map((key) => [key, state[key]]))) as Saved['parts'];
  state.checkpoints.set(phase, {
    ...checkpoint,
    saved: { parts, calls: state.calls.length, questions: state.questions.length },
  });
}

/** Makes phases unfinished. What they had asked a person and not yet heard is withdrawn. */
function revisit(state: RunState, phases: readonly string[], why: (phase: string) => Omit<Visit, 'n'>): void {
  for (const phase of phases.filter((name) => state.visits.has(name))) {
    state.visits.set(phase, { n: visitOf(state, phase).n + 1, ...why(phase) });
    state.outcomes.delete(phase);
    state.checkpoints.delete(phase);
  }
  const dropped = [...state.tasks.values()]
    .filter(({ origin, status }) => origin === 'document' && status !== 'done')
    .map(({ id }) => id);
  for (const id of dropped) state.tasks.delete(id);
  for (const question of state.questions.filter(({ answer }) => !answer)) {
    const isOfPhase =
      ['approval', 'gate', 'quote', 'behaviour'].includes(question.kind) && phases.includes(question.phase);
    if (isOfPhase || ('task' in question && dropped.includes(question.task ?? ''))) question.isVoid = true;
  }
  state.finishedPhases = state.finishedPhases.filter((name) => !phases.includes(name));
  state.phase = null;
  if (state.ending?.reason === 'finished') state.ending = { reason: 'paused', detail: `${phases[0]} is to be done.` };
}

export function reopen(
  state: RunState,
  { phase, note, question, isEdited = false }: Omit<Extract<Event, { type: 'phase.reopened' }>, 'type'>,
): void {
  const usual = state.charter.playbook.phases.filter(({ onDemand }) => !onDemand).map(({ name }) => name);
  const isOnDemand = phaseNamed(state, phase).onDemand;
  if (isOnDemand) state.requested = phase;
  revisit(state, isOnDemand ? [phase] : usual.slice(usual.indexOf(phase)), (name) => ({
    note,
    isEdited: isEdited && name === phase,
  }));
  for (const asked of state.questions) if (asked.id === question) asked.isVoid = true;
}

export function requestPhase(state: RunState, phase: string): void {
  revisit(
    state,
    [
      phase,
      ...(state.requested && state.requested !== phase && !state.finishedPhases.includes(state.requested)
        ? [state.requested]
        : []),
    ],
    () => ({ note: null, isEdited: false }),
  );
  state.requested = phase;
}

export function rollBack(state: RunState, phase: string, commit: string): void {
  const { parts, calls, questions } = required(state.checkpoints.get(phase), `the checkpoint of ${phase}`).saved;
  const later = [...state.visits.keys()].filter((name) => !parts.finishedPhases.includes(name));
  revisit(state, later, () => ({ note: null, isEdited: false }));
  Object.assign(state, structuredClone(parts), { requested: null, verdict: null });
  for (const { key } of state.calls.slice(calls)) state.settled.delete(key);
  for (const question of state.questions.slice(questions)) question.isVoid = true;
  state.tips.push(commit);
  state.ending = { reason: 'paused', detail: `It was rolled back to the end of ${phase}.` };
}

/** A phase is asked about again only when what it covers has changed, which voids what was signed. */
export function supersede(state: RunState, { phase, veto }: Pick<Approval, 'phase' | 'veto'>): void {
  if (veto) return;
  for (const earlier of approvalsOf(state)) if (earlier.phase === phase && !earlier.veto) earlier.isVoid = true;
}

export function settleApproval(state: RunState, question: Approval, { choice, note, next }: Answer): void {
  if (choice === 'no-go') state.archived = `It was archived at ${question.phase}, after a no-go${note && `: ${note}`}.`;
  if (choice === 'yes' && next && question.next) state.phaseChanges.set(question.next, next);
  if (!question.veto || choice === 'no-go') return;
  const finding = findingIn(state, question.veto.finding);
  if (choice === 'yes') settleFinding(finding, { choice: 'waive', note: `signed in ${question.id}` });
  else if (question.returnsTo) finding.status = 'answered';
  else settleFinding(finding, { choice: 'retry', note });
}
