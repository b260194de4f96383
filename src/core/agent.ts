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

/** One use of an agent program: the command to start, and a reader of what it prints. */
export interface Invocation {
  argv: string[];
  env: Record<string, string | undefined>;
  /** What it gets on stdin, if that is not the prompt. */
  input?: string;
  /** Takes one line of stdout and returns the number of steps so far. Absent if the program reports none. */
  read?(line: string): number;
  /** Never throws: every failure of the program is an outcome. */
  result(exit: AgentExit): AgentResult;
}

export type Agent = (job: Job) => Invocation;

export const raiseTier = (tier: Tier, by: number): Tier => TIERS[TIERS.indexOf(tier) + by] ?? 'deep';

/** A call that was turned away at the door cost nothing, and counts against no cap. */
export const wasPaidFor = ({ outcome, usage }: AgentResult): boolean =>
  outcome !== 'unavailable' || Boolean(usage.usd || usage.outputTokens);
