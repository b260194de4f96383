import type { AgentResult, Job, Spending } from '../agents/agent.ts';
import type { CheckRequest, CheckResult, Project } from '../checks/check.ts';
import type { AgentConfig } from '../config/agent-config.ts';
import type { Artifact } from '../product/product.ts';

/** What the executor needs to tell a task's work from the files that tools left in its worktree. */
export interface TaskBrief {
  paths: string[];
  /** The commit that the task builds on, before its earlier attempts. */
  onto?: string;
  asksForLockfile: boolean;
}

interface Tryout {
  /** Whatever the agent writes is thrown away, though its tools may write. */
  isThrowaway: boolean;
  /** The final checks saw a product start. */
  hasProduct: boolean;
  /** The final checks' pictures, to put in its checkout. */
  screenshots: Artifact[];
}

/** Where an agent finds those pictures. */
export const SCREENSHOTS_FOLDER = '.loki/screenshots';

export interface CallRequest {
  /** Counts the run's calls from 1. It names the call's worktree, log and ref. */
  id: number;
  agent: AgentConfig;
  job: Job;
  project: Project;
  /** The commit that the agent's worktree starts from. */
  from: string;
  task?: TaskBrief;
  /** Set for a tester or a reviewer, who gets an installed checkout and the running product. */
  tryout?: Tryout;
  /** For a builder: the checks that it may run on its own worktree. Their claims name no tests yet. */
  selfCheck?: Omit<CheckRequest, 'project' | 'onto' | 'head'>;
  /** The call that began the conversation which this one goes on with. */
  firstCall?: number | undefined;
}

/** A conversation is full of its worktree's path, so every call of it gets the same one. */
export const worktreeName = ({ id, firstCall }: Pick<CallRequest, 'id' | 'firstCall'>): string =>
  `call-${firstCall ?? id}`;

export interface OpenCall extends Pick<CallRequest, 'id' | 'from' | 'firstCall'> {
  writes: boolean;
}

export interface Snapshot {
  commit: string;
  tree: string;
}

export interface CallResult extends AgentResult {
  /** What a writing agent left in its worktree, whatever the outcome. A ref already holds it. */
  work: Snapshot | null;
  /** New files and folders that git ignores, so that `work` lacks them. */
  ignored?: string[];
  /** What else `work` lacks, and why, in sentences. */
  leftOut?: string[];
  /** What the project's formatter did to `work`, in sentences. */
  formatting?: string;
  /** The command of a formatter that the project names, and that could not be started. No agent can mend that. */
  missingFormatter?: string;
  /** In a run with workers: which of them made the call. */
  worker?: string;
  /** How many earlier tries were lost because their worker went away. `usage` holds what they had reported. */
  lost?: number;
}

/** Says what a call left in its worktree that its commit lacks. */
export const notCommitted = ({ ignored, leftOut = [] }: CallResult): string[] => [
  ...(ignored ? [`Not committed, as git ignores them: ${ignored.join(', ')}.`] : []),
  ...leftOut,
];

export const describeMissingFormatter = (command: string): string =>
  `The changed files were not formatted, as \`${command}\` is not installed. Add it to the project's development dependencies, or set \`checks.format\`.`;

/** The file, among a run's logs, that holds a call's edits in submodules. */
export const patchName = (call: number): string => `call-${call}.patch`;

/** The worker name for work that ran on the run's own machine. */
export const CONDUCTOR = 'conductor';

/** Takes what a running call has spent so far. Resolves to false if the run's budget is used up. */
export type Meter = (spending: Spending) => Promise<boolean>;

/** Runs agents and checks. Requests and results are plain data, so the work can run on another machine. */
export interface Executor {
  /** A call on a worker does not report to the `meter`. */
  call(request: CallRequest, signal: AbortSignal, meter?: Meter): Promise<CallResult>;
  /** Results come cheapest first. Before the final stage they end soon after the first failure. */
  check(request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]>;
  /**
   * Closes a call that was open when Loki died. It returns what the agent wrote and spent, and its result if it had
   * finished. If the call is still running on a worker, it waits until the call ends or the signal aborts.
   */
  salvage(call: OpenCall, signal: AbortSignal): Promise<CallResult>;
}
