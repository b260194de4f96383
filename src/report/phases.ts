import { firstFailure } from '../core/checks/check.ts';
import { statementOf } from '../core/lifecycle/approval.ts';
import { phasesLeft, phasesOf } from '../core/lifecycle/phases.ts';
import { allQuestions, type RunState } from '../core/run/state.ts';
import type { Receipt } from './receipt/schema.ts';

export interface PhaseStatus {
  name: string;
  title: string | null;
  /** `not run` is a phase that had no commands to run. That is never a pass. */
  status: 'done' | 'not run' | 'failed' | 'current' | 'pending' | 'on demand';
}

export function phaseStatuses(state: RunState): PhaseStatus[] {
  const left = phasesLeft(state).map(({ name }) => name);
  const statusOf = (name: string): PhaseStatus['status'] => {
    const results = state.outcomes.get(name);
    if (firstFailure(results ?? [])) return 'failed';
    if (left.includes(name)) return name === state.phase ? 'current' : 'pending';
    if (!state.finishedPhases.includes(name)) return 'on demand';
    return results?.every(({ status }) => status === 'n/a') ? 'not run' : 'done';
  };
  return phasesOf(state).map(({ name, title = null }) => ({ name, title, status: statusOf(name) }));
}

/** The receipt's fields for a playbook with checkpoints and approvals. */
export function governanceOf(state: RunState): Pick<Receipt, 'phases' | 'approvers' | 'approvals'> {
  const { run, approvers } = state.manifest;
  return {
    phases: phaseStatuses(state).map((phase) => ({
      ...phase,
      checkpoint: state.checkpoints.get(phase.name)?.hash ?? null,
      results: state.outcomes.get(phase.name) ?? [],
    })),
    approvers,
    approvals: allQuestions(state).flatMap((question) => {
      if (question.kind !== 'approval' || !question.answer?.signature) return [];
      const { id, phase, answer, veto } = question;
      const isVoid = state.withdrawn.includes(question);
      return {
        question: id,
        phase,
        lifts: veto?.finding ?? null,
        isVoid,
        statement: statementOf(run, question, answer.next),
        signature: question.answer.signature,
      };
    }),
  };
}
