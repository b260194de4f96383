// A builder or a writer can put one choice to a vote for each task. The vote is held within the attempt.

import type * as z from 'zod';
import type { Step } from '../../core/agents/agent.ts';
import type { Dilemma } from '../../core/agents/replies.ts';
import type { CheckResult } from '../../core/checks/check.ts';
import { resultOf } from '../../core/checks/check.ts';
import type { AttemptStart } from '../../core/run/events.ts';
import type { Snapshot } from '../../core/run/executor.ts';
import { attemptsOf, loopId, type RunState, type TaskState } from '../../core/run/state.ts';
import { askAgent, type Response } from '../calls/call.ts';
import { agentRequestFor, loopRoleOf } from '../loop.ts';
import { part, quoted } from '../prompts.ts';
import type { Run } from '../run.ts';
import { decisionOf, holdVote } from './vote.ts';

const keyOf = ({ id }: TaskState): string => `vote/${loopId(id)}`;

/** The choice that a finished attempt put to the vote. */
export const earlierChoice = (state: RunState, task: TaskState): Dilemma | undefined =>
  attemptsOf(state, task).find(({ report }) => report.vote)?.report.vote;

export const describeDecision = (state: RunState, task: TaskState, choice: Dilemma | undefined): string =>
  part(
    'Your choice is decided. Build on it; this task has no second vote',
    choice ? quoted('decision', `${choice.question}\nChosen: ${decisionOf(state, keyOf(task))}`) : '',
  );

interface Draft<Reply> {
  step: Step;
  attempt: AttemptStart;
  /** What the persona has written so far. */
  work: Snapshot | null;
  /** Called once the result is known. */
  prompt(): string;
  reply: z.ZodType<Reply>;
}

/** Holds the vote, and then lets the persona continue its draft. Null while a person has to break a tie. */
export async function workAfterVote<Reply>(
  run: Run,
  task: TaskState,
  choice: Dilemma,
  { step, attempt, work, prompt, reply }: Draft<Reply>,
): Promise<Response<Reply> | null> {
  // Voters read the code without the builder's draft, which would argue for one side.
  if ((await holdVote(run, { ...choice, key: keyOf(task), task: task.id, from: attempt.onto })) === null) return null;
  const onward = { ...attempt, from: work?.commit ?? attempt.from };
  const response = await askAgent(run, agentRequestFor(loopRoleOf(task, step), onward, prompt(), 'decided'), reply);
  return { ...response, work: response.work ?? work };
}

export const failureAfterVote = (problem: string): CheckResult =>
  resultOf('reply', { summary: 'no usable reply after the vote', problems: [problem] });
