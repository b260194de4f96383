import type { ProposedPart } from '../../core/agents/replies.ts';
import { type CheckResult, resultOf } from '../../core/checks/check.ts';
import { required } from '../../core/errors.ts';
import { ruleOnSplit } from '../../core/planning/split.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import { loopLimits } from '../../core/run/limits.ts';
import { loopId, loopOf, type TaskState } from '../../core/run/state.ts';
import { oneLine } from '../../core/text.ts';
import { bullets } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';

export const maySplit = (task: TaskState): boolean => task.origin === 'plan' && !task.lineage;

/**
 * Returns a failed result if the split is refused. Returns null if the task now waits for a person, or was replaced by
 * its parts. One event replaces it, so a crash leaves either the task with its paid reply, or all the parts.
 */
export function proposeSplit(
  run: Run,
  task: TaskState,
  attempt: AttemptStart,
  proposed: readonly ProposedPart[],
): CheckResult | null {
  const { state, journal } = run;
  const refuse = (problems: string[]): CheckResult => resultOf('split', { summary: 'the split was refused', problems });
  const loop = loopOf(state, loopId(task.id));
  const attemptsLeft =
    loopLimits(state, task.mostAttempts).attempts - (loop.attempts.length - loop.attemptsBeforeReset);
  const ruling = ruleOnSplit(required(state.plan, 'the plan'), task, proposed, attemptsLeft);
  if ('problems' in ruling) return refuse(ruling.problems);

  const { plan, parts, growth } = ruling;
  if (growth.length > 0) {
    const text = [
      `${task.id} (${task.title}) proposes work beyond its task:`,
      bullets(growth.map((line) => oneLine(line))),
      `The parts:\n${bullets(parts.map(({ id, title, acceptance }) => oneLine(`${id} ${title}: ${acceptance.join('; ')}`, 600)))}`,
      ...(plan.objective ? [`The objective: ${plan.objective}`] : []),
    ].join('\n');
    const { answer } = askPerson(
      run,
      `${loopId(task.id)}/growth/${attempt.n}`,
      { kind: 'growth', task: task.id },
      text,
    );
    if (!answer) return null;
    if (answer.choice !== 'yes')
      return refuse([`A person refused the added work. Keep to the task. ${answer.note}`.trim()]);
  }
  const why = `${task.id} was split into ${parts.map(({ id }) => id).join(', ')}`;
  journal.record({ type: 'plan.revised', plan, why });
  return null;
}
