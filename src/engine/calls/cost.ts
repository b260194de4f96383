// Prices calls, and holds the running ones to the run's budget.
import type { Spending } from '../../core/agents/agent.ts';
import { CAUTIOUS_PRICE, costAt } from '../../core/agents/price.ts';
import type { Meter } from '../../core/run/executor.ts';
import type { RunState } from '../../core/run/state.ts';
import { memoised } from '../../system/memoised.ts';
import type { Run } from '../run.ts';

type Pricing = Pick<Run, 'state' | 'priceOf'>;

/**
 * Adds a call's cost. The program's own figure is kept, unless the user has set a price for the model. Tokens of a model
 * with no known price count at the cautious one, so that the budget still holds.
 */
export async function priced<T extends Spending>(
  { state, priceOf }: Pricing,
  asked: string | null,
  result: T,
): Promise<T> {
  const { usage, model } = result;
  const overridden = [model, asked].find((name) => name && Object.hasOwn(state.manifest.config.models.prices, name));
  if (usage.outputTokens === null || (usage.usd !== null && !overridden)) return result;
  const price = (await priceOf(overridden ?? asked ?? model)) ?? (await priceOf(model));
  const usd = costAt(price ?? CAUTIOUS_PRICE, usage);
  return usd === null ? result : { ...result, usage: { ...usage, usd, ...(!price && { isAssumed: true }) } };
}

/** The dollars that each call has reported so far, by its id. The journal gets a call's cost only at its end. */
const reportedCosts = memoised((_state: RunState) => new Map<number, number>());

/** Most programs cannot be told to stop at a cost, so Loki adds up what the running calls report. */
export const meterFor =
  (run: Pricing, id: number, asked: string | null): Meter =>
  async (spending) => {
    const { state } = run;
    const costs = reportedCosts(state).set(id, (await priced(run, asked, spending)).usage.usd ?? 0);
    const running = state.calls.filter(({ result }) => !result);
    return running.reduce((sum, call) => sum + (costs.get(call.id) ?? 0), state.spentUsd) <= state.limits.budget;
  };
