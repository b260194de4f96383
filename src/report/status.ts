import { type Tier, wasPaidFor } from '../core/agents/agent.ts';
import { agentName, agentOf, needOf, routeFor } from '../core/agents/route.ts';
import { firstFailure, type Gap } from '../core/checks/check.ts';
import type { Headline } from '../core/checks/verdict.ts';
import { isGoverned } from '../core/config/playbook-traits.ts';
import { canRevise } from '../core/revision/revisable.ts';
import type { Ending } from '../core/run/events.ts';
import { isDeliverable } from '../core/run/outcome.ts';
import { isOverdue, type Option, optionsFor } from '../core/run/question.ts';
import {
  type CallState,
  loopId,
  loopOf,
  openQuestions,
  type QuestionState,
  type RunState,
  type TaskState,
  tipOf,
} from '../core/run/state.ts';
import { type EarlierApproval, earlierApproval } from './earlier-approval.ts';
import type { Cost } from './format.ts';
import { type StartAdvice, startAdviceOf } from './handover.ts';
import { type PhaseStatus, phaseStatuses } from './phases.ts';
import { isDeclined, reasonsFor, type Situation, wasAnswered } from './reasons.ts';
import { type Summary, summaryOf } from './summary.ts';

export interface TaskStatus {
  id: string;
  title: string;
  status: TaskState['status'];
  attempts: number;
  /** What it is doing, or why it is blocked. */
  detail: string;
  /** The agent that works on the task, last did, or would next. A null model means the agent's default. */
  route: { agent: string; tier: Tier; model: string | null } | null;
}

export interface Waiting {
  id: string;
  kind: QuestionState['kind'];
  phase: string;
  text: string;
  /** Unanswered for more than a day. */
  overdue: boolean;
  options: { command: string; effect: string }[];
  /** Only for a phase that a person has ruled on before. */
  earlier?: EarlierApproval;
}

export interface Iteration {
  n: number;
  passes: boolean;
  result: string;
  commit: string;
  /** Whether this iteration's files are the ones on the run's branch. */
  kept: boolean;
}

export interface RunStatus {
  run: string;
  title: string;
  state: Ending['reason'] | 'running' | 'interrupted';
  /** The state as a person is told it. Two cases have a word of their own. */
  label: RunStatus['state'] | 'pausing' | 'ready to resume';
  phase: string | null;
  phases: PhaseStatus[];
  headline: Headline | null;
  branch: string;
  receipt: string | null;
  tasks: TaskStatus[];
  gaps: Gap[];
  waiting: Waiting[];
  /** The reasons for the run's state. */
  why: string[];
  remedy: string | null;
  /** The command to run next. */
  next: string | null;
  /** What changed and why, once there is a verdict. */
  summary: Summary | null;
  /** The commands that show the change and ask for another, where those apply. */
  review: { diff: string; revise: string | null } | null;
  /** Only if the checks saw a product start. */
  app?: StartAdvice;
  /** Only for `loki loop`. The entry check is number 0. */
  iterations?: Iteration[];
  cost: Cost;
  seconds: number;
}

export function statusOf(state: RunState, situation: Situation): RunStatus {
  const { manifest, ending, verdict } = state;
  const stateName = ending?.reason ?? (situation.isLive ? 'running' : 'interrupted');
  const run = situation.isLatest ? '' : ` ${manifest.run}`;
  const waiting = openQuestions(state).map((question) => waitingOf(state, question, run, situation.now));
  const sinceLastEvent = stateName === 'running' ? Math.max(0, situation.now - Date.parse(state.updatedAt)) : 0;
  const lastCalls = new Map(state.calls.filter(({ step }) => step === 'build').map((call) => [call.task, call]));
  const app = startAdviceOf(state, run);
  return {
    run: manifest.run,
    title: manifest.spec.title,
    state: stateName,
    label: labelOf(state, stateName),
    phase: state.phase,
    phases: phaseStatuses(state),
    headline: verdict?.headline ?? null,
    branch: manifest.branch,
    receipt: verdict ? situation.receipt : null,
    tasks: [...state.tasks.values()].map((task) => ({
      ...taskStatusOf(state, task, stateName === 'running'),
      route: routeOf(state, task, lastCalls.get(task.id), situation.now),
    })),
    gaps: verdict?.gaps ?? [],
    waiting,
    why: reasonsFor(state, situation),
    remedy: wasAnswered(state) ? null : (ending?.remedy ?? null),
    next:
      waiting[0]?.options[0]?.command ??
      (situation.hasMoved ? afterMove(state, run) : nextCommand(state, stateName, run)),
    summary: verdict && summaryOf(state),
    review: verdict && reviewCommands(state, run),
    ...(app && { app }),
    ...(manifest.checker && { iterations: iterationsOf(state) }),
    cost: costOf(state),
    seconds: Math.round((state.activeMs + sinceLastEvent) / 1000),
  };
}

function labelOf(state: RunState, stateName: RunStatus['state']): RunStatus['label'] {
  if (stateName === 'running' && state.isPausing) return 'pausing';
  return wasAnswered(state) && openQuestions(state).length === 0 ? 'ready to resume' : stateName;
}

function afterMove(state: RunState, run: string): string {
  return (
    reviewCommands(state, run)?.revise ?? (isGoverned(state.manifest.playbook) ? `loki resume${run}` : 'loki verify')
  );
}

function reviewCommands(state: RunState, run: string): RunStatus['review'] {
  const { given, base } = state.manifest;
  if (given || tipOf(state) === base) return null;
  return { diff: `loki diff${run}`, revise: canRevise(state) ? `loki revise${run && ` --run${run}`}` : null };
}

export function costOf({ calls, spentUsd }: RunState): Cost {
  const ended = calls.flatMap(({ result }) => (result && wasPaidFor(result) ? [result] : []));
  const unpricedCalls = ended.filter(({ usage }) => usage.usd === null).length;
  const assumed = ended.some(({ usage }) => usage.isAssumed) && { isAssumed: true };
  const isUnknown = ended.length > 0 && unpricedCalls === ended.length;
  return { usd: isUnknown ? null : Number(spentUsd.toFixed(6)), calls: ended.length, unpricedCalls, ...assumed };
}

function iterationsOf({ baseline, loops, manifest, tasks, keptAttempt }: RunState): Iteration[] {
  const attempts = [...loops.values()].flatMap((loop) => loop.attempts);
  const kept = [...tasks.values()].some(({ status }) => status === 'done') ? attempts.length : keptAttempt;
  return [...(baseline ? [{ n: 0, commit: manifest.base, results: baseline }] : []), ...attempts].map(
    ({ n, commit, results }) => {
      const failures = results.filter(({ status }) => status === 'fail');
      const shown = failures.length > 0 ? failures : results.filter(({ id }) => id === 'checker');
      const result = shown.map(({ summary }) => summary).join('; ');
      return { n, passes: failures.length === 0, result, commit, kept: n === kept };
    },
  );
}

function describeOpenAttempt(state: RunState, task: string, attempt: number): string {
  const working = state.calls.findLast((call) => call.task === task && !call.result);
  if (working) return `the ${['build', 'document'].includes(working.step) ? 'agent' : working.persona} is working`;
  if (
    openQuestions(state).some(
      (question) => ('task' in question && question.task === task) || ('about' in question && question.about === task),
    )
  )
    return 'waiting for your answer';
  if (state.settled.has(`${loopId(task)}/${attempt}`)) return 'checking';
  return state.awaited ? 'waiting for an agent' : 'about to start';
}

function taskStatusOf(
  state: RunState,
  { id, title, status, why }: TaskState,
  isLive: boolean,
): Omit<TaskStatus, 'route'> {
  const { attempts, open } = loopOf(state, loopId(id));
  const last = attempts.at(-1);
  const failure = last && firstFailure(last.results);
  const activity = (): string => (open ? describeOpenAttempt(state, id, open.n) : failure ? '' : 'merging');
  const detail = status === 'running' ? (isLive ? activity() : 'unfinished') : status === 'blocked' ? (why ?? '') : '';
  return { id, title, status, attempts: attempts.length + Number(open !== null), detail };
}

function routeOf(state: RunState, task: TaskState, call: CallState | undefined, now: number): TaskStatus['route'] {
  const need = needOf(state, task);
  const isTaken = call?.result === null || state.settled.has(need.key);
  const isAhead = task.status === 'pending' || (loopOf(state, loopId(task.id)).open && !isTaken);
  const route = isAhead ? routeFor(state, need, now) : call;
  return route ? { agent: agentName(agentOf(state, route)), tier: route.tier, model: route.model } : null;
}

function waitingOf(state: RunState, question: QuestionState, run: string, now: number): Waiting {
  const { id, kind, phase, text, askedAt } = question;
  const commandFor = ({ command = 'answer', text: answer }: Option): string =>
    kind === 'quote' && answer === 'yes'
      ? `loki resume${run} --yes`
      : `loki ${command}${run && ` --run${run}`} ${id} ${answer.includes(' ') ? `"${answer}"` : answer}`.trim();
  const options = optionsFor(question).map((option) => ({ command: commandFor(option), effect: option.effect }));
  const earlier = earlierApproval(state, question);
  return { id, kind, phase, text, overdue: isOverdue(askedAt, now), options, ...(earlier && { earlier }) };
}

function nextCommand(state: RunState, stateName: RunStatus['state'], run: string): string | null {
  if (stateName === 'running') return `loki status${run}`;
  if (stateName === 'archived') return null;
  if (stateName === 'finished' && (state.manifest.given || state.tasks.size === 0)) return null;
  if (stateName === 'finished')
    return isDeliverable(state) ? (state.applied ? null : `loki apply${run}`) : `loki receipt show${run}`;
  const isHopeless = stateName === 'error' && state.baseline !== null && state.finishedPhases.length === 0;
  return isDeclined(state) || isHopeless ? null : `loki resume${run}`;
}
