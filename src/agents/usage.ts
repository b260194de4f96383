import { hasReportedCost, type Usage } from '../core/agents/agent.ts';

const amount = (value: unknown): number | null =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : null;

/** Anything that is not a sane number is unknown. */
export const usageOf = (usd: unknown, inputTokens: unknown, outputTokens: unknown): Usage => ({
  usd: amount(usd),
  inputTokens: amount(inputTokens),
  outputTokens: amount(outputTokens),
});

export interface Tokens {
  /** All of the input, cached or not. */
  input: number;
  cached: number;
  output: number;
}

export const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 };

/** Programs report a cost of 0 when they do not know a model's price. So 0 is trusted only if no tokens were used. */
export const metered = (usd: number | undefined, { input, cached, output }: Tokens): Usage => ({
  ...usageOf(usd || (input || output ? null : 0), input, output),
  cachedTokens: amount(cached) ?? 0,
});

/** What a call added to a conversation that had already used `before`. */
export function usageSince(before: Usage | undefined, total: Usage): Usage {
  if (!before) return total;
  const since = (key: 'usd' | 'inputTokens' | 'outputTokens' | 'cachedTokens'): number | null => {
    const now = total[key] ?? null;
    return now === null ? null : Math.max(0, now - (before[key] ?? 0));
  };
  return {
    ...usageOf(since('usd'), since('inputTokens'), since('outputTokens')),
    cachedTokens: since('cachedTokens') ?? 0,
  };
}

/** What two calls of one model used together. A figure that one call lacks is unknown, unless that call used nothing. */
export function usageOfBoth(first: Usage, second: Usage): Usage {
  if (!hasReportedCost(first)) return second;
  if (!hasReportedCost(second)) return first;
  const sum = (key: 'usd' | 'inputTokens' | 'outputTokens'): number | null =>
    first[key] === null || second[key] === null ? null : first[key] + second[key];
  return {
    ...usageOf(sum('usd'), sum('inputTokens'), sum('outputTokens')),
    cachedTokens: (first.cachedTokens ?? 0) + (second.cachedTokens ?? 0),
  };
}
