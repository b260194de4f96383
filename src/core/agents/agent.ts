export const TIERS = ['fast', 'standard', 'deep'] as const;
export type Tier = (typeof TIERS)[number];
export type Step = 'plan' | 'build' | 'test' | 'research' | 'review' | 'vote' | 'document';

/** What a persona may change: nothing, documents, tests, or its task's paths. */
export const SCOPES = ['read', 'documents', 'tests', 'task'] as const;
export type Scope = (typeof SCOPES)[number];

export interface CallLimits {
  minutes: number;
  idleMinutes: number;
  steps: number;
  /** The money reserved for the call, or null for an agent that reports no cost. */
  usd: number | null;
}

/** What an agent is asked to do. */
export interface Job {
  step: Step;
  task: string;
  attempt: number;
  persona: string;
  tier: Tier;
  /** Null leaves the choice to the agent's own settings. */
  model: string | null;
  scope: Scope;
  /** The start of the prompt, which is the same for all of a persona's calls. Providers can cache it. */
  standing?: string;
  /** The rest of the prompt. */
  prompt: string;
  /** What to say in place of the prompt, if an earlier conversation goes on. */
  followUp?: string;
  searchesWeb?: boolean;
  /** The JSON Schema of the reply, for an agent that supports structured output. */
  schema: Record<string, unknown> | null;
  limits: CallLimits;
  /** For the `manual` agent: the reply that a person handed in. */
  given?: string;
}

export const wholePrompt = ({ standing, prompt }: Pick<Job, 'standing' | 'prompt'>): string =>
  standing ? `${standing}\n\n${prompt}` : prompt;

export interface Usage {
  /** Null means unknown, which is never shown as zero. */
  usd: number | null;
  /** All of the input, cached or not. */
  inputTokens: number | null;
  /** The part of the input that was read from the provider's cache. */
  cachedTokens?: number;
  outputTokens: number | null;
  /** The model has no known price, so `usd` is at the cautious one. */
  isAssumed?: true;
}

export const UNKNOWN_USAGE: Usage = { usd: null, inputTokens: null, outputTokens: null };

/**
 * Only `replied` and `failed` spend an attempt. An `unavailable` agent may come back by itself;
 * an `unusable` one (no login, no credit, not installed) needs a person.
 */
export type CallOutcome = 'replied' | 'failed' | 'unavailable' | 'unusable' | 'interrupted';

/** Why an agent is unavailable, if the cause is not a plain outage. */
export type Obstacle =
  /** A usage limit of the whole account, with the time of its reset if the agent names one. */
  | { is: 'limit'; resetsAt: string | null }
  /** This model does not exist or is not offered to this account. Another may be. */
  | { is: 'model' };

export interface AgentResult {
  outcome: CallOutcome;
  obstacle?: Obstacle;
  /** The last JSON object that the agent gave, not yet validated. */
  reply: unknown;
  /** What went wrong or was denied, in words. */
  detail: string;
  model: string | null;
  usage: Usage;
  /** The hosts that it tried to reach, and that the sandbox refused. */
  refused?: string[];
  /** It reached no host at all, so one of those is its provider's. */
  isCutOff?: true;
  /** Loki ended it at a limit, so it did not give up by itself. */
  wasEnded?: true;
}

/** What a call has used, and of which model. */
export type Spending = Pick<AgentResult, 'model' | 'usage'>;

export interface AgentExit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export type Variables = Record<string, string | undefined>;

/** By name, in the format that most programs call `mcpServers`. */
export type McpServers = Record<
  string,
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string> }
  | { type: 'http'; url: string; headers: Record<string, string> }
>;

/** A program's own record of a conversation, from which it can go on. */
export interface Conversation {
  id: string;
  /** Their paths in the private home. */
  files: string[];
  /** What it has used so far, for a program that reports only the whole conversation's usage. */
  used?: Usage;
}

/** The folders, sandbox and environment of a call. */
export interface CallContext {
  worktree: string;
  /** The agent's private home, which lasts for one call. */
  home: string;
  /** The mechanism of Loki's sandbox, or null without one. */
  sandbox: string | null;
  /** loki.yaml says `sandbox: off`. */
  isSandboxOff?: boolean;
  /** The user's own environment. The agent gets only what its adapter takes from it. */
  userEnv: Variables;
  servers?: McpServers;
  /** Its network lets it reach some host besides its provider's. */
  reachesWeb?: boolean;
  /** The text of the base commit's settings for Claude Code. */
  projectSettings?: string;
  /** The existing files that the task is likely to edit. */
  files?: string[];
  /** The conversation to go on with. Its files are in the private home. */
  conversation?: Conversation | undefined;
}

/** A JSON file with the user's login. Its tokens may need renewing. */
export interface Login {
  from: string;
  /** Its path in the private home. */
  to: string;
  /** Picks the part to copy, in the file's own layout. Without this, the whole file is copied. */
  part?(whole: Record<string, unknown>): Record<string, unknown>;
}

/** What an agent program is given from the user's setup: provider variables, settings and logins. */
export interface AgentCredentials {
  env: Variables;
  /** The content of each file, by its path in the private home. */
  files?: Record<string, string>;
  logins?: Login[];
  /** The hosts of its provider. */
  hosts?: string[];
  /** Files of the user's that its settings name, such as a script that prints a key. */
  readable?: string[];
}

/** One use of an agent program: the command to start, and a reader of what it prints. */
export interface Invocation extends AgentCredentials {
  argv: string[];
  /**
   * Top-level entries of the worktree that are hidden during the call. Whatever the agent puts in their place is
   * discarded.
   */
  hides?: string[];
  /** The content of files that lie at the top of the worktree during the call, by name. They are discarded too. */
  lends?: Record<string, string>;
  /** Hosts that the program tries by itself and can do without. They are refused like any other, but not reported. */
  needlessHosts?: string[];
  /** The program's stdin, if that is not the whole prompt. */
  input?: string;
  /** Takes one line of stdout and returns the number of steps so far. Absent if the program reports none. */
  read?(line: string): number;
  /** Takes one line of stdout, for a program that reports its usage but no steps. */
  readUsage?(line: string): void;
  /** What the program has reported so far. Loki asks during the call, as the call may be cut off. */
  spending?(): Spending;
  /** Matches the lines of stdout that are left out of the log. */
  unlogged?: RegExp;
  /** Whether the program is in a loop or a long wait. Loki then ends it, and `result` gives the reason. */
  isStuck?(silentMs: number): boolean;
  /** Never throws: every failure of the program is an outcome. */
  result(exit: AgentExit): AgentResult;
  /** After a reply: what a later call needs in order to go on. */
  conversation?(): Conversation | null;
}

export type Agent = (job: Job, place: CallContext) => Invocation;

export const raiseTier = (tier: Tier, by: number): Tier => TIERS[TIERS.indexOf(tier) + by] ?? 'deep';

export const hasReportedCost = ({ usd, outputTokens }: Usage): boolean => Boolean(usd || outputTokens);

/** False if the provider refused the call before any work. Such a call cost nothing and counts against no limit. */
export const wasPaidFor = ({ outcome, usage }: AgentResult): boolean =>
  outcome !== 'unavailable' || hasReportedCost(usage);

/**
 * The environment variable that holds the run's id. Every agent gets it, and the agent's child processes inherit it.
 */
export const INSIDE_RUN = 'LOKI_RUN';
