import { required } from '../../core/errors.ts';
import { productIn } from '../../core/product/product.ts';
import { blocks } from '../../core/review/review.ts';
import { canRevise } from '../../core/revision/revisable.ts';
import { isDeliverable } from '../../core/run/outcome.ts';
import { type Option, optionsFor } from '../../core/run/question.ts';
import {
  allQuestions,
  lastResults,
  openQuestions,
  type QuestionState,
  type RunState,
  tipOf,
} from '../../core/run/state.ts';
import type { LogLine } from '../log.ts';
import { describeOutcome } from '../reasons.ts';
import type { RunStatus, TaskStatus, Waiting } from '../status.ts';
import type { Span } from './timeline.ts';

export interface RunCondition extends Pick<RunStatus, 'state' | 'label' | 'headline'> {
  /** What blocks delivery, whatever the headline. */
  blockers: string[];
  /** How many blocking findings a person has waived. */
  waived: number;
  /** Its branch no longer stands at the commit that was checked. */
  hasMoved: boolean;
  /** For the demo, which has a repository of its own: that folder. */
  demoIn: string | null;
}

/** What the server has observed about a run, beyond what its journal says. */
export type Observed = Pick<RunView, 'hasMoved' | 'hasOrphans' | 'demoIn'>;

export interface RunSummary extends RunCondition, Pick<RunStatus, 'run' | 'title' | 'cost' | 'seconds'> {
  /** It changes whenever there is more to read about the run. */
  version: string;
  startedAt: string;
  tasks: { done: number; all: number };
  questions: number;
}

export interface RunList {
  project: string;
  /** Newest first. */
  runs: RunSummary[];
  unreadable: { run: string; error: string; remedy: string }[];
}

/** One way to answer a question. The answer that is sent is `word`, followed by what the person types. */
export interface AnswerChoice {
  does: 'answer' | 'reject' | 'no-go';
  word: string;
  /** The label of the text field, or null if this choice takes no text. */
  asks: string | null;
  /** The text may be left out. */
  isOptional: boolean;
  effect: string;
}

export type News = LogLine & { seq: number; at: string };

export interface RunView
  extends RunStatus,
    RunCondition,
    Pick<RunState, 'startedAt' | 'limits' | 'awaited' | 'pin' | 'steering'> {
  tasks: (TaskStatus & { after: string[] })[];
  waiting: (Waiting & { choices: AnswerChoice[]; coversProduct: boolean })[];
  /** What became of each question that is no longer open, by its id. */
  settled: Record<string, string>;
  /** The commit that the run stands at. */
  head: string;
  /** Its process has died, and programs that it started are still running. */
  hasOrphans: boolean;
  /** The checks saw a product start, so it can be previewed. */
  hasProduct: boolean;
  /** It can be applied, or sent as a pull request. */
  canLand: boolean;
  isApplied: boolean;
  /** Where comments on its lines go: into a revision, back with an open approval, or nowhere. */
  takesComments: { as: 'revision' } | { as: 'rejection'; question: string; phase: string } | null;
  timeline: Span[];
  /** The running time so far, on the timeline's scale. */
  activeMs: number;
  news: News[];
}

const conditionOf = (state: RunState, status: RunStatus, { hasMoved, demoIn }: Observed): RunCondition => ({
  state: status.state,
  label: status.label,
  headline: status.headline,
  hasMoved,
  demoIn,
  blockers: state.verdict?.blockers ?? [],
  waived: status.summary?.waivers.filter(blocks).length ?? 0,
});

export function summaryOf(state: RunState, status: RunStatus, observed: Observed, version: string): RunSummary {
  const { run, title, cost, seconds, tasks, waiting } = status;
  return {
    ...conditionOf(state, status, observed),
    run,
    title,
    cost,
    seconds,
    version,
    startedAt: state.startedAt,
    tasks: { done: tasks.filter((task) => task.status === 'done').length, all: tasks.length },
    questions: waiting.length,
  };
}

export function runViewOf(
  state: RunState,
  status: RunStatus,
  observed: Observed,
  { timeline, news, now }: { timeline: Span[]; news: News[]; now: number },
): RunView {
  const { startedAt, limits, pin, steering, manifest } = state;
  const head = tipOf(state);
  const closed = allQuestions(state).filter(({ id }) => !status.waiting.some((open) => open.id === id));
  const isRunning = status.state === 'running';
  const asked = new Map(openQuestions(state).map((question) => [question.id, question]));
  return {
    ...status,
    startedAt,
    limits,
    pin,
    steering,
    timeline,
    news,
    head,
    ...conditionOf(state, status, observed),
    hasOrphans: observed.hasOrphans,
    hasProduct: productIn(lastResults(state)) !== undefined,
    canLand: isDeliverable(state) && !manifest.given && head !== manifest.base && !observed.hasMoved,
    isApplied: state.applied !== null,
    takesComments: whereCommentsGo(state),
    settled: Object.fromEntries(closed.map((question) => [question.id, describeOutcome(question)])),
    awaited: isRunning ? state.awaited : null,
    activeMs: state.activeMs + (isRunning ? Math.max(0, now - Date.parse(state.updatedAt)) : 0),
    tasks: status.tasks.map((task) => ({ ...task, after: state.tasks.get(task.id)?.after ?? [] })),
    waiting: status.waiting.map((waiting) => {
      const question = required(asked.get(waiting.id), waiting.id);
      const coversProduct = question.kind === 'approval' && question.product !== null;
      return { ...waiting, choices: choicesFor(question), coversProduct };
    }),
  };
}

function whereCommentsGo(state: RunState): RunView['takesComments'] {
  const approval = openQuestions(state).findLast((question) => question.kind === 'approval' && !question.veto);
  if (approval) return { as: 'rejection', question: approval.id, phase: approval.phase };
  return canRevise(state) ? { as: 'revision' } : null;
}

const BLANKS: Record<string, string> = {
  GUIDANCE: 'Guidance (optional)',
  REASON: 'Your reason',
  'PATH...': 'Paths, with spaces between them',
};

/** The choices that the dashboard offers. Approving is left out, because it needs an SSH key. */
function choicesFor(question: QuestionState): AnswerChoice[] {
  const choiceOf = ({ command, text, effect }: Option): Omit<AnswerChoice, 'isOptional'> => {
    const [word = '', blank = ''] = text.split(' ');
    if (text === '--no-go') return { does: 'no-go', word: '', asks: 'Comment (optional)', effect };
    if (command === 'reject') return { does: 'reject', word: '', asks: 'What must change', effect };
    if (question.kind === 'limit')
      return { does: 'answer', word, asks: `A number above ${question.value}, such as ${blank}`, effect };
    if (question.kind === 'delegation') return { does: 'answer', word: '', asks: "The chat's reply", effect };
    if (word === 'change') return { does: 'answer', word: 'change this:', asks: 'What must change', effect };
    if (word === 'proof') return { does: 'answer', word, asks: "A requirement's id, and its command", effect };
    if (text === 'YOUR ANSWER') return { does: 'answer', word: '', asks: 'Your answer', effect };
    return { does: 'answer', word, asks: BLANKS[blank] ?? null, effect };
  };
  return optionsFor(question)
    .filter(({ command }) => command !== 'approve')
    .map((option) => ({ ...choiceOf(option), isOptional: /GUIDANCE$|^--no-go$/.test(option.text) }));
}
