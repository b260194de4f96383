import { resultOf } from '../core/check.ts';
import { required } from '../core/errors.ts';
import { type Plan, planSchema } from '../core/plan.ts';
import { planProblems } from '../core/plan-problems.ts';
import { parseReply } from '../core/replies.ts';
import { loopOf, PLAN_LOOP, type RunState } from '../core/state.ts';
import { count } from '../core/text.ts';
import { sha256 } from '../system/files.ts';
import { Halt } from './control.ts';
import { escalate } from './escalate.ts';
import { runLoop, type Work } from './loop.ts';
import { bullets, knownResults, part, quoted } from './prompts.ts';
import type { Run } from './run.ts';

export async function makePlan(run: Run): Promise<void> {
  if (run.state.plan) return;
  const closed = await runLoop(run, planning(run));
  if (closed.action === 'accept') {
    run.journal.record({
      type: 'plan.accepted',
      plan: required(planOf(run.state, closed.attempt.n), 'the accepted plan'),
    });
    return;
  }
  if (closed.action === 'escalate') escalate(run, PLAN_LOOP, null, closed);
  throw new Halt({ reason: 'blocked', detail: 'The planner gave no sound plan, so nothing was built.' });
}

/** The plan that an attempt replied with. */
function planOf({ settled }: RunState, n: number | null): Plan | null {
  const call = settled.get(`${PLAN_LOOP}/${n}/again`) ?? settled.get(`${PLAN_LOOP}/${n}`);
  const parsed = parseReply(planSchema, call?.reply);
  return 'reply' in parsed ? parsed.reply : null;
}

function planning({ state, kit }: Run): Work<Plan> {
  const { spec } = state.charter;
  const numbered = quoted(
    'spec',
    spec.text
      .trimEnd()
      .split('\n')
      .map((line, index) => `${index + 1}| ${line}`)
      .join('\n'),
  );
  return {
    loop: PLAN_LOOP,
    mostAttempts: null,
    step: 'plan',
    task: PLAN_LOOP,
    persona: 'planner',
    category: 'deep',
    reply: planSchema,
    goal: () => `Turn this spec into a plan of requirements and tasks.\n${numbered}`,
    prompt(briefing, { follows }) {
      const previous = loopOf(state, PLAN_LOOP).attempts.length > 0 && planOf(state, follows);
      const history = [part('The plan to mend', previous ? quoted('plan', JSON.stringify(previous)) : ''), briefing];
      return kit.prompt('plan', { spec: numbered, project: describeBase(state), history: history.join('\n') });
    },
    async verify(plan) {
      const taken = plan.tasks.filter(({ id }) => state.tasks.has(id)).map(({ id }) => `The task id ${id} is taken.`);
      const problems = [...planProblems(plan, spec), ...taken];
      const summary =
        problems.length > 0
          ? count(problems.length, 'problem')
          : `${count(plan.tasks.length, 'task')}, and nothing is dropped`;
      // An empty plan has few problems, but must not rank above one that is nearly right.
      const empty = plan.tasks.length === 0 ? problems : [];
      const results = [
        resultOf('tasks', { summary: empty.length > 0 ? 'the plan is empty' : 'it has tasks', problems: empty }),
      ];
      return {
        tree: sha256(JSON.stringify(plan)),
        results: empty.length > 0 ? results : [...results, resultOf('plan', { summary, problems })],
      };
    },
  };
}

function describeBase(state: RunState): string {
  const known = knownResults(state).flatMap(({ id, summary, commands = [] }) =>
    commands.map(({ command }) => `${id}: ${command} (${summary})`),
  );
  return known.length > 0
    ? bullets(known)
    : 'None yet. Declare them in "commands", and let the first task set the project up.';
}
