import type { Usage } from '../core/agent.ts';

const amount = (value: unknown): number | null =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : null;

/** Anything that is not a sane number is unknown. */
export const usageOf = (usd: unknown, inputTokens: unknown, outputTokens: unknown): Usage => ({
  usd: amount(usd),
  inputTokens: amount(inputTokens),
  outputTokens: amount(outputTokens),
});
