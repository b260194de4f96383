import type * as z from 'zod';
import { resultOf } from '../core/check.ts';
import { type Decision, decide } from '../core/decide.ts';
import type { AttemptEnd, AttemptStart } from '../core/events.ts';
import type { Snapshot } from '../core/executor.ts';
import { loopLimits } from '../core/limits.ts';
import { researchReply } from '../core/replies.ts';
import { type Attempt, loopOf } from '../core/state.ts';
import { begin } from './begin-attempt.ts';
import { consult, type Errand } from './call.ts';
import { briefing } from './prompts.ts';
import type { Run } from './run.ts';

export type Verified = Pick<AttemptEnd, 'results'> & Partial<AttemptEnd>;

/** What one kind of loop does; the loop itself is the same for all. */
export interface Work<Reply> extends Pick<Errand, 'step' | 'task' | 'persona' | 'category'> {
  loop: string;
  mostAttempts: number | null;
  reply: z.ZodType<Reply>;
  /** What is to be done, without the history. */
  goal(): string;
  prompt(briefing: string, attempt: AttemptStart): string;
  /** Null leaves the attempt open until a person has answered, or for good if its task was split. */
  verify(reply: Reply, attempt: AttemptStart, work: Snapshot | null): Promise<Verified | null>;
}

export type Closed = Exclude<Decision<Attempt>, { action: 'retry' }> | { action: 'wait' };

/** Reason, act, reflect, verify, close. All that it knows is in the journal, so it can begin anywhere. */
export async function runLoop<Reply>(run: Run, work: Work<Reply>): Promise<Closed> {
  for (;;) {
    const loop = loopOf(run.state, work.loop);
    const decision = decide(loop.attempts.slice(loop.forgiven), loopLimits(run.state, work.mostAttempts));
    if (decision.action !== 'retry') return decision;
    run.control.proceed();
    const attempt = loop.open ?? (await begin(run, work.loop, decision));
    const errand = {
      step: work.step,
      task: work.task,
      persona: work.persona,
      category: work.category,
      attempt: attempt.n,
      from: attempt.from,
    };
    const key = `${work.loop}/${attempt.n}`;

    // The first stall brings the next model tier; each further one also brings a researcher.
    if (attempt.stalls >= 2) await research(run, work, { ...errand, key: `${key}/research` }, attempt);
    const prompt = work.prompt(briefing(run.state, loopOf(run.state, work.loop), attempt.follows), attempt);
    const response = await consult(run, { ...errand, key, raise: attempt.stalls, prompt }, work.reply);

    const verified = 'reply' in response ? await work.verify(response.reply, attempt, response.work) : { results: [] };
    if (!verified) return { action: 'wait' };
    const answered = resultOf('reply', {
      summary: 'problem' in response ? 'no usable reply' : 'the agent replied',
      problems: 'problem' in response ? [response.problem] : [],
      notes: response.detail ? [response.detail] : [],
    });
    const left = { commit: attempt.from, tree: null, report: {}, ...response.work };
    const results = [answered, ...verified.results];
    run.journal.record({ type: 'attempt.finished', loop: work.loop, n: attempt.n, ...left, ...verified, results });
  }
}

async function research<Reply>(
  run: Run,
  work: Work<Reply>,
  errand: Omit<Errand, 'prompt' | 'raise'>,
  attempt: AttemptStart,
): Promise<void> {
  const loop = loopOf(run.state, work.loop);
  if (loop.research?.n === attempt.n) return;
  const prompt = run.kit.prompt('research', { goal: work.goal(), history: briefing(run.state, loop, attempt.follows) });
  const asking = {
    ...errand,
    step: 'research',
    persona: 'researcher',
    category: 'research',
    raise: 0,
    prompt,
  } as const;
  const response = await consult(run, asking, researchReply);
  const note = 'reply' in response ? response.reply.summary : `The researcher gave no note. ${response.problem}`;
  run.journal.record({ type: 'research.noted', loop: work.loop, n: attempt.n, note });
}
