import { type Assertion, assertionsIn } from '../syntax/assertions.ts';
import { importsOf, resolve } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  asCall,
  asOperation,
  CALLS,
  callsIn,
  contains,
  FUNCTIONS,
  field,
  has,
  isConstant,
  namesIn,
  partsOf,
  pathOf,
} from '../syntax/syntax.ts';
import { testsOf, type WrittenTest } from '../syntax/tests.ts';
import { normalizedText, statementsOf } from '../syntax/tokens.ts';
import { hasOtherChecks, isMeantNotToThrow } from './no-assertion.ts';
import type { Rule, RuleContext } from './rule.ts';

const ABOUT_SAMENESS =
  /determin|stable|same|idempot|cache|memo|singleton|reflex|repeat|reproduc|consisten|pure|eq|twice|again|ident|seed|hash|compar|reuse|intern|once|mutat/i;
const ABOUT_IDENTITY = /cache|memo|singleton|reuse|shared|once|one.time|instance|same.(object|promise|reference)/i;
const ONLY_EXISTS =
  /\btypeof\b|\bcallable\(|\bisinstance\(|IsInstance\(|IsNotNone\(|is not None|toBeDefined\(|toBeInstanceOf\(/;
const CHANGEABLE = ['array', 'object', 'list', 'dictionary', 'set', 'composite_literal', 'macro_invocation', 'regex'];

/** Whether an assertion says more than that something is there. */
export const isTelling = ({ node }: Assertion): boolean => !ONLY_EXISTS.test(node.text);

/** An assertion that cannot fail, or a test that holds nothing else. */
export const tautology: Rule = {
  id: 'tautology',
  remedy: 'Compare what the code gives with a value that was worked out without it.',
  find: (source, ruleContext) =>
    testsOf(source).flatMap((test) => {
      const assertions = assertionsIn(source, test.body);
      const rigged = assertions.filter(isRigged);
      if (rigged.length > 0)
        return rigged.map(({ node }) => ({ node, what: 'has an assertion that is true whatever the code does' }));
      const isEmpty = (assertion: Assertion): boolean =>
        isFixed(source, ruleContext, assertion) || isCircular(source, test, assertion);
      const first = assertions.find(isEmpty);
      if (!first || !assertions.filter(isTelling).every(isEmpty) || hasOtherChecks(source, test)) return [];
      if (!isFixed(source, ruleContext, first)) return [{ node: first.node, what: 'compares a value with itself' }];
      return isMeantNotToThrow(test)
        ? []
        : [{ node: first.node, what: 'asserts nothing that depends on what the code does' }];
    }),
};

function isRigged({ kind, operands, node }: Assertion): boolean {
  const [first] = operands;
  // The grammar takes `assertTrue(x == 1 for x in xs)` for a call whose arguments are the generator.
  if (asCall(node)?.name === 'assertTrue' && field(node, 'arguments')?.type === 'generator_expression') return true;
  if (kind === 'equal') return operands.some((operand) => /^((unittest\.)?mock\.)ANY$|^ANY$/.test(pathOf(operand)));
  if (kind !== 'true' || !first) return false;
  // `assert (x, "why")` tests the tuple, and `assertTrue(f(x), 3)` takes 3 for its message.
  const message = asCall(node)?.name === 'assertTrue' ? asCall(node)?.args[1] : undefined;
  if (/^(integer|float)$/.test(message?.type ?? '') && CALLS.includes(first.type)) return true;
  return FUNCTIONS.includes(first.type) || isCollection(first) || isAlwaysTrue(first);
}

/** It is true whatever it holds, so the comparisons in it decide nothing. */
function isCollection(node: Node): boolean {
  if (node.type === 'list_comprehension')
    return !has(node, ['if_clause']) && field(node, 'body')?.type === 'comparison_operator';
  const isArray = node.type === 'call_expression' && /\.(map|filter)$/.test(asCall(node)?.callee ?? '');
  return isArray || node.type === 'generator_expression' || (node.type === 'tuple' && partsOf(node).length > 0);
}

function isAlwaysTrue(node: Node): boolean {
  const { left, operator, right } = asOperation(node) ?? {};
  if (!left || !right) return false;
  if (operator === '>=') return right.text === '0' && /^len\(.*\)$|\.(length|len\(\))$/s.test(left.text);
  if (operator !== '||' && operator !== 'or') return false;
  const isOpposite = right.text.replace(/^(!|not )/, '') === left.text || right.text.replace('!=', '==') === left.text;
  return (
    [left, right].some((side) => /^(true|1)$/i.test(side.text) || isAlwaysTrue(side)) ||
    (isOpposite && left.text !== right.text)
  );
}

function isFixed(source: Source, { changedNames }: RuleContext, { kind, operands }: Assertion): boolean {
  const isLiteral = (operand: Node): boolean => {
    const value = resolve(source, operand);
    // That an imported function exists is no test of it.
    if (kind === 'true' && changedNames.has(value.text) && importsOf(source).has(value.text)) return true;
    // A list or an object that has a name may have been filled since.
    return isConstant(value) && !has(value, CALLS) && (value.id === operand.id || !has(value, CHANGEABLE));
  };
  return (
    kind !== 'other' && operands.every(isLiteral) && !(kind === 'true' && /^(false|0)$/i.test(operands[0]?.text ?? ''))
  );
}

function isCircular(source: Source, test: WrittenTest, { kind, operands, node }: Assertion): boolean {
  const [left, right] = operands.map((operand) => resolve(source, operand));
  if (kind !== 'equal' || !left || !right || normalizedText(left) !== normalizedText(right)) return false;
  if (left.id === right.id) return !ABOUT_SAMENESS.test(test.name);
  const call = asCall(left);
  // Two objects made alike test their equality, and two looks with an action between them test that it changed nothing.
  if (call && /^[A-Z]/.test(call.name) && source.language.id !== 'go') return false;
  const start = Math.min(left.endIndex, right.endIndex);
  const between = (other: Node): boolean => other.startIndex >= start && other.endIndex <= node.startIndex;
  const acts = [...callsIn(test.body).map((other) => other.node), ...statementsOf(test.body)].filter(between);
  if (acts.some((act) => ![left, right].some((side) => contains(side, act) || contains(act, side)))) return false;
  if (!call) return !ABOUT_SAMENESS.test(test.name);
  if (ABOUT_IDENTITY.test(test.name)) return false;
  const isPinned = testsOf(source).some((other) => other !== test && namesIn(other.body).includes(call.name));
  return !(
    ABOUT_SAMENESS.test(test.name) &&
    (isPinned || call.name !== call.callee || /^(hash|id|repr)$/.test(call.name))
  );
}
