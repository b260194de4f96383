import type { Node } from '../syntax/source.ts';

/**
 * Whether this is a result that a call or a comprehension works out. Its constant is then an empty collection even if
 * the real one is empty, so that a function whose tests only ever see it find nothing is a gap.
 */
export const isComputedResult = ({ type, parent }: Node): boolean =>
  /^call|comprehension$/.test(type) && /^(return_statement|arrow_function)$/.test(parent?.type ?? '');
