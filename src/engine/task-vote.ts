// A builder's or a writer's choice goes to the vote within its attempt, once for each task.
import type * as z from 'zod';
import type { Step } from '../core/agent.ts';
import type { AttemptStart } from '../core/events.ts';
import type { Snapshot } from '../core/executor.ts';
import type { BuildReply, Dilemma } from '../core/replies.ts';
import { loopId, loopOf, type RunState, type TaskState } from '../core/state.ts';
import { consult, type Response } from './call.ts';
import { Halt } from './control.ts';
import { part, quoted } from './prompts.ts';
import type { Run } from './run.ts';
import { decisionOf, holdVote } from './vote.ts';

const keyOf = ({ id }: TaskState): string => `vote/${loopId(id)}`;

/** The choice that a finished attempt put to the vote. */
export function earlierChoice(state: RunState, { id }: TaskState): Dilemma | undefined {
  const reports: Partial<BuildReply>[] = loopOf(state, loopId(id)).attempts.map(({ report }) => report);
  return reports.find(({ vote }) => vote)?.vote;
}

export const describeDecision = (state: RunState, task: TaskState, choice: Dilemma | undefined): string =>
  part(
    'Your choice is decided. Build on it; this task has no second vote',
    choice ? quoted('decision', `${choice.question}\nChosen: ${decisionOf(state, keyOf(task))}`) : '',
  );

/** Holds the vote, and lets the persona go on from what it has written. `prompt` is called once the result is known. */
export async function workAfterVote<Reply>(
  run: Run,
  task: TaskState,
  choice: Dilemma,
  {
    attempt,
    work,
    prompt,
    step,
    reply,
  }: { attempt: AttemptStart; work: Snapshot | null; prompt(): string; step: Step; reply: z.ZodType<Reply> },
): Promise<Response<Reply>> {
  const { id, persona, category } = task;
  // Voters read the code without the builder's draft, which would argue for one side.
  const chosen = await holdVote(run, { ...choice, key: keyOf(task), task: id, from: attempt.onto });
  if (chosen === null) throw new Halt({ reason: 'waiting', detail: `The vote for ${id} is tied, and waits for you.` });
  const errand = { key: `${loopId(id)}/${attempt.n}/decided`, step, task: id, persona, category } as const;
  const footing = { attempt: attempt.n, raise: attempt.stalls, from: work?.commit ?? attempt.from };
  const response = await consult(run, { ...errand, ...footing, prompt: prompt() }, reply);
  return { ...response, work: response.work ?? work };
}
