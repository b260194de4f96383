import type { CallOutcome } from '../../core/agents/agent.ts';
import { reviewReply } from '../../core/agents/replies.ts';
import { describeRoute } from '../../core/agents/route.ts';
import { type CheckResult, firstFailure } from '../../core/checks/check.ts';
import type { ReviewComment } from '../../core/review/review.ts';
import { type Attempt, type CallState, loopId, loopOf, type RunState, type TaskState } from '../../core/run/state.ts';
import type { Activity } from './activity.ts';

export interface CallSummary extends Pick<CallState, 'id' | 'step' | 'task' | 'persona'> {
  route: string;
  /** Null until it has ended. */
  outcome: CallOutcome | null;
  detail: string;
  usd: number | null;
  /** What a reviewer found. */
  comments: ReviewComment[];
  /** In a run with workers: which of them made the call. */
  worker: string | null;
}

export interface CallView extends CallSummary {
  /** Null if the file is not there. */
  prompt: string | null;
  activity: Activity[];
  /** The start of a long log is left out. */
  isCut: boolean;
  log: string;
}

export interface AttemptView extends Pick<Attempt, 'n' | 'follows' | 'why'> {
  outcome: 'open' | 'pass' | 'fail';
  /** What failed in the attempt before it. */
  cause: CheckResult | null;
  /** The agent's own account. */
  summary: string | null;
  checks: CheckResult[];
  calls: CallSummary[];
}

export interface TaskView
  extends Pick<TaskState, 'id' | 'title' | 'status' | 'why' | 'acceptance' | 'paths' | 'after' | 'commit'> {
  requirements: { id: string; text: string }[];
  attempts: AttemptView[];
}

export interface Diff {
  patch: string;
  isCut: boolean;
}

export interface QuestionDocument {
  path: string;
  text: string;
}

/** The journal keeps a reply as the agent gave it, so a reviewer's comments are read from that. */
export const commentsOf = (call: CallState | undefined): ReviewComment[] =>
  (call?.step === 'review' && reviewReply.safeParse(call.result?.reply).data?.findings) || [];

export function callSummaryOf(state: RunState, call: CallState): CallSummary {
  const { id, step, task, persona, result } = call;
  return {
    id,
    step,
    task,
    persona,
    route: describeRoute(state, call),
    outcome: result?.outcome ?? null,
    detail: result?.detail ?? '',
    usd: result?.usage.usd ?? null,
    comments: commentsOf(call),
    worker: result?.worker ?? null,
  };
}

export function taskViewOf(state: RunState, task: TaskState): TaskView {
  const { id, title, status, why, acceptance, paths, after, commit } = task;
  const { attempts, open } = loopOf(state, loopId(id));
  const calls = state.calls.filter((call) => call.task === id && call.step !== 'plan');
  const viewOf = ({ n, follows, why: reason }: Pick<Attempt, 'n' | 'follows' | 'why'>, at: number): AttemptView => {
    const ended = attempts[at];
    return {
      n,
      follows,
      why: reason,
      outcome: ended ? (firstFailure(ended.results) ? 'fail' : 'pass') : 'open',
      cause: firstFailure(attempts[at - 1]?.results ?? []) ?? null,
      summary: ended?.report.summary ?? null,
      checks: ended?.results ?? [],
      calls: calls.filter(({ attempt }) => attempt === n).map((call) => callSummaryOf(state, call)),
    };
  };
  return {
    id,
    title,
    status,
    why,
    acceptance,
    paths,
    after,
    commit,
    requirements: (state.plan?.requirements ?? [])
      .filter((requirement) => task.requirements.includes(requirement.id))
      .map((requirement) => ({ id: requirement.id, text: requirement.text })),
    attempts: [...attempts, ...(open ? [open] : [])].map(viewOf),
  };
}
