// Finds the branches that give a constant for one value: in an `if`, a conditional expression, a case or a lookup.
import { isSpelledOut } from './constants.ts';
import type { SourceFunction } from './functions.ts';
import { resolve } from './names.ts';
import { ancestorsOf, type Node, type Source } from './source.ts';
import { asOperation, bare, choicesIn, field, partsOf } from './syntax.ts';
import { statementsOf } from './tokens.ts';

/** `subject` is compared with the constant `sample`. */
interface Comparison {
  subject: Node;
  sample: Node;
}

export interface SpecialCase {
  node: Node;
  /** All of these must hold. */
  comparisons: Comparison[];
  /** The constant that it returns, throws or assigns. */
  answer: Node;
  /** Other samples lead to the same branch. */
  isShared: boolean;
}

const CASES = [
  'switch_case',
  'expression_case',
  'match_arm',
  'case_clause',
  'switch_rule',
  'switch_block_statement_group',
];
const CALLS = ['call_expression', 'call', 'method_invocation'];
const INDEXING = ['subscript_expression', 'subscript', 'index_expression'];
const EXIT = /^(return|throw|raise|yield)_(statement|expression)$/;

export function specialCasesOf(source: Source, { node: fn, body }: SourceFunction): SpecialCase[] {
  const branches = [...branchesOfChoices(body, fn), ...branchesOfCases(body, fn), ...entriesOfLookups(source, body)];
  const isOwn = (node: Node): boolean =>
    ancestorsOf(node).find(({ type }) => source.language.functionTypes.includes(type))?.id === fn.id;
  return branches.flatMap(({ node, alternatives, result, isShared = alternatives.length > 1 }) => {
    const answer = result && answerOf(result);
    if (!answer || !isSpelledOut(answer, fn)) return [];
    return alternatives
      .map((all) => all.filter(({ subject, sample }) => isOwn(subject) && isSpelledOut(sample, fn)))
      .flatMap((comparisons) => (comparisons.length > 0 ? { node, comparisons, answer, isShared } : []));
  });
}

interface Branch {
  node: Node;
  /** The branch is taken if all the comparisons of one alternative hold. */
  alternatives: Comparison[][];
  result: Node | null | undefined;
  isShared?: boolean;
}

/** The value that a branch returns, throws or ends with, or that its only statement assigns. */
function answerOf(result: Node): Node | undefined {
  const block = result.type === 'else_clause' ? (partsOf(result).at(-1) ?? result) : result;
  const statements = statementsOf(block).filter(({ type }) => type !== 'break_statement');
  const statement = statements.at(-1);
  const last = statement && bare(statement);
  if (!last) return undefined;
  if (EXIT.test(last.type)) return partsOf(last)[0];
  if (/assignment/.test(last.type)) return statements.length === 1 ? (field(last, 'right') ?? undefined) : undefined;
  const isStatement = /statement|declaration/.test(statement.type) && statement.parent?.type !== 'switch_rule';
  return isStatement ? undefined : last;
}

function branchesOfChoices(body: Node, fn: Node): Branch[] {
  return choicesIn(body).map(({ node, condition, branch }) => {
    const { left, operator = '', right } = asOperation(condition) ?? {};
    if (!left || !right || !/^!==?$/.test(operator))
      return { node, alternatives: alternativesOf(condition, fn), result: branch };
    const otherwise = node.type === 'conditional_expression' ? partsOf(node)[2] : field(node, 'alternative');
    return { node, alternatives: [comparisonOf([left, right], fn)], result: otherwise };
  });
}

function alternativesOf(condition: Node, fn: Node): Comparison[][] {
  const call = asMethodCall(condition);
  if (call) {
    if (/^(deep|is)?equal(s|sIgnoreCase|Fold)?$/i.test(call.name))
      return [comparisonOf([call.receiver ?? [], call.args].flat().slice(-2), fn)];
    const isMembership = /^(includes|contains)$/.test(call.name) && call.receiver && call.args[0];
    return isMembership ? membersOf(call.args[0], call.receiver) : [[]];
  }
  const operation = asOperation(condition);
  if (!operation) return [[]];
  const { left, operator, right } = operation;
  if (/^===?$/.test(operator)) return [comparisonOf([left, right], fn)];
  if (operator === 'in') return membersOf(left, right);
  if (!/^(&&|and|\|\||or)$/.test(operator)) return [[]];
  const first = alternativesOf(left, fn);
  const second = alternativesOf(right, fn);
  if (/^(\|\||or)$/.test(operator)) return [...first, ...second];
  // The product of many alternatives would grow without bound, and such a branch is not written for one input.
  if (first.length > 1 && second.length > 1) return [[]];
  return first.flatMap((one) => second.map((other) => [...one, ...other]));
}

function comparisonOf(sides: Node[], fn: Node): Comparison[] {
  const sample = sides.find((side) => isSpelledOut(side, fn));
  const subject = sides.find((side) => !isSpelledOut(side, fn));
  return sample && subject ? [{ subject, sample }] : [];
}

const membersOf = (subject: Node | undefined, list: Node | null): Comparison[][] =>
  subject && /^(array(_expression)?|list|tuple|set)$/.test(list?.type ?? '')
    ? partsOf(list).map((sample) => [{ subject, sample }])
    : [[]];

function branchesOfCases(body: Node, fn: Node): Branch[] {
  return body.descendantsOfType(CASES).map((node) => {
    const owner = ancestorsOf(node).find(({ type }) => /(switch|match)_(statement|expression)$/.test(type));
    const switched = field(owner, 'value') ?? field(owner, 'subject') ?? field(owner, 'condition');
    const parts = partsOf(node).filter(({ type }) => type !== 'break_statement');
    const isLabel = (part: Node, at: number): boolean => at === 0 || /^(switch_label|case_pattern)$/.test(part.type);
    // Go's `switch {` and JavaScript's `switch (true)` have a condition in each case.
    const subject = switched && bare(switched).type !== 'true' ? bare(switched) : null;
    const alternatives = parts
      .filter(isLabel)
      .flatMap(labelsIn)
      .flatMap((sample) => (subject ? [[{ subject, sample }]] : alternativesOf(sample, fn)));
    const before = node.previousNamedSibling;
    const isFallenInto = before?.type === node.type && partsOf(before).length === 1;
    const result = parts.findLast((part, at) => !isLabel(part, at));
    return { node, alternatives, result, isShared: alternatives.length > 1 || isFallenInto };
  });
}

function labelsIn(node: Node): Node[] {
  if (node.type === 'range_pattern') return [];
  const holdsLabels = /^(switch_label|expression_list|(match|case|or|union)_pattern)$/.test(node.type);
  return holdsLabels ? partsOf(node).flatMap(labelsIn) : [node];
}

function entriesOfLookups(source: Source, body: Node): Branch[] {
  return body.descendantsOfType([...INDEXING, ...CALLS]).flatMap((node) => {
    const call = asMethodCall(node);
    if (call && !/^get(OrDefault)?$/.test(call.name)) return [];
    const [table, subject] = call ? [call.receiver, call.args[0]] : partsOf(node);
    if (!table || !subject) return [];
    return entriesOf(resolve(source, table)).flatMap(([sample, result]) =>
      sample && result ? { node: sample, alternatives: [[{ subject, sample }]], result } : [],
    );
  });
}

/** The keys and values of a map: a literal, `new Map([[key, value]])`, `HashMap::from([(key, value)])` or `Map.of(key, value)`. */
function entriesOf(table: Node): Node[][] {
  const pairsIn = (list: Node | null | undefined): Node[][] => partsOf(list).map((entry) => partsOf(entry).map(bare));
  if (/^(object|dictionary)$/.test(table.type)) return pairsIn(table);
  if (field(table, 'type')?.type === 'map_type') return pairsIn(field(table, 'body'));
  const args = partsOf(field(table, 'arguments'));
  if (!/^(new )?\w*Map(\.of|::from)?\b/.test(table.text.slice(0, 40))) return [];
  return args.length === 1 ? pairsIn(args[0]) : args.flatMap((_, at) => (at % 2 ? [] : [args.slice(at, at + 2)]));
}

function asMethodCall(node: Node): { receiver: Node | null; name: string; args: Node[] } | null {
  if (!CALLS.includes(node.type)) return null;
  // Java's grammar has no node for the callee. Its receiver and name belong to the call itself.
  const callee = field(node, 'function') ?? node;
  const receiver = field(callee, 'object') ?? field(callee, 'operand') ?? field(callee, 'value');
  const name = field(node, 'name') ?? callee.lastNamedChild ?? callee;
  return { receiver: receiver && bare(receiver), name: name.text, args: partsOf(field(node, 'arguments')) };
}
