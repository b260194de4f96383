import { parseReply } from '../../core/agents/replies.ts';
import { firstFailure, resultOf } from '../../core/checks/check.ts';
import { required } from '../../core/errors.ts';
import { ASSUMED } from '../../core/planning/interview.ts';
import { type Plan, planSchema } from '../../core/planning/plan.ts';
import { describeRevision } from '../../core/planning/replan.ts';
import type { Prepared } from '../../core/planning/spec.ts';
import { isSameSpec, lineMover } from '../../core/planning/spec-change.ts';
import { staffed } from '../../core/planning/staffing.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import { openQuestions, PLAN_LOOP, type RunState } from '../../core/run/state.ts';
import { sha256 } from '../../system/files.ts';
import { askAgent } from '../calls/call.ts';
import { Halt } from '../control.ts';
import { escalate } from '../escalate.ts';
import { agentRequestFor, runLoop, type Verified, type Work } from '../loop.ts';
import { briefing, part, quotedList } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';
import { checkPlan } from './check-plan.ts';
import { planFrom } from './draft.ts';
import { interview } from './interview.ts';
import { numberedSpec, planPrompt } from './prompt.ts';

/** Gives the run a plan for its current spec: a first one, a revised one, or the one that it has. */
export async function makePlan(run: Run): Promise<void> {
  const { state, journal } = run;
  if (!state.plan || state.plannedSpec !== state.spec) {
    const plan = staffed(state, unchangedPlan(state) ?? (await newPlan(run)));
    if (state.plan) journal.record({ type: 'plan.revised', plan, why: describeRevision(state.plan, plan) });
    else journal.record({ type: 'plan.accepted', plan });
  }
  for (const question of openQuestions(state)) {
    const isMoot = 'task' in question && (question.task === null || !state.tasks.has(question.task));
    if (isMoot)
      journal.record({ type: 'question.answered', id: question.id, choice: 'skip', note: 'the spec changed' });
  }
}

/** The existing plan with updated line numbers, or null if the spec's content has changed. */
function unchangedPlan({ plan, plannedSpec, spec }: RunState): Plan | null {
  if (!plan || !plannedSpec || !isSameSpec(plannedSpec, spec)) return null;
  const move = lineMover(plannedSpec, spec);
  const moved = <T extends { lines: number[] }>(item: T): T => ({ ...item, lines: move(item.lines) ?? item.lines });
  return { ...plan, requirements: plan.requirements.map(moved), setAside: plan.setAside.map(moved) };
}

const waiting = (): Halt => new Halt({ reason: 'waiting', detail: "The planner's questions wait for you." });

async function newPlan(run: Run): Promise<Plan> {
  const { state } = run;
  const loop = loopFor(state);
  const { prepared } = state.spec;
  let faults: string[] = [];
  if (prepared) {
    recordDecided(run, prepared);
    const plan = await planFrom(run, prepared.plan);
    faults = firstFailure((await checkPlan(run, plan, [])).results)?.problems ?? [];
    if (faults.length === 0 && plan.tasks.length > 0) return plan;
  }
  // The planner's open questions are not asked again, so wait for them. Otherwise editing the spec would bypass them.
  if (!state.loops.has(loop) && openQuestions(state).some(({ kind }) => kind === 'interview')) throw waiting();

  const closed = await runLoop(run, planning(run, loop, faults));
  if (closed.action === 'accept') return planFrom(run, required(replyOf(state, loop, closed.attempt.n), 'the plan'));
  if (closed.action === 'wait') throw waiting();
  escalate(run, loop, null, closed);
  const outcome = state.plan ? 'for the changed spec, so nothing more' : 'so nothing';
  throw new Halt({
    reason: 'blocked',
    detail: `The planner gave no sound plan${state.plan ? ' ' : ', '}${outcome} was built.`,
  });
}

/** Each revision of the plan has its own loop. The id is a hash, so it is the same after a restart. */
const loopFor = ({ spec, manifest, plan }: RunState): string =>
  spec === manifest.spec
    ? PLAN_LOOP
    : `${PLAN_LOOP}@${sha256(JSON.stringify([spec.text, spec.requirements, plan])).slice(0, 8)}`;

/** Records the answers of an earlier interview in this run, so that the builders and the receipt get them. */
function recordDecided(run: Run, { decided }: Prepared): void {
  for (const { question, answer, isAssumed } of decided) {
    const key = `interview/prepared/${sha256(`${question}\n${answer}`).slice(0, 12)}`;
    const asked = askPerson(run, key, { kind: 'interview', question, recommended: answer }, question);
    const given = isAssumed ? ({ choice: 'yes', note: ASSUMED } as const) : ({ choice: 'say', note: answer } as const);
    if (!asked.answer) run.journal.record({ type: 'question.answered', id: asked.id, ...given });
  }
}

/** The last plan that an attempt replied with. */
function replyOf({ calls, settled }: RunState, loop: string, n: number | null): Plan | null {
  const last = calls.findLast(({ key, step }) => step === 'plan' && `${key}/`.startsWith(`${loop}/${n}/`));
  const parsed = parseReply(planSchema, last && settled.get(last.key)?.reply);
  return 'reply' in parsed ? parsed.reply : null;
}

const PLANNER = { step: 'plan', task: PLAN_LOOP, persona: 'planner', category: 'deep' } as const;

/** `faults` are those of the spec's prepared plan. */
function planning(run: Run, loop: string, faults: readonly string[]): Work<Plan> {
  const { state } = run;
  const lacks = part('What is wrong with it', quotedList('failure', faults.slice(0, 40)));
  return {
    ...PLANNER,
    loop,
    reply: planSchema,
    goal: () => `Turn this spec into a plan of requirements and tasks.\n${numberedSpec(state)}`,
    prompt(history, { follows }) {
      const previous = replyOf(state, loop, follows);
      return planPrompt(run, previous ?? state.spec.prepared?.plan ?? null, previous ? history : lacks + history);
    },
    verify: (reply, attempt) => settle(run, loop, reply, attempt, 1),
  };
}

/** Settles a reply's questions. Planning again with the answers is part of the same attempt. */
async function settle(
  run: Run,
  loop: string,
  reply: Plan,
  attempt: AttemptStart,
  round: number,
): Promise<Verified | null> {
  const { n, follows } = attempt;
  const talk = interview(run, reply, `${loop === PLAN_LOOP ? '' : `${loop}/`}${n}/${round}`);
  if (talk.is === 'waiting') return null;
  if (talk.is === 'stands') return checkPlan(run, await planFrom(run, reply), talk.unasked);

  const history = [
    briefing(run.state, loop, follows),
    part('Your questions are settled', 'Give the whole plan, true to the answers and assumptions above.'),
  ];
  const prompt = planPrompt(run, reply.tasks.length > 0 ? reply : null, history.join('\n'));
  const response = await askAgent(
    run,
    agentRequestFor({ ...PLANNER, loop }, attempt, prompt, `answered-${round}`),
    planSchema,
  );
  if ('reply' in response) return settle(run, loop, response.reply, attempt, round + 1);
  return { results: [resultOf('tasks', { summary: 'no usable reply to the answers', problems: [response.problem] })] };
}
