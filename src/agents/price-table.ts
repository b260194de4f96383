import { calcPrice, findProvider, type ModelPrice } from '@pydantic/genai-prices';
import type { Price } from '../core/agents/price.ts';

/** Claude Code's aliases follow the newest model of a family. */
function newestOf(family: string): string | undefined {
  const ids = (findProvider({ providerId: 'anthropic' })?.models ?? []).map(({ id }) => id);
  const isMember = new RegExp(`^claude-${family}-\\d+(-\\d+)?$`);
  return ids
    .filter((id) => isMember.test(id))
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
}

/** Some models cost more for one very long request. A call's tokens are the sum of many, so the base rate is taken. */
const rate = (price: ModelPrice[string]): number | undefined => (typeof price === 'object' ? price.base : price);

/** A model's list price, from the table that ships with Loki. */
export function listedPrice(model: string): Price | null {
  const shim = /^(opus|sonnet|haiku)$/.test(model) ? newestOf(model) : undefined;
  const [provider = '', ...rest] = model.split('/');
  // A provider that the table does not know may be a local server, whose model is only named like a hosted one.
  const found =
    rest.length === 0
      ? calcPrice({}, shim ?? model)
      : findProvider({ providerId: provider }) && calcPrice({}, rest.join('/'), { providerId: provider });
  const prices = found ? found.model_price : {};
  const [input, output, cached] = [prices.input_mtok, prices.output_mtok, prices.cache_read_mtok].map(rate);
  return input === undefined || output === undefined ? null : { input, output, cached, ...(shim && { shim }) };
}
