import type { AgentResult, Job } from '../agents/agent.ts';
import type { CheckRequest, CheckResult, Project } from '../checks/check.ts';
import type { AgentConfig } from '../config/agent-config.ts';

/** What it takes to tell a task's work from what tools left beside it. */
export interface TaskBrief {
  paths: string[];
  /** The commit that the task builds on, before its earlier attempts. */
  onto?: string;
  asksForLockfile: boolean;
}

export interface CallRequest {
  /** Counts the run's calls from 1. It names the call's worktree, log and ref. */
  id: number;
  agent: AgentConfig;
  job: Job;
  project: Project;
  /** The commit that the agent's worktree starts from. */
  from: string;
  task?: TaskBrief;
}

export interface OpenCall extends Pick<CallRequest, 'id' | 'from'> {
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
  /** In a run with workers: which of them made the call. */
  worker?: string;
  /** How many tries were lost with their workers before this one. What they cost is unknown. */
  lost?: number;
}

/** Says what a call left in its worktree that its commit lacks. */
export const notCommitted = ({ ignored, leftOut = [] }: CallResult): string[] => [
  ...(ignored ? [`Not committed, as git ignores them: ${ignored.join(', ')}.`] : []),
  ...leftOut,
];

/** The file, among a run's logs, that holds a call's edits in submodules. */
export const patchName = (call: number): string => `call-${call}.patch`;

/** Stands in place of a worker's name for what the run's own machine did. */
export const CONDUCTOR = 'conductor';

/** Where agents and checks run. Requests and results are plain data, so that can be another machine. */
export interface Executor {
  call(request: CallRequest, signal: AbortSignal): Promise<CallResult>;
  /** Results come cheapest first. Before the final stage they end at the first failure. */
  check(request: CheckRequest, signal: AbortSignal): Promise<CheckResult[]>;
  /**
   * Ends a call that Loki died under: with its result if the agent had finished, and always with what it wrote.
   * One that is still running elsewhere is waited for, until the signal.
   */
  salvage(call: OpenCall, signal: AbortSignal): Promise<CallResult>;
}
