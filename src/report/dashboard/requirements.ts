import { type RunState, resultsAtTip } from '../../core/run/state.ts';
import { proofOf } from '../receipt/index.ts';
import { otherScreenshots, type ReceiptItem, requirementItems } from '../receipt/outline.ts';

export interface RequirementsView {
  /** A requirement has no status until the run's latest commit has been checked. */
  requirements: ReceiptItem[];
  screenshots: ReceiptItem[];
}

/** Unlike the receipt, this is there before the verdict, when a person approves the product. */
export function requirementsViewOf(state: RunState): RequirementsView {
  const facts = resultsAtTip(state);
  const requirements = (state.plan?.requirements ?? []).map(({ id, text }) => ({
    id,
    text,
    ...(facts.length > 0 ? proofOf(facts, id) : { evidence: state.evidence.get(id)?.tests ?? [] }),
  }));
  return {
    requirements: requirementItems({ facts, requirements }),
    screenshots: otherScreenshots({ facts, requirements }),
  };
}
