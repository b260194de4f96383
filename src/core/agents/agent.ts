export const TIERS = ['fast', 'standard', 'deep'] as const;
export type Tier = (typeof TIERS)[number];
export type Step = 'plan' | 'build' | 'research' | 'review' | 'vote' | 'document';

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
  prompt: string;
  /** The JSON Schema of the reply, for an agent that can hold its model to one. */
  schema: Record<string, unknown> | null;
  limits: CallLimits;
  /** For the `manual` agent: what a person brought back. */
  given?: string;
}

export interface Usage {
  /** Null means unknown, which is never shown as zero. */
  usd: number | null;
  /** All of the input, cached or not. */
  inputTokens: number | null;
  /** The part of the input that was read from the provider's cache. */
  cachedTokens?: number;
  outputTokens: number | null;
}

export const UNKNOWN_USAGE: Usage = { usd: null, inputTokens: null, outputTokens: null };

/**
 * Only `replied` and `failed` spend an attempt. An `unavailable` agent may come back by itself;
 * an `unusable` one (no login, no credit, not installed) needs a person.
 */
export type Outcome = 'replied' | 'failed' | 'unavailable' | 'unusable' | 'interrupted';

/** Why an agent is unavailable, where that is more than an outage. */
export type Obstacle =
  /** A usage limit of the whole account, with the time of its reset if the agent names one. */
  | { is: 'limit'; resetsAt: string | null }
  /** This model does not exist or is not offered to this account. Another may be. */
  | { is: 'model' };

export interface AgentResult {
  outcome: Outcome;
  obstacle?: Obstacle;
  /** The last JSON object that the agent gave, not yet validated. */
  reply: unknown;
  /** What went wrong or was denied, in words. */
  detail: string;
  model: string | null;
  usage: Usage;
}

export interface AgentExit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export type Variables = Record<string, string | undefined>;

/** Where a call takes place. */
export interface Place {
  worktree: string;
  /** The agent's private home, which lasts for one call. */
  home: string;
  /** The mechanism of Loki's sandbox, or null without one. */
  sandbox: string | null;
  /** The user's own environment. The agent gets only what its adapter takes from it. */
  userEnv: Variables;
}

/** A JSON file of the user's whose tokens the program may renew. */
export interface Login {
  from: string;
  /** Its path in the private home. */
  to: string;
  /** The keys to lend, if not all. */
  keys?: string[];
}

/** What a program gets of the user's: its provider's variables, its settings and its login. */
export interface AgentCredentials {
  env: Variables;
  /** Texts by their path in the private home. */
  files?: Record<string, string>;
  logins?: Login[];
}

/** One use of an agent program: the command to start, and a reader of what it prints. */
export interface Invocation extends AgentCredentials {
  argv: string[];
  /** Entries at the top of the worktree that it must not find, and whose place it cannot take. */
  hides?: string[];
  /** What it gets on stdin, if that is not the prompt. */
  input?: string;
  /** Takes one line of stdout and returns the number of steps so far. Absent if the program reports none. */
  read?(line: string): number;
  /** Whether it is in a loop or a wait that it will not leave soon. It is then ended, and `result` says why. */
  isStuck?(silentMs: number): boolean;
  /** Never throws: every failure of the program is an outcome. */
  result(exit: AgentExit): AgentResult;
}

export type Agent = (job: Job, place: Place) => Invocation;

export const raiseTier = (tier: Tier, by: number): Tier => TIERS[TIERS.indexOf(tier) + by] ?? 'deep';

/** A call that was turned away at the door cost nothing, and counts against no cap. */
export const wasPaidFor = ({ outcome, usage }: AgentResult): boolean =>
  outcome !== 'unavailable' || Boolean(usage.usd || usage.outputTokens);

/** This variable holds the run's id. It is set for every agent that Loki starts, and so for all that the agent starts. */
export const INSIDE_RUN = 'LOKI_RUN';
