// What mutation must know of Go's functions and statements.
import type { Node } from '../../shared/syntax/source.ts';
import { around, FUNCTIONS, field, partsOf } from '../../shared/syntax/syntax.ts';

const ZERO = /^(nil|false|0|0\.0|""|&?[\w.[\]*]+\{\}|(make|new)\(.*\)|-1)$/s;

/** A value that holds nothing yet. */
export const isZero = (value: Node): boolean => ZERO.test(value.text);

/** The type of each result of a function. */
export function resultTypesOf(fn: Node | null): Node[] {
  const result = field(fn, 'result');
  if (result?.type !== 'parameter_list') return result ? [result] : [];
  return partsOf(result).flatMap((declaration) => {
    const type = field(declaration, 'type');
    return type ? new Array<Node>(Math.max(declaration.childrenForFieldName('name').length, 1)).fill(type) : [];
  });
}

/** Whether the last result of the function around a node is an error. */
export const returnsError = (node: Node): boolean =>
  /(^e|E)rror$/.test(resultTypesOf(around(node, FUNCTIONS)).at(-1)?.text ?? '');

/** False for a statement in the header of an `if`, a `for`, a `switch` or a case of a `select`. */
export const standsAlone = (statement: Node): boolean =>
  /^(statement_list|labeled_statement)$/.test(statement.parent?.type ?? '');

/** Whether nothing follows a statement within the function, loop or case whose type matches `owner`. */
export function isLastIn(statement: Node, owner: RegExp): boolean {
  const { parent } = statement;
  if (!parent || (parent.type === 'statement_list' && partsOf(parent).at(-1)?.id !== statement.id)) return false;
  if (owner.test(parent.type)) return true;
  return (
    /^(statement_list|block|(if|labeled|select|\w+_switch)_statement|\w+_case)$/.test(parent.type) &&
    isLastIn(parent, owner)
  );
}
