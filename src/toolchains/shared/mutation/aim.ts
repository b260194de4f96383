// Aims an edit at the part of a statement that changed.

import type { Edit, MutationSupport } from '../../mutation.ts';
import { type Difference, differencesOf } from '../lists.ts';
import { ancestorsOf, lineOf, type Node } from '../syntax/source.ts';
import { around, asCall, bare, contains, FUNCTIONS, isConstant, partsOf, resultOf } from '../syntax/syntax.ts';
import { commentsIn } from '../syntax/tokens.ts';
import type { ChangedStatement } from './changed-statements.ts';
import { dropsOperand } from './dropped-operand.ts';
import type { FoundStatement, Token } from './statements.ts';

/** The edits for one changed line, the most telling first. The others are for when it does not compile. */
export interface Aim {
  line: number;
  edits: Edit[];
}

const MAX_AIMS_PER_STATEMENT = 3;
/** A statement with more edits than this was rewritten. */
const MAX_EDITED_WORDS = 400;
/** Linters and type checkers ask for these swaps, which seldom change what the code does. */
const TIDYING = /^([=!]==?|\|\||\?\?|\??\.|is|not)?$/;
const HANDLERS = ['catch_clause', 'except_clause'];
/** Brackets, and the conversion that a type checker asks for around a value that is used as a yes or a no. */
const WRAPPING = /^([()[\]]|bool|Boolean)$/;
/** A release edits the project's version, and no test repeats it. */
const VERSION = /^"v?\d+\.\d+\.\d+([-+][\w.-]+)?"$/;
const MAKES_ERROR = /^(errors\.New|fmt\.Errorf|[\w.]*(Error|Exception))$/;

export function aimsAt(change: ChangedStatement, mutation: MutationSupport): Aim[] {
  const { statement, old, words, lostWords } = change;
  const usual = statement.edit ? [...asIfItFailed(statement), statement.edit] : [];
  const whole = usual.length > 0 ? [{ line: lineOf(statement.node), edits: usual }] : [];
  const differences = old && !statement.isIndivisible ? differencesOf(words.old, words.now, MAX_EDITED_WORDS) : null;
  if (!old || !differences) return whole;
  const [was, node] = [old.edit?.node, statement.edit?.node];
  if (was && node && statement.edit?.kind !== 'skip' && dropsOperand(change, differences))
    return [{ line: lineOf(statement.node), edits: [{ kind: 'undo', node, text: onOneLine(was, old) }, ...usual] }];

  const aims: Aim[] = [];
  for (const difference of differences) {
    const changed = statement.tokens.slice(...difference.now).filter(({ isPlaceholder }) => !isPlaceholder);
    const [first] = changed;
    if (!statement.edit && changed.every((token) => VERSION.test(token.text) || isErrorMessage(token))) continue;
    if (!first || aims.some(({ line }) => line === lineOf(first.node))) continue;
    const values = valuesAround(changed, statement, mutation);
    // What a deleted statement did may now be done here, and that is a refactoring.
    const isFoldedIn = changed.some(
      (token) => isName(token) && lostWords.has(token.text) && !words.old.includes(token.text),
    );
    const undo = !isFoldedIn && values.map((node) => undoOf(node, statement, old, differences)).find(Boolean);
    const finer = values.slice(0, 1).map((node) => editOfValue(node, statement));
    const edits = [...(undo ? [undo] : []), ...finer, ...usual];
    if (edits.length > 0 && !aims.some((aim) => aim.edits[0]?.node.id === edits[0]?.node.id))
      aims.push({ line: lineOf(first.node), edits });
  }
  // Data is often edited in many rows at once, and each mutant of it needs a process of its own.
  return aims.length > 0 ? aims.slice(0, statement.edit ? MAX_AIMS_PER_STATEMENT : 1) : whole;
}

function isErrorMessage({ text, node }: Token): boolean {
  return text.startsWith('"') && MAKES_ERROR.test(asCall(node.parent?.parent)?.callee ?? '');
}

/** Where a handler returns a constant, a test must tell the real result from that. Otherwise the code may always fail. */
function asIfItFailed({ node, edit }: FoundStatement): Edit[] {
  if (edit?.kind !== 'constant' || node.type !== 'return_statement' || isConstant(edit.node)) return [];
  const attempt = around(node, ['try_statement', ...HANDLERS, ...FUNCTIONS]);
  const handlers =
    attempt?.type === 'try_statement' ? partsOf(attempt).filter(({ type }) => HANDLERS.includes(type)) : [];
  const results = handlers.flatMap((handler) => resultOf(partsOf(handler).at(-1) ?? handler) ?? []);
  const fallback = results.find((result) => isConstant(result) && !result.text.includes('\n'));
  return fallback ? [{ kind: 'undo', node: edit.node, text: fallback.text }] : [];
}

/** The expressions of the statement that hold all these tokens, innermost first. */
function valuesAround(tokens: readonly Token[], statement: FoundStatement, mutation: MutationSupport): Node[] {
  const first = tokens[0]?.node;
  const last = tokens.at(-1)?.node;
  if (!first || !last) return [];
  return [first, ...ancestorsOf(first)].filter(
    (node) => node.isNamed && contains(node, last) && contains(statement.node, node) && mutation.isValue(node),
  );
}

/** A constant in a condition often leaves its answer as it was, so there the whole answer is turned round. */
function editOfValue(node: Node, { edit }: FoundStatement): Edit {
  if (edit?.kind === 'skip' && bare(edit.node).id === bare(node).id) return edit;
  return edit && edit.kind !== 'skip' && edit.kind !== 'constant' ? edit : { kind: 'constant', node };
}

/**
 * Undoing is the sharpest edit, but a refactoring would survive it. So it is used only where the change surely means to
 * do something else: it added to the expression, or swapped a literal or an operator.
 */
function undoOf(node: Node, now: FoundStatement, old: FoundStatement, all: readonly Difference[]): Edit | null {
  const start = now.tokens.findIndex((token) => contains(node, token.node));
  const end = now.tokens.findLastIndex((token) => contains(node, token.node)) + 1;
  const inside = all.filter((one) => one.now[0] >= start && one.now[1] <= end);
  const isCutThrough = all.some((one) => !inside.includes(one) && one.now[0] < end && one.now[1] > start);
  if (isCutThrough || !inside.every((one) => meansToDiffer(old.tokens.slice(...one.old), now.tokens.slice(...one.now))))
    return null;

  const lengthChange = (some: readonly Difference[]): number =>
    some.reduce((sum, one) => sum + (one.now[1] - one.now[0]) - (one.old[1] - one.old[0]), 0);
  const oldStart = start - lengthChange(all.filter((one) => !inside.includes(one) && one.now[1] <= start));
  const oldTokens = old.tokens.slice(oldStart, oldStart + end - start - lengthChange(inside));
  // A name that has been renamed no longer exists, so any test that came here would fail.
  const isGone = (token: Token): boolean => isName(token) && !now.tokens.some(({ text }) => text === token.text);
  if (oldTokens.some((token) => token.isPlaceholder || isGone(token))) return null;
  const edited = inside.flatMap((one) => [...old.tokens.slice(...one.old), ...now.tokens.slice(...one.now)]);
  if (edited.every(({ text }) => WRAPPING.test(text))) return null;
  const was = nodeOf(oldTokens, old);
  const isExpression = was && old.source.language.mutation.isValue(was);
  return isExpression ? { kind: 'undo', node, text: onOneLine(was, old) } : null;
}

const isName = ({ node }: Token): boolean => node.type.endsWith('identifier');

function meansToDiffer(old: readonly Token[], now: readonly Token[]): boolean {
  const isTidying = [old, now].every((tokens) => tokens.every(({ text }) => TIDYING.test(text)));
  return now.length > 0 && !isTidying && (old.length === 0 || ![...old, ...now].some(isName));
}

/** The node that has exactly these tokens of the statement. */
function nodeOf(tokens: readonly Token[], statement: FoundStatement): Node | null {
  const first = tokens[0]?.node;
  const last = tokens.at(-1)?.node;
  const node = first && last && [first, ...ancestorsOf(first)].find((one) => one.isNamed && contains(one, last));
  return node && statement.tokens.filter((token) => contains(node, token.node)).length === tokens.length ? node : null;
}

/** Comments go, and so do the line breaks between tokens. A line break within a string stays. */
function onOneLine(node: Node, { source, tokens }: FoundStatement): string {
  const strings = tokens.map((token) => token.node).filter((one) => contains(node, one) && one.text.includes('\n'));
  const comments = commentsIn(node);
  let text = '';
  let done = node.startIndex;
  for (const part of [...strings, ...comments].sort((a, b) => a.startIndex - b.startIndex)) {
    text += source.text.slice(done, part.startIndex).replace(/\s*\\?\r?\n\s*/g, ' ');
    if (strings.includes(part)) text += part.text;
    done = part.endIndex;
  }
  return text + source.text.slice(done, node.endIndex).replace(/\s*\\?\r?\n\s*/g, ' ');
}
