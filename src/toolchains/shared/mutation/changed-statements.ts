// Tells which statements a change added or edited. One that was only moved, reformatted or renamed is neither.
import { groupBy, without } from '../lists.ts';
import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import { type FoundStatement, statementsIn } from './statements.ts';

export interface Versions {
  old: Source | null;
  now: Source | null;
}

export interface ChangedStatement {
  statement: FoundStatement;
  /** The statement of the base that it is an edit of, or null if it is new. */
  old: FoundStatement | null;
  /** The words of both, in which every renamed name reads the same. */
  words: { old: string[]; now: string[] };
  /** The words of the statements that its function has lost altogether. */
  lostWords: ReadonlySet<string>;
  /** The words of all the statements that the change adds or edits. */
  addedWords: ReadonlySet<string>;
}

/** A statement with what it is matched by. */
interface Entry {
  statement: FoundStatement;
  words: string[];
  /** The file and the function. */
  home: string;
  guard: string;
}

/** A shorter statement, such as `return null`, is too common to count as moved wherever it turns up. */
const MIN_DISTINCT_WORDS = 6;
const MIN_SIMILARITY = 0.5;

/** `renamed` holds the names that the changed files declared and no longer do, and the reverse. */
export function changedStatements(files: readonly Versions[], renamed: ReadonlySet<string>): ChangedStatement[] {
  const entries = files.map((versions, index) => entriesOf(versions, index, renamed));
  const before = entries.flatMap(({ old }) => old);
  const after = entries.flatMap(({ now }) => now);
  const [oldGuards, newGuards] = [before, after].map((all) => new Set(all.map(({ home, guard }) => home + guard)));
  // One that went from one branch to another, where both branches are old, now does something else.
  const changesBranch = (old: Entry, now: Entry): boolean =>
    old.home === now.home && Boolean(oldGuards?.has(now.home + now.guard) && newGuards?.has(old.home + old.guard));

  const removed = new Set(before);
  const byWords = groupBy(before, ({ words }) => `${words}`);
  const stages: ((old: Entry, now: Entry) => boolean)[] = [
    (old, now) => old.home === now.home && old.guard === now.guard,
    (old, now) => old.home === now.home && !changesBranch(old, now),
    (old, now) => old.home !== now.home && (old.guard === now.guard || now.words.length >= MIN_DISTINCT_WORDS),
  ];
  let added = after;
  for (const isSame of stages) {
    added = added.filter((now) => {
      const twin = byWords.get(`${now.words}`)?.find((old) => removed.has(old) && isSame(old, now));
      return !(twin && removed.delete(twin));
    });
  }
  const pairs = added.map((now) => ({ now, old: takePredecessor(now, removed) }));
  const addedWords = new Set(added.flatMap(({ words }) => words));
  return pairs.map(({ now, old }) => ({
    statement: now.statement,
    old: old?.statement ?? null,
    words: { old: old?.words ?? [], now: now.words },
    addedWords,
    lostWords: new Set(old ? [...removed].flatMap(({ home, words }) => (home === now.home ? words : [])) : []),
  }));
}

function entriesOf(
  { old, now }: Versions,
  index: number,
  renamed: ReadonlySet<string>,
): Record<'old' | 'now', Entry[]> {
  const describe = ({ name, node }: SourceFunction): string => `${name} ${node.text}`;
  const statementsOf = (source: Source | null, other: Source | null): FoundStatement[] => {
    const kept = new Set(other ? functionsOf(other).map(describe) : []);
    // A callback may look the same as another and stand in a new place.
    return source ? statementsIn(source, (fn) => !fn.isAnonymous && !fn.isNested && kept.has(describe(fn))) : [];
  };
  const before = statementsOf(old, now);
  const after = statementsOf(now, old);
  const locals = new Set([...namesOnlyIn(before, after), ...namesOnlyIn(after, before)]);
  const word = (text: string): string => (renamed.has(text) || locals.has(text) ? '_' : text);
  const wordsOf = ({ tokens }: FoundStatement): string[] => tokens.map(({ text }) => word(text));
  const entryOf = (statement: FoundStatement): Entry => ({
    statement,
    words: wordsOf(statement),
    home: `${index} ${statement.owner?.name.split('.').map(word) ?? ''} `,
    guard: statement.guard ? `${statement.guard.side} ${wordsOf(statement.guard.statement)}` : '',
  });
  return { old: before.map(entryOf), now: after.map(entryOf) };
}

/** The variables and parameters that one version declares, and that the other does not use. */
function namesOnlyIn(statements: readonly FoundStatement[], others: readonly FoundStatement[]): string[] {
  const used = new Set(others.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
  const owners = new Set(statements.flatMap(({ owner }) => owner ?? []));
  const names = [...owners].flatMap(({ node }) => node.descendantsOfType('identifier'));
  return names.filter((name) => !used.has(name.text) && isDeclaration(name)).map(({ text }) => text);
}

function isDeclaration(name: Node): boolean {
  const { parent } = name;
  if (!parent || /argument|expression$|operator$/.test(parent.type)) return parent?.type === 'arrow_function';
  if (/parameter|pattern/.test(parent.type)) return true;
  const target = parent.type === 'expression_list' ? parent : name;
  return ['name', 'left', 'pattern'].some((field) => target.parent?.childForFieldName(field)?.id === target.id);
}

/** The most similar statement that its function lost. */
function takePredecessor(now: Entry, removed: Set<Entry>): Entry | null {
  const candidates = [...removed]
    .filter((old) => old.home === now.home && old.statement.edit?.kind === now.statement.edit?.kind)
    .map((old) => ({ old, score: similarity(old.words, now.words) }))
    .filter(({ score }) => score >= MIN_SIMILARITY);
  const [best] = candidates.sort((a, b) => b.score - a.score);
  if (best) removed.delete(best.old);
  return best?.old ?? null;
}

/** The share of their words that both have. A statement that only gained words counts as similar enough. */
function similarity(old: readonly string[], now: readonly string[]): number {
  const shared = now.length - without(now, old).length;
  const share = (2 * shared) / (old.length + now.length);
  return shared === old.length ? Math.max(share, MIN_SIMILARITY) : share;
}
