// Tells a condition that has lost one of its cases from one that has only lost a needless check.

import type { Difference } from '../lists.ts';
import { wordsOf } from '../syntax/tokens.ts';
import type { ChangedStatement } from './changed-statements.ts';

const LOGICAL = /^(\|\||&&|or|and)$/;
const NAME_OR_LITERAL = /^[\w$"'`]/;
/** Types and other checks often make these needless. `_` stands for a name that no longer exists. */
const DEFENSIVE = /^(_|typeof|instanceof|isinstance|isArray|hasattr|version_info)$/;
const SAYS_LITTLE = /^(null|nil|None|undefined|0|1|""|is|not|or|and|len|length|size|is_?[eE]mpty)$/;

/**
 * Whether the change only took operands of `||` or `&&` away, and one of them asked about something that neither the
 * function nor the rest of the change mentions. The statement then does something else, and a test can show that.
 */
export function dropsOperand(
  { statement, words, addedWords }: ChangedStatement,
  differences: readonly Difference[],
): boolean {
  if (!statement.owner || differences.some(({ now: [start, end] }) => end > start)) return false;
  const dropped = differences.flatMap(({ old }) => words.old.slice(...old));
  if (!dropped.some((word) => LOGICAL.test(word)) || dropped.some((word) => DEFENSIVE.test(word))) return false;
  const inFunction = new Set(wordsOf(statement.owner.body.text));
  const isMentioned = (word: string): boolean => addedWords.has(word) || inFunction.has(word);
  return dropped.some((word) => NAME_OR_LITERAL.test(word) && !SAYS_LITTLE.test(word) && !isMentioned(word));
}
