// A run's change as the dashboard shows it: which files differ, and what is known about their lines.
import type { CheckResult, ProbedFile } from '../../core/checks/check.ts';
import type { FindingState } from '../../core/review/review.ts';
import type { Diffstat } from '../../core/run/diffstat.ts';
import { allQuestions, type RunState, tipOf } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';

/** An earlier point of the run, with which its latest commit can be compared. */
export interface ComparisonPoint {
  id: string;
  label: string;
  commit: string;
}

export type PlacedFinding = Pick<
  FindingState,
  'id' | 'severity' | 'title' | 'scenario' | 'by' | 'status' | 'ruling' | 'file' | 'line'
> & {
  /** The file has changed since, so `line` may no longer be the right one. */
  isStale: boolean;
};

export interface ChangedFile {
  path: string;
  /** The old name of a renamed file. */
  from?: string;
  change: 'added' | 'removed' | 'renamed' | 'changed';
  added: number;
  removed: number;
  /** It changes whenever the file's diff does. */
  version: string;
  probes: Omit<ProbedFile, 'file'> | null;
  findings: PlacedFinding[];
}

export interface ChangesView extends Pick<Diffstat, 'total'> {
  base: string;
  head: string;
  comparisonPoints: ComparisonPoint[];
  files: ChangedFile[];
  /** The findings that are about no file of this diff. */
  findings: PlacedFinding[];
  /** What the probes of the changed lines found, or null if this commit's have not run. */
  strength: Pick<CheckResult, 'status' | 'summary'> | null;
}

export interface FileView {
  /** The whole file as a unified diff has it. Each line starts with `+`, `-`, a space, or `\` for a remark. */
  lines: string[];
  /** Why there are no lines, if there are none. */
  remark: string | null;
}

/** The run's base comes first. Revisions and approvals follow, the latest first. */
export function comparisonPointsOf(state: RunState): ComparisonPoint[] {
  const revisions = state.requests.map(({ text, findings, from }, at) => ({
    id: `revision-${at + 1}`,
    label: `Since request ${at + 1}: ${oneLine(text || findings?.ids.join(', ') || 'new commits', 60)}`,
    commit: from,
  }));
  const rulings = allQuestions(state)
    .flatMap((question) => (question.kind === 'approval' && question.answer && !question.veto ? question : []))
    .sort((a, b) => a.askedAt.localeCompare(b.askedAt))
    .map(({ id, phase, answer, commit }) => ({
      id,
      label: `Since ${phase} was ${answer?.choice === 'yes' ? 'approved' : 'sent back'}, in ${id}`,
      commit,
    }));
  return [
    { id: 'base', label: 'The whole change', commit: state.manifest.base },
    ...[...revisions.filter(({ commit }) => commit !== tipOf(state)), ...rulings].reverse(),
  ];
}

/** The findings that still say something about the code. */
export const standingFindings = ({ findings }: RunState): FindingState[] =>
  [...findings.values()].filter(({ status }) => status !== 'closed' && status !== 'answered');
