import type { Price, PriceList } from '../core/agents/price.ts';

/** The user's own prices come first. The table is large, so it is loaded only when it is needed. */
export const priceList =
  (own: Record<string, Price>): PriceList =>
  async (model) => {
    if (model === null) return null;
    return Object.hasOwn(own, model) ? (own[model] ?? null) : (await import('./price-table.ts')).listedPrice(model);
  };
