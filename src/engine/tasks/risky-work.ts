import { type CheckResult, firstFailure, resultOf } from '../../core/checks/check.ts';
import { halts, isHaltId, type Risk, riskId } from '../../core/checks/risk.ts';
import { approvalFor, refusalOf, risksIn } from '../../core/checks/risk-approval.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import { loopId, openQuestions, type RunState, type TaskState } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import { Halt } from '../control.ts';
import { bullets } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';

export const unallowedRisks = (state: RunState, task: TaskState, results: readonly CheckResult[]): Risk[] =>
  risksIn(results).filter((risk) => !approvalFor(state, task, risk));

/**
 * The halt for a dangerous change that nobody has answered yet. It is derived from the journal, so a restart does not
 * lift it.
 */
export function unansweredHalt(state: RunState): Halt | null {
  const open = openQuestions(state).find((question) => question.kind === 'risk' && question.risks.some(isHaltId));
  return open ? new Halt({ reason: 'waiting', detail: `It halted at a dangerous change: see ${open.id}.` }) : null;
}

/** An attempt's results once its risks are settled, or null while a person has to answer. */
export function settleRisks(
  run: Run,
  task: TaskState,
  attempt: AttemptStart & { commit: string },
  results: CheckResult[],
): CheckResult[] | null {
  const { state } = run;
  const unallowed = unallowedRisks(state, task, results);
  const isHalt = unallowed.some(halts);
  if (unallowed.length === 0 || (!isHalt && firstFailure(results))) return results;
  const risks = isHalt ? unallowed.filter(halts) : unallowed;

  const refused = risks.flatMap((risk) => {
    const answer = refusalOf(state, task, risk)?.answer;
    return answer ? `${risk.text} A person refused that, so undo it. ${answer.note}`.trim() : [];
  });
  if (refused.length > 0) {
    const failure = resultOf('risks', { summary: 'a person refused a risky change', problems: refused });
    const marked = { ...failure, risks: risksIn(results) };
    return results.map((result) => (result.id === 'risks' ? marked : result));
  }

  const ids = risks.map(riskId);
  const text = [
    `${task.id} (${task.title}) ${isHalt ? 'made a dangerous change, and the run has halted' : 'made a change that the plan did not name'}:`,
    bullets(risks.map((risk) => oneLine(risk.text, 400))),
    `None of it has landed. To see it: git diff ${attempt.onto.slice(0, 12)} ${attempt.commit.slice(0, 12)}`,
  ].join('\n');
  const key = `${loopId(task.id)}/${isHalt ? 'halt' : 'risk'}/${attempt.n}`;
  askPerson(run, key, { kind: 'risk', task: task.id, risks: ids }, text);
  const halt = unansweredHalt(state);
  if (halt) run.control.windDown(halt);
  return null;
}
