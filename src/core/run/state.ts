import type { AgentHealth } from '../agents/health.ts';
import type { CheckResult } from '../checks/check.ts';
import type { Verdict } from '../checks/verdict.ts';
import type { Objection } from '../commits/rule.ts';
import type { Commands } from '../config/config.ts';
import type { DeployAction, DeploySettings } from '../config/deploy.ts';
import type { Persona } from '../config/persona.ts';
import { required } from '../errors.ts';
import type { Checkpoint, PhaseChange, PhasePass } from '../lifecycle/phases.ts';
import type { Position } from '../planning/graph.ts';
import type { AddedTask, Plan } from '../planning/plan.ts';
import type { Spec } from '../planning/spec.ts';
import { type Removal, type TesterRound, testerReportOf, withTesterFact } from '../product/tester.ts';
import type { FindingState, PanelResult } from '../review/review.ts';
import type { Intake, RequestState } from '../revision/request.ts';
import type { Diffstat } from './diffstat.ts';
import type { Amendment, AttemptEnd, AttemptStart, CallStart, Ending, RunManifest } from './events.ts';
import type { CallResult } from './executor.ts';
import type { Answer, Question, RunLimit } from './question.ts';

export type Attempt = AttemptStart & AttemptEnd;

export interface Loop {
  /** Finished attempts. */
  attempts: Attempt[];
  open: AttemptStart | null;
  /** How many attempts came before a person last granted fresh ones. */
  attemptsBeforeReset: number;
  guidance: string[];
  research: { n: number; note: string } | null;
}

export interface TaskState extends AddedTask, Position {
  status: 'pending' | 'running' | 'done' | 'blocked' | 'skipped';
  /** Its commit on the run's branch once done, or its best attempt once blocked. */
  commit: string | null;
  why: string | null;
}

/** The run's work up to `tip` reached the user's branch as `commit`. */
export interface Delivered {
  tip: string;
  commit: string;
  /** For a squash: its author, date and subject, by which Loki still knows it after a rebase. */
  mark?: string | undefined;
}

export type CallState = CallStart & { startedAt: string; result: CallResult | null };
export type QuestionState = Question & { askedAt: string; answer: Answer | null; isFlagged: boolean };

/** Everything known about a run. It is `fold(events)`, and nothing else writes to it. */
export interface RunState {
  manifest: RunManifest;
  startedAt: string;
  updatedAt: string;
  /** Time spent running, without the time that the run stood still. */
  activeMs: number;
  /** Null while a process runs it, and after a crash. */
  ending: Ending | null;
  /** A person has asked for a pause, and the work in hand is not finished yet. */
  isPausing: boolean;
  /** The questions that a person has answered since the run last halted. */
  answeredSinceEnd: QuestionState[];
  /** The run was resumed, and has done no work since. */
  isIdleSinceResume: boolean;
  phase: string | null;
  finishedPhases: string[];
  passes: Map<string, PhasePass>;
  phaseChanges: Map<string, PhaseChange>;
  /** What writers have decided about the playbook's conditions. */
  decisions: Map<string, boolean>;
  /** What a person said when they sent work back, or changed by hand. It binds the work as the spec does. */
  comments: string[];
  /** The deploy settings as loki.yaml last had them. */
  deploy: DeploySettings;
  /** For each change of those settings, the phases whose commands it concerned. */
  deployChanges: string[];
  /** The on-demand phase that was last requested. */
  requested: string | null;
  /** The results of each phase's deploy and measurement commands. */
  outcomes: Map<string, CheckResult[]>;
  checkpoints: Map<string, Checkpoint & { saved: Saved }>;
  actions: Map<string, DeployAction>;
  /** Why a person ended the run for good, or null. */
  archived: string | null;
  limits: Record<RunLimit, number>;
  /** Every sandbox that the run has used, as it may be resumed on another machine. Null means no sandbox. */
  sandboxes: (string | null)[];
  baseline: CheckResult[] | null;
  /** The person's spec, as it was last read. */
  originalSpec: Spec;
  /** The spec that the plan must cover. It is `originalSpec` until a phase has derived requirements from that. */
  spec: Spec;
  plan: Plan | null;
  /** The spec that the plan was made for. */
  plannedSpec: Spec | null;
  /** How many times the work was taken up again, for a changed spec or a person's request. */
  revision: number;
  requests: RequestState[];
  /** Set from a request until building begins. Until then, the request can be withdrawn. */
  beforeRequest: BeforeRequest | null;
  /** What a person's own commits on the branch have changed. */
  byPerson: Pick<Intake, 'paths' | 'changesTests'>;
  /** The winner of each vote by its key, or null for a tie. */
  votes: Map<string, string | null>;
  /** Commands that a person changed through an amendment. */
  amendedCommands: Commands;
  tasks: Map<string, TaskState>;
  loops: Map<string, Loop>;
  calls: CallState[];
  /** The calls that replied or failed, by key. */
  settled: Map<string, CallResult>;
  spentUsd: number;
  pin: string | null;
  /** The indexes of the agents that a revision's `--agent` chose. Null means all of them. */
  onlyAgents: number[] | null;
  /** The agents that are in trouble, by their index in the config. */
  agentHealth: Map<number, AgentHealth>;
  /** The models that an agent does not offer, each with the agent's error message. */
  missingModels: Map<string, string>;
  /** For each step's key, the agents that were unavailable for it, in order. */
  refusals: Map<string, number[]>;
  /** When Loki next tries, while no agent is available. */
  awaited: { until: string; why: string } | null;
  questions: QuestionState[];
  /** Questions about something that has changed since, or was rolled back. Neither they nor their answers count. */
  withdrawn: QuestionState[];
  amendments: Amendment[];
  steering: string[];
  /** How many tasks were blocked since a task last landed. */
  failedInARow: number;
  /** The commits that the run's branch has held, oldest first. */
  tips: string[];
  /** The commit-msg rules that could not run, or that refused every message for a commit. */
  objections: (Objection & { commit: string; subject: string })[];
  /** The files that Loki has committed itself. */
  writtenByLoki: string[];
  /** The iteration that the branch holds after a loop has ended short of its goal; 0 is the base. */
  keptAttempt: number;
  /** What each landed requirement's builder named as its evidence. */
  evidence: Map<string, { tests: string[]; unchanged: boolean }>;
  /** `since` is the first commit that was checked with this same product. */
  checked: { commit: string; since: string; results: CheckResult[]; diffstat?: Diffstat | undefined } | null;
  testerRounds: TesterRound[];
  removals: Removal[];
  panelResults: PanelResult[];
  findings: Map<string, FindingState>;
  verdict: Verdict | null;
  applied: { into: string; commit: string } | null;
  /** Every time that the run was applied, oldest first. */
  delivered: Delivered[];
  messages: Set<string>;
}

/** The fields that a rollback restores. Spending, calls and limits are not restored. */
export const RESTORED = [
  'finishedPhases',
  'phaseChanges',
  'decisions',
  'comments',
  'outcomes',
  'originalSpec',
  'spec',
  'plan',
  'plannedSpec',
  'revision',
  'amendedCommands',
  'amendments',
  'tasks',
  'loops',
  'votes',
  'evidence',
  'checked',
  'testerRounds',
  'removals',
  'panelResults',
  'findings',
  'failedInARow',
] as const;

export interface Saved {
  parts: Pick<RunState, (typeof RESTORED)[number]>;
  /** How many calls and questions there were at the checkpoint. */
  calls: number;
  questions: number;
}

interface BeforeRequest {
  /** Null until the request has a plan. */
  parts: Saved['parts'] | null;
  /** The quote and consent phases that were finished. */
  agreed: string[];
  /** How many requests and questions there were. */
  requests: number;
  asked: number;
  /** The ids of the open questions that the request made moot. */
  waiting: string[];
}

export const PLAN_LOOP = 'plan';

/** The prefix keeps a task that a planner calls "plan" apart from the plan's own loop. */
export const loopId = (task: string): string => `task:${task}`;

export const newLoop = (): Loop => ({ attempts: [], open: null, attemptsBeforeReset: 0, guidance: [], research: null });

export const loopOf = (state: RunState, id: string): Loop => state.loops.get(id) ?? newLoop();

/** A task's finished attempts. */
export const attemptsOf = (state: RunState, { id }: Pick<TaskState, 'id'>): Attempt[] =>
  loopOf(state, loopId(id)).attempts;

/** Every question that the run has asked, the withdrawn ones first. */
export const allQuestions = ({ withdrawn, questions }: RunState): RunState['questions'] => [...withdrawn, ...questions];

export const personaOf = ({ manifest }: RunState, name: string): Persona =>
  required(Object.hasOwn(manifest.personas, name) ? manifest.personas[name] : undefined, `the persona ${name}`);

export const tipOf = (state: RunState): string => state.tips.at(-1) ?? state.manifest.base;

export const MAX_FAILURES_IN_A_ROW = 3;

/** The unanswered questions whose cause still exists. */
export const openQuestions = (state: RunState): QuestionState[] =>
  state.questions.filter((question) => {
    if (question.answer || state.archived) return false;
    if (question.kind === 'cost') return state.tasks.get(question.task)?.status === 'pending';
    if ('about' in question && question.about !== null) return state.tasks.get(question.about)?.status === 'running';
    if (question.kind === 'finding') return state.findings.get(question.finding)?.status === 'open';
    return question.kind !== 'streak' || state.failedInARow >= MAX_FAILURES_IN_A_ROW;
  });

export const tasksWith = (state: RunState, ...statuses: TaskState['status'][]): TaskState[] =>
  [...state.tasks.values()].filter(({ status }) => statuses.includes(status));

/**
 * False for repair and review tasks. If one of those fails, its gap or finding remains, but no planned work is missing.
 */
export const isEssential = ({ origin }: { origin: string }): boolean => origin !== 'repair' && origin !== 'review';

export const blockedTasks = (state: RunState): TaskState[] => tasksWith(state, 'blocked').filter(isEssential);

/** What the last check of the whole change showed. The branch may have moved since. */
export const lastResults = ({ checked }: RunState): CheckResult[] => checked?.results ?? [];

export const resultsAtTip = (state: RunState): CheckResult[] =>
  state.checked?.commit === tipOf(state) ? withTesterFact(state.checked.results, testerReportOf(state)) : [];

/** The task that pinned behaviour with tests, once it has landed. */
export const landedPin = (state: RunState): TaskState | undefined =>
  tasksWith(state, 'done').find(({ origin }) => origin === 'pin');
