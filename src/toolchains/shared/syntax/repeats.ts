// A test can keep its number of cases and still check less, if one case is written twice in place of another.
import { groupBy } from '../lists.ts';
import type { DeclaredTest } from './declared-tests.ts';
import type { Node } from './source.ts';
import { partsOf } from './syntax.ts';
import { normalizedText } from './tokens.ts';

/** What holds a test's cases: its statements, or the rows of a table. */
const LISTS = [
  ...['block', 'statement_block', 'statement_list'],
  ...['array', 'list', 'tuple', 'literal_value', 'array_expression', 'array_initializer'],
];

const listsIn = ({ node }: DeclaredTest): Node[][] => node.descendantsOfType(LISTS).map(partsOf);

const timesIn = (list: readonly Node[], text: string): number =>
  list.filter((item) => normalizedText(item) === text).length;

/** The old cases that are gone, from a list in which another case of the same form now stands more often. */
export function displacedByRepeats(old: DeclaredTest, now: DeclaredTest): Node[] {
  const whole = ` ${normalizedText(now.node)} `;
  const repeats = listsIn(now).flatMap((list) =>
    [...groupBy(list, normalizedText)].filter(([, same]) => same.length > 1),
  );
  if (repeats.length === 0) return [];
  return listsIn(old).flatMap((list) => {
    const grown = repeats.filter(([text, same]) => timesIn(list, text) > 0 && timesIn(list, text) < same.length);
    const forms = new Set(grown.map(([text]) => formOf(text)));
    return list.filter(
      (item) => forms.has(formOf(normalizedText(item))) && !whole.includes(` ${normalizedText(item)} `),
    );
  });
}

/** The code without its strings, numbers and truth values. */
const formOf = (text: string): string => text.replace(/"[^"]*"|(- )?\b\d[\w.]*|\b(true|false)\b/gi, '_');
