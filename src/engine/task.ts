import { firstFailure, resultOf } from '../core/check.ts';
import type { AttemptStart } from '../core/events.ts';
import type { Requirement } from '../core/plan.ts';
import { type BuildReply, buildReply } from '../core/replies.ts';
import { loopId, type RunState, type TaskState } from '../core/state.ts';
import { clip, unique } from '../core/text.ts';
import { amendByRule, awaitsPerson } from './amendments.ts';
import { escalate } from './escalate.ts';
import { runLoop, type Verified, type Work } from './loop.ts';
import type { MergeQueue } from './merge-queue.ts';
import { bullets, part, quoted } from './prompts.ts';
import { requestFor } from './requests.ts';
import type { Run } from './run.ts';

/** Takes a task as far as it goes: onto the branch, to a question, or to a report. */
export async function runTask(run: Run, task: TaskState, queue: MergeQueue): Promise<void> {
  for (;;) {
    const closed = await runLoop(run, building(run, task));
    if (closed.action === 'wait') return;
    if (closed.action === 'escalate') {
      escalate(run, loopId(task.id), task, closed);
      run.journal.record({ type: 'task.blocked', task: task.id, why: closed.why, best: closed.best.commit });
      return;
    }
    await queue.land({ task, attempt: closed.attempt });
    if (task.status === 'done') return;
  }
}

function building(run: Run, task: TaskState): Work<BuildReply> {
  return {
    loop: loopId(task.id),
    step: 'build',
    task: task.id,
    persona: 'builder',
    category: task.category,
    reply: buildReply,
    goal: () => describeTask(run.state, task),
    prompt: (history) => run.kit.prompt('build', { task: describeTask(run.state, task), history }),
    verify: (reply, attempt, work) => verify(run, task, reply, attempt, work?.commit ?? attempt.from),
  };
}

async function verify(
  run: Run,
  task: TaskState,
  reply: BuildReply,
  attempt: AttemptStart,
  commit: string,
): Promise<Verified | null> {
  const { amend, reject, ...report } = reply;
  if (reject)
    return {
      report,
      rejected: reject,
      results: [resultOf('task', { summary: 'the builder declined it', problems: [reject] })],
    };
  const { forPerson, refusals } = await amendByRule(run, task, amend, attempt.onto, commit);
  const results = await run.executor.check(
    requestFor(run.state, 'attempt', attempt.onto, commit, [{ task, report }]),
    run.control.signal,
  );
  const failure = firstFailure(results);
  // Work that passes as it is needs no amendment, unless the builder says that it meets other criteria.
  if (forPerson && (failure || forPerson.acceptance.length > 0) && awaitsPerson(run, task, attempt, forPerson))
    return null;
  failure?.problems.unshift(...refusals);
  return { report, results };
}

const MOST_SPEC = 6000;

function describeTask({ plan, baseline, charter: { spec } }: RunState, task: TaskState): string {
  const requirements = (plan?.requirements ?? []).filter(({ id }) => task.requirements.includes(id));
  const commands = [
    ...(baseline ?? []).flatMap(({ commands: ran = [] }) => ran.map(({ command }) => command)),
    ...Object.values(plan?.commands ?? {}),
  ];
  return [
    `# Task ${task.id}: ${task.title}\n`,
    part(
      'Requirements',
      bullets(
        requirements.map(
          (item) =>
            `${item.id}: ${item.text} (${task.due.includes(item.id) ? proofOf(item) : 'a later task proves it'})`,
        ),
      ),
    ),
    part('Acceptance', bullets(task.acceptance)),
    part('Paths that you may write', bullets(task.paths)),
    part('Existing tests and settings that you may change', bullets(task.changesTests)),
    part('Commands that must pass', bullets(unique(commands.flatMap((line) => line || [])))),
    part('The spec, for context', quoted('spec', excerpt(spec.text, requirements))),
  ]
    .filter(Boolean)
    .join('\n');
}

const proofOf = ({ proof, command }: Requirement): string =>
  ({
    test: 'evidence: tests that fail without your change',
    unchanged: 'evidence: tests that pass before and after',
    command: `proved when this passes: ${command}`,
    review: 'judged by review',
  })[proof];

/** A short spec whole; of a long one, its opening and the lines around the task's requirements. */
function excerpt(text: string, requirements: readonly Requirement[]): string {
  if (text.length <= MOST_SPEC) return text;
  const near = new Set(
    requirements.flatMap(({ lines }) => lines.flatMap((line) => [line - 2, line - 1, line, line + 1, line + 2])),
  );
  const own = text.split('\n').filter((_, index) => near.has(index + 1));
  return `${clip(text, MOST_SPEC / 4)}\n[…]\n${own.join('\n')}`;
}
