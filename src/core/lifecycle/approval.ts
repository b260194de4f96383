import type { QuestionState, RunState } from '../run/state.ts';
import type { PhaseChange } from './phases.ts';

/** What a signature covers. */
export interface Matter {
  /** SHA-256 hashes, by path. */
  documents: Record<string, string>;
  /** The hash of every other file, where the approval covers those. */
  product: string | null;
  /** For the lifting of a veto: the finding's id and words. */
  veto: { finding: string; text: string } | null;
}

export interface ApprovalTopic extends Matter {
  kind: 'approval';
  phase: string;
  /** Where the person can read it. */
  commit: string;
  /** The phase that a rejection opens again, or null where a builder gets the objection. */
  returnsTo: string | null;
  /** The phase that the person may still change. */
  next: string | null;
}

export type Approval = Extract<QuestionState, { kind: 'approval' }>;

export const APPROVAL_NAMESPACE = 'loki-approval';

/** The very text that is signed. It names the run and the question, so it is good for no other. */
export function statementOf(
  run: string,
  { id, phase, documents, product, veto }: Approval,
  next?: PhaseChange,
): string {
  const lines = [
    'Loki approval, format 1',
    `run ${run}`,
    `question ${id}`,
    `phase ${phase}`,
    ...Object.entries(documents).map(([path, hash]) => `document ${hash} ${path}`),
    ...(product ? [`product ${product}`] : []),
    ...(veto ? [`lifts ${JSON.stringify(veto.text)}`] : []),
    ...(next ? [`next ${JSON.stringify(next)}`] : []),
  ];
  return `${lines.join('\n')}\n`;
}

export const approvalsOf = ({ questions }: RunState): Approval[] =>
  questions.filter((question) => question.kind === 'approval');
