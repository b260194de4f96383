import { format, total } from './money.js';
import { split } from './split.js';

/** One line for each guest. */
export function bill(items, names) {
  return split(total(items), names.length).map((share, index) => `${names[index]}: ${format(share)}`);
}
