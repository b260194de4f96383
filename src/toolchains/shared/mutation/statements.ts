// Lists the statements of a file, each with the words by which it is compared with the base.
import type { MutationSupport, Statement } from '../../mutation.ts';
import { inlineTestItems } from '../syntax/declared-tests.ts';
import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import { hasSpareBrackets, isComment, isDocstring, isPlainString, tokensOf } from '../syntax/tokens.ts';
import { isShortcut } from './shortcut.ts';

export interface Token {
  text: string;
  node: Node;
  /** It stands for a block, a function or another statement. */
  isPlaceholder?: boolean;
}

export interface FoundStatement extends Statement {
  source: Source;
  tokens: Token[];
  /** The nearest function around it that has a name, or null at the top level. */
  owner: SourceFunction | null;
  /** The condition or handler that it stands under, and on which side. */
  guard: { statement: FoundStatement; side: string } | null;
}

const BLOCK = /(^|_)block$|_body$/;
const CAST = /^(as|satisfies|non_null)_expression$/;
const QUOTE = /^string_(start|end)$/;
const SEPARATOR = /^[;,]$|^\s*$/;

/** In the order of the file. The functions for which `isUnchanged` holds are left out. */
export function statementsIn(source: Source, isUnchanged: (fn: SourceFunction) => boolean): FoundStatement[] {
  const { mutation } = source.language;
  const functions = new Map(functionsOf(source).map((fn) => [fn.node.id, fn]));
  const forTests = new Set(inlineTestItems(source).map(({ id }) => id));
  const found: FoundStatement[] = [];
  // A long chain of operators is too deep a tree for recursion.
  const pending: [Node, Pick<FoundStatement, 'owner' | 'guard'>][] = [[source.root, { owner: null, guard: null }]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, place] = next;
    const fn = functions.get(node.id);
    if (isIgnored(source, mutation, node) || forTests.has(node.id) || (fn && isUnchanged(fn))) continue;
    const owner = fn && !(fn.isAnonymous && place.owner) ? fn : place.owner;
    const statement = mutation.statementAt(node);
    if (statement && isShortcut(node)) continue;
    const own = statement && { ...statement, ...place, source, tokens: [] };
    if (own) found.push(own);
    const guards = own && own.edit?.kind !== 'skip' && own.edit?.kind !== 'constant';
    for (const [index, child] of [...node.namedChildren.entries()].reverse()) {
      const guard = guards ? { statement: own, side: node.fieldNameForNamedChild(index) ?? '' } : place.guard;
      pending.push([child, { owner, guard }]);
    }
  }
  const starts = new Set(found.map(({ node }) => node.id));
  for (const statement of found) statement.tokens = ownTokens(statement, mutation, starts);
  return found;
}

const isIgnored = ({ language }: Source, mutation: MutationSupport, node: Node): boolean =>
  isComment(node) || isDocstring(node) || (node.isNamed && (language.isInert(node) || mutation.isExempt(node)));

/** What a statement says, without what a formatter or a type annotation may change. */
function ownTokens(statement: FoundStatement, mutation: MutationSupport, starts: ReadonlySet<number>): Token[] {
  const { source } = statement;
  const tokens: Token[] = [];
  const pending = [statement.node];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { type } = node;
    if (isIgnored(source, mutation, node)) continue;
    const parts = mutation.comparedParts?.(node);
    const isNested = starts.has(node.id) || BLOCK.test(type) || source.language.functionTypes.includes(type);
    if (isNested && node.id !== statement.node.id) tokens.push({ text: '…', node, isPlaceholder: true });
    else if (isPlainString(node)) tokens.push({ text: tokensOf(node).join(''), node });
    else if (parts) pending.push(...parts.toReversed());
    else if (QUOTE.test(type)) tokens.push({ text: node.text.replace(/['"]+/, '"'), node });
    else if (CAST.test(type)) pending.push(...node.namedChildren.slice(0, 1));
    else if (hasSpareBrackets(node)) pending.push(...node.namedChildren.toReversed());
    else if (node.childCount > 0) pending.push(...node.children.toReversed());
    else if (!SEPARATOR.test(node.text)) tokens.push({ text: plainNumber(node.text), node });
  }
  return tokens;
}

const plainNumber = (text: string): string => (/^\d/.test(text) ? text.replaceAll('_', '').toLowerCase() : text);
