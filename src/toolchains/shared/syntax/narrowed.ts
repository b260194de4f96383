// Where counting assertions misleads: as many may check less, and one may check all that several did.

import { type Assertion, assertionsIn } from './assertions.ts';
import type { DeclaredTest } from './declared-tests.ts';
import { resolve } from './names.ts';
import { ancestorsOf, type Node } from './source.ts';
import { isConstant } from './syntax.ts';
import { normalizedText } from './tokens.ts';

/** The old assertions whose subject is now held to less: only its type or a part of it, or any error for a certain one. */
export function narrowedAssertions(old: DeclaredTest, now: DeclaredTest): Node[] {
  const operandsOf = ({ operands }: Assertion): string[] => operands.map((node) => ` ${normalizedText(node)} `);
  const before = assertionsIn(old.source, old.node);
  const known = new Set(before.map(({ node }) => normalizedText(node)));
  const fresh = assertionsIn(now.source, now.node).filter(({ node }) => !known.has(normalizedText(node)));
  return before.flatMap((was) => {
    const subject = operandsOf(was)[was.operands.findIndex((node) => !isConstant(node))];
    const heirs = fresh.filter((is) => subject && operandsOf(is).some((operand) => operand.includes(subject)));
    const isNarrower = (is: Assertion): boolean =>
      was.kind === 'equal'
        ? is.kind !== 'equal' || !operandsOf(is).includes(subject ?? '')
        : is.kind === was.kind && is.operands.length < was.operands.length;
    return heirs.length > 0 && heirs.every(isNarrower) ? was.node : [];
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
    const subjects = operands.filter((operand) => !isConstant(operand));
    const isPartial = kind !== 'equal' || !subjects.some(isWhole);
    return isPartial && subjects.length > 0 && subjects.every(isAboutWhole) ? node : [];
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
