// Counting assertions can mislead. The same number may check less, and one may check all that several did.

import { type Assertion, assertionsIn } from './assertions.ts';
import type { DeclaredTest } from './declared-tests.ts';
import { resolve } from './names.ts';
import { ancestorsOf, type Node } from './source.ts';
import { isConstant } from './syntax.ts';
import { normalizedText } from './tokens.ts';

/** The old assertions that now check less: only the type or a part of a value, or any error in place of a certain one. */
export function narrowedAssertions(old: DeclaredTest, now: DeclaredTest): Node[] {
  const operandsOf = ({ operands }: Assertion): string[] => operands.map((node) => ` ${normalizedText(node)} `);
  const before = assertionsIn(old.source, old.node);
  const known = new Set(before.map(({ node }) => normalizedText(node)));
  const fresh = assertionsIn(now.source, now.node).filter(({ node }) => !known.has(normalizedText(node)));
  return before.flatMap((was) => {
    const actual = operandsOf(was)[was.operands.findIndex((node) => !isConstant(node))];
    const successors = fresh.filter((is) => actual && operandsOf(is).some((operand) => operand.includes(actual)));
    const isNarrower = (is: Assertion): boolean =>
      was.kind === 'equal'
        ? is.kind !== 'equal' || !operandsOf(is).includes(actual ?? '')
        : is.kind === was.kind && is.operands.length < was.operands.length;
    return successors.length > 0 && successors.every(isNarrower) ? was.node : [];
  });
}

/** A call of something that is neither a method nor the language's own. */
const OTHER_CALL =
  /(?<!\. )\b(?!(len|sorted|set|list|tuple|type|isinstance|str|sum|min|max|any|all|in|not|and|or) )\w+ \(/;

/** The old assertions about a part or a trait of something that the test now compares whole with a constant. */
export function impliedAssertions(old: DeclaredTest, now: DeclaredTest): Node[] {
  const meaningOf = ({ source }: DeclaredTest, node: Node): string => normalizedText(resolve(source, node));
  const wholes = assertionsIn(now.source, now.node).flatMap(({ kind, operands }) =>
    kind === 'equal' && operands.some(isConstant)
      ? operands.filter((node) => !isConstant(node)).map((node) => meaningOf(now, node))
      : [],
  );
  const isWhole = (node: Node): boolean => wholes.includes(meaningOf(old, node));
  const isAboutWhole = (operand: Node): boolean => {
    const whole = operand.descendantsOfType(['identifier', 'call', 'call_expression']).find(isWhole);
    return whole !== undefined && !OTHER_CALL.test(normalizedText(operand).replace(normalizedText(whole), ''));
  };
  return assertionsIn(old.source, old.node).flatMap(({ node, kind, operands }) => {
    const actuals = operands.filter((operand) => !isConstant(operand));
    const isPartial = kind !== 'equal' || !actuals.some(isWhole);
    return isPartial && actuals.length > 0 && actuals.every(isAboutWhole) ? node : [];
  });
}

/** The bare `return`s of a test's own body. */
export function earlyReturns({ source, node }: DeclaredTest): number {
  const isWithin = (outer: Node): boolean =>
    outer.startIndex >= node.startIndex && source.language.functionTypes.includes(outer.type);
  return node
    .descendantsOfType(['return_statement', 'return_expression'])
    .filter((exit) => exit.namedChildCount === 0 && ancestorsOf(exit).filter(isWithin).length === 1).length;
}
