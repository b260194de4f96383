import type { Node } from '../syntax/source.ts';
import { around, field, IFS } from '../syntax/syntax.ts';
import { statementsOf } from '../syntax/tokens.ts';

const LOOPS = ['for_statement', 'for_in_statement', 'enhanced_for_statement', 'for_expression'];
const SETS_FLAG = /^\w+\s*=\s*(true|false);?$/i;

/** Whether this is the `break` of a loop that only looks for something, and sets a flag. It saves time and nothing else. */
export function isShortcut(node: Node): boolean {
  if (node.type !== 'break_statement' && node.firstNamedChild?.type !== 'break_expression') return false;
  const [test, loop] = [around(node, IFS), around(node, LOOPS)];
  const [branch, body] = [field(test, 'consequence'), field(loop, 'body')];
  if (!branch || !body || field(test, 'alternative') || field(loop, 'alternative')) return false;
  const [flag, last] = statementsOf(branch);
  return (
    statementsOf(body).every(({ text }) => text === test?.text) &&
    SETS_FLAG.test(flag?.text ?? '') &&
    last?.id === node.id
  );
}
