import { APPROVAL_NAMESPACE, type Approval, statementOf } from '../core/lifecycle/approval.ts';
import type { Answer } from '../core/run/question.ts';
import type { QuestionState, RunState } from '../core/run/state.ts';
import { signerOf } from '../system/signing/ssh.ts';

/** The pinned key that signed this answer to this question of this run, if one did. */
export const approverOf = (
  { manifest }: RunState,
  question: Approval,
  { signature, next }: Answer,
): string | undefined =>
  typeof signature === 'string'
    ? signerOf(statementOf(manifest.run, question, next), signature, manifest.approvers, APPROVAL_NAMESPACE)
    : undefined;

/**
 * Any process that can write to the inbox can answer a question. An approval, or lifting a veto, also needs a
 * signature.
 */
export function mayAnswer(state: RunState, question: QuestionState, answer: Answer): boolean {
  if (question.kind === 'finding') return question.canWaive || answer.choice !== 'waive';
  if (question.kind !== 'approval') return true;
  return answer.choice === 'yes'
    ? approverOf(state, question, answer) !== undefined
    : ['no', 'no-go'].includes(answer.choice);
}
