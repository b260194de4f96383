// The Rust code that needs no test.
import { ancestorsOf, type Node } from '../../shared/syntax/source.ts';
import { field, partsOf } from '../../shared/syntax/syntax.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';
import { calledName } from './values.ts';

const QUIET_MACRO =
  /^(trace|debug|info|warn|error|log|event|\w*span|dbg|e?print(ln)?|debug_assert\w*|unreachable|compile_error)$/;
/** These change when memory is taken or freed, and no result. */
const HOUSEKEEPING = /^(drop|forget|reserve(_exact)?|shrink_to_fit|unreachable_unchecked)$/;
/** What these are handed only describes an error on its way up, or guesses a size. */
const QUIET_ARGUMENTS = /^(map_err|inspect_err|(with_)?context|wrap_err(_with)?|expect|with_capacity)$/;

export function isExempt(node: Node): boolean {
  const [inner] = partsOf(node);
  switch (node.type) {
    case 'impl_item':
      return /\bDebug$/.test(field(node, 'trait')?.text ?? '');
    case 'macro_invocation':
      return QUIET_MACRO.test(calledName(node));
    case 'arguments':
      return node.parent !== null && QUIET_ARGUMENTS.test(calledName(node.parent));
    case 'call_expression':
      return HOUSEKEEPING.test(calledName(node)) || node.text === 'Ok(())' || passesErrorOn(node);
    case 'identifier':
      return node.text === 'None' && isUnder(node, (pattern) => pattern === 'None');
    case 'return_expression':
      // An early `return Ok(())` skips the rest of its function.
      return inner !== undefined && inner.text !== 'Ok(())' && isExempt(inner);
    case 'expression_statement':
      return inner !== undefined && isExempt(inner);
    case 'if_expression':
      return onlyLogs(node);
    default:
      return false;
  }
}

/** Whether the pattern of a match arm or an `if let` around the node fits. */
function isUnder(node: Node, fits: (pattern: string) => boolean): boolean {
  return ancestorsOf(node).some((outer) => {
    const holder = outer.type === 'match_arm' ? outer : field(outer, 'condition');
    return fits(field(holder, 'pattern')?.text ?? '');
  });
}

/** `Err(error)`, also with another error around it, for an error that was just matched. */
function passesErrorOn(call: Node): boolean {
  if (calledName(call) !== 'Err') return false;
  const names = call.descendantsOfType('identifier').map(({ text }) => `Err(${text})`);
  return isUnder(call, (pattern) => names.includes(pattern));
}

function onlyLogs(choice: Node): boolean {
  const branches = [field(choice, 'consequence'), partsOf(field(choice, 'alternative'))[0]];
  const statements = branches.flatMap((branch) => (branch ? statementsOf(branch) : []));
  const logs = (statement: Node): boolean => isExempt(statement) && !/^(return|Ok|Err|None)\b/.test(statement.text);
  // `if let Err(error) = save()` does the saving.
  return statements.length > 0 && statements.every(logs) && field(choice, 'condition')?.type !== 'let_condition';
}
