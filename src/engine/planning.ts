import { resultOf } from '../core/check.ts';
import { required } from '../core/errors.ts';
import type { AttemptStart } from '../core/events.ts';
import { type Plan, planSchema } from '../core/plan.ts';
import { parseReply } from '../core/replies.ts';
import { staffed } from '../core/staffing.ts';
import { loopOf, PLAN_LOOP, type RunState } from '../core/state.ts';
import { consult } from './call.ts';
import { Halt } from './control.ts';
import { escalate } from './escalate.ts';
import { examinePlan } from './examine-plan.ts';
import { interview } from './interview.ts';
import { runLoop, type Verified, type Work } from './loop.ts';
import { briefing, bullets, knownResults, part, quoted } from './prompts.ts';
import type { Run } from './run.ts';

export async function makePlan(run: Run): Promise<void> {
  if (run.state.plan) return;
  const closed = await runLoop(run, planning(run));
  if (closed.action === 'accept') {
    run.journal.record({
      type: 'plan.accepted',
      plan: staffed(run.state, required(planOf(run.state, closed.attempt.n), 'the accepted plan')),
    });
    return;
  }
  if (closed.action === 'wait') throw new Halt({ reason: 'waiting', detail: "The planner's questions wait for you." });
  escalate(run, PLAN_LOOP, null, closed);
  throw new Halt({ reason: 'blocked', detail: 'The planner gave no sound plan, so nothing was built.' });
}

/** The last plan that an attempt replied with. */
function planOf({ calls, settled }: RunState, n: number | null): Plan | null {
  const last = calls.findLast(({ key, step }) => step === 'plan' && `${key}/`.startsWith(`${PLAN_LOOP}/${n}/`));
  const parsed = parseReply(planSchema, last && settled.get(last.key)?.reply);
  return 'reply' in parsed ? parsed.reply : null;
}

const PLANNER = { step: 'plan', task: PLAN_LOOP, persona: 'planner', category: 'deep' } as const;

function planning(run: Run): Work<Plan> {
  const { state } = run;
  return {
    ...PLANNER,
    loop: PLAN_LOOP,
    mostAttempts: null,
    reply: planSchema,
    goal: () => `Turn this spec into a plan of requirements and tasks.\n${numberedSpec(state)}`,
    prompt: (history, { follows }) => planPrompt(run, planOf(state, follows), history),
    verify: (plan, attempt) => settle(run, plan, attempt, 1),
  };
}

/** Settles a reply's questions. Planning again with the answers is part of the same attempt. */
async function settle(run: Run, plan: Plan, attempt: AttemptStart, round: number): Promise<Verified | null> {
  const { n, from, follows, stalls } = attempt;
  const talk = interview(run, plan, `${n}/${round}`);
  if (talk.is === 'waiting') return null;
  if (talk.is === 'stands') return examinePlan(run, plan, talk.unasked);

  const history = [
    briefing(run.state, loopOf(run.state, PLAN_LOOP), follows),
    part('Your questions are settled', 'Give the whole plan, true to the answers and assumptions above.'),
  ];
  const prompt = planPrompt(run, plan.tasks.length > 0 ? plan : null, history.join('\n'));
  const key = `${PLAN_LOOP}/${n}/answered-${round}`;
  const response = await consult(run, { ...PLANNER, key, attempt: n, from, raise: stalls, prompt }, planSchema);
  if ('reply' in response) return settle(run, response.reply, attempt, round + 1);
  return { results: [resultOf('tasks', { summary: 'no usable reply to the answers', problems: [response.problem] })] };
}

function planPrompt({ state, kit }: Run, previous: Plan | null, history: string): string {
  const mend = part('The plan to mend', previous ? quoted('plan', JSON.stringify(previous)) : '');
  return kit.prompt('plan', {
    spec: numberedSpec(state),
    project: describeBase(state),
    history: `${mend}\n${history}`,
  });
}

function numberedSpec({ spec }: RunState): string {
  const lines = spec.text.trimEnd().split('\n');
  return quoted('spec', lines.map((line, index) => `${index + 1}| ${line}`).join('\n'));
}

function describeBase(state: RunState): string {
  const known = knownResults(state).flatMap(({ id, summary, commands = [] }) =>
    commands.map(({ command }) => `${id}: ${command} (${summary})`),
  );
  return known.length > 0
    ? bullets(known)
    : 'None yet. Declare them in "commands", and let the first task set the project up.';
}
