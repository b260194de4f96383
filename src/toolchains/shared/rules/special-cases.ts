// The inputs for which a function has a ready answer.

import type { SourceFunction } from '../syntax/functions.ts';
import { resolve, writesTo } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  asCall,
  asOperation,
  bare,
  callsIn,
  choicesIn,
  contains,
  field,
  IFS,
  isConstant,
  isEquality,
  namesIn,
  ownNodes,
  parametersOf,
  partsOf,
  RETURNS,
  resultOf,
} from '../syntax/syntax.ts';
import { statementsOf } from '../syntax/tokens.ts';

export interface SpecialCase {
  node: Node;
  /** The literals that the arguments are compared with. */
  inputs: Node[];
  /** Null where being among the inputs is itself the answer. */
  answer: Node | null;
}

const COLLECTION = /^(array|list|tuple|set|array_expression|expression_list|or_pattern|union_pattern)$/;

export function specialCasesOf(source: Source, { node: fn, body }: SourceFunction): SpecialCase[] {
  const parameters = parametersOf(fn);
  const isInput = (node: Node | null | undefined): boolean =>
    !!node && namesIn(resolve(source, node)).some((name) => parameters.includes(name));
  const constant = (node: Node | null): Node | null => {
    const value = node && resolve(source, node);
    return value && isConstant(value) ? value : null;
  };

  /** Each way in which a condition can hold by the arguments being equal to literals. */
  function matches(condition: Node): Node[][] {
    const call = asCall(condition);
    const operation = asOperation(condition);
    const [item, list] =
      call && /^(includes|has|contains)$/.test(call.name)
        ? [call.args[0], receiverOf(condition)]
        : operation?.operator === 'in'
          ? [operation.left, operation.right]
          : [];
    if (list && isInput(item))
      return COLLECTION.test(constant(list)?.type ?? '') ? partsOf(constant(list)).map((member) => [member]) : [];
    const sides =
      operation && isEquality(operation.operator)
        ? [operation.left, operation.right]
        : call && /equal$/i.test(call.name)
          ? call.args
          : [];
    // A literal that has a name, such as MAX_AGE, was put there for a reason.
    if (sides.some((side) => asOperation(resolve(source, side)))) return [];
    if (sides.some(isInput)) return sides.filter(isConstant).map((side) => [side]);
    if (!operation) return [];
    const left = matches(operation.left);
    const right = matches(operation.right);
    if (/^(\|\||or)$/.test(operation.operator)) return [...left, ...right];
    if (!/^(&&|and)$/.test(operation.operator)) return [];
    return left.length > 0 && right.length > 0
      ? left.flatMap((a) => right.map((b) => [...a, ...b])).slice(0, 50)
      : [...left, ...right];
  }

  const branches = choicesIn(body).flatMap(({ node, condition, branch }) => {
    const answer = constant(resultOf(branch));
    return answer ? matches(condition).map((inputs) => ({ node, inputs, answer })) : [];
  });
  const memberships = [resultOf(body)].flatMap((node) =>
    node ? matches(node).map((inputs) => ({ node, inputs, answer: null })) : [],
  );
  const arms = ownNodes(fn, ['switch_case', 'expression_case', 'case_clause', 'match_arm']).flatMap((node) => {
    const owner = node.type === 'expression_case' ? node.parent : node.parent?.parent;
    const label = partsOf(node)[0];
    const last = partsOf(node).at(-1);
    const answer = last && last.id !== label?.id && constant(resultOf(last));
    if (
      !label ||
      !answer ||
      !isConstant(label) ||
      label.text === '_' ||
      !isInput(field(owner, 'value') ?? field(owner, 'subject'))
    )
      return [];
    const inner = /^(match|case)_pattern$/.test(label.type) ? (partsOf(label)[0] ?? label) : label;
    const labels = /^(or_pattern|union_pattern|expression_list)$/.test(inner.type) ? partsOf(inner) : [inner];
    return labels.filter(({ type }) => type !== 'range_pattern').map((input) => ({ node, inputs: [input], answer }));
  });
  const lookups = [
    ...body.descendantsOfType(['subscript_expression', 'subscript', 'index_expression']).map(partsOf),
    ...callsIn(body).flatMap(({ name, node, args }) => (name === 'get' ? [[receiverOf(node), args[0]]] : [])),
  ];
  const isRemainder = (key: Node): boolean => asOperation(resolve(source, key))?.operator === '%';
  const tables = lookups.flatMap(([table, key]) =>
    table && key && isInput(key) && !isRemainder(key) ? resolve(source, table) : [],
  );
  const entries = tables.filter((table, at) => tables.findIndex(({ id }) => id === table.id) === at).flatMap(entriesOf);
  return [...branches, ...memberships, ...arms, ...entries];
}

/** Places where a value that the function has worked out is compared with one literal, and then replaced. */
export function correctionsOf(source: Source, { node: fn, body }: SourceFunction): SpecialCase[] {
  return choicesIn(body).flatMap(({ node, condition, branch }): SpecialCase | [] => {
    const { operator = '', left, right } = asOperation(condition) ?? {};
    if (!isEquality(operator) || left?.type !== 'identifier' || !right || !isConstant(right)) return [];
    const [only, more] = statementsOf(branch);
    const assignment = only && !more ? bare(only) : null;
    const isOverwritten = field(assignment, 'left')?.text === left.text && /assignment/.test(assignment?.type ?? '');
    const isPassedOver = !IFS.includes(node.type) && partsOf(node).at(-1)?.text === left.text;
    const answer = isOverwritten ? field(assignment, 'right') : isPassedOver ? branch : null;
    const isWorkedOut = writesTo(source, left.text).some(
      (write) => contains(fn, write.node) && !contains(node, write.node),
    );
    return answer && isConstant(answer) && isWorkedOut ? { node, inputs: [right], answer } : [];
  });
}

function receiverOf(call: Node): Node | null {
  const target = field(call, 'function');
  return field(target, 'object') ?? field(target, 'value') ?? field(target, 'operand');
}

function entriesOf(table: Node): SpecialCase[] {
  const call = asCall(table);
  const literal = call && /^(Map|freeze|dict|from)$/.test(call.name) ? call.args[0] : (field(table, 'body') ?? table);
  return partsOf(literal).flatMap((node) => {
    const isEntry =
      /^(pair|keyed_element)$/.test(node.type) || (!!call && /^(array|tuple(_expression)?)$/.test(node.type));
    const [input, answer] = partsOf(node).map(bare);
    return isEntry && input && answer && isConstant(input) && isConstant(answer)
      ? { node, inputs: [input], answer }
      : [];
  });
}

/** Whether the function also works an answer out, for inputs that are none of its special cases. */
export function computes(source: Source, { node: fn, body }: SourceFunction): boolean {
  const results = [resultOf(body), ...ownNodes(fn, RETURNS).map((exit) => partsOf(exit)[0])];
  const works = (node: Node): boolean => {
    const value = resolve(source, node);
    const operation = asOperation(value);
    if (operation)
      return /^(\?\?|\|\||or|in|===?)$/.test(operation.operator)
        ? works(operation.left) || works(operation.right)
        : !isConstant(value);
    const call = asCall(value);
    if (call?.name === 'get') return call.args.slice(1).some(works);
    if (call) return !/^(includes|has|contains|New|Errorf|Err)$/.test(call.name) && !isConstant(value);
    if (
      /^(ternary|conditional|match|if)_expression$|^(match_(block|arm)|block|else_clause|expression_list)$/.test(
        value.type,
      )
    )
      return partsOf(value).some(works);
    return (
      /^(template_string|string|macro_invocation|unary_expression)$/.test(value.type) &&
      !isConstant(value) &&
      !/^(panic|unreachable)!/.test(value.text)
    );
  };
  return results.some((result) => result && works(result));
}
