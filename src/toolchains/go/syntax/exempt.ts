// The Go code that needs no test.
import { isLogging } from '../../shared/mutation/logging.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { asCall, bare, field, partsOf } from '../../shared/syntax/syntax.ts';
import { statementsOf, wordsOf } from '../../shared/syntax/tokens.ts';
import { isLastIn, isZero, returnsError } from './shapes.ts';

export const ERROR_NAME = /^(e|err\d*|\w*Err(or)?|[a-z]err)$/;
/** Only a race, a leak or a benchmark would show that one of these calls is missing. */
const HOUSEKEEPING = /\.(R?Lock|R?Unlock|Close|Sync|Grow|Err)$|^cancel\w*$/;
const ENDS_PROGRAM = /^(panic|os\.Exit|(\w+\.)+(Fatal|Panic)(f|ln)?|(\w+\.)?[cC]heckErr)$/;

export function isExempt(node: Node): boolean {
  switch (node.type) {
    case 'expression_statement':
      return isIdleCall(partsOf(node)[0]) || /^panic\(.*(unreachable|not reached)/i.test(node.text);
    case 'defer_statement':
      return isIdleCall(partsOf(node)[0]) || /\.Stop\(\)$/.test(node.text);
    case 'assignment_statement':
      return field(node, 'left')?.text === '_' && discardsNothing(field(node, 'right'));
    case 'return_statement':
      return onlyReturnsError(node);
    case 'var_spec':
    case 'const_spec':
      return /^(_|version)$/i.test(field(node, 'name')?.text ?? '');
    case 'if_statement':
      return hasNothingToTest(node);
    default:
      return false;
  }
}

function isIdleCall(node: Node | null | undefined): boolean {
  const call = asCall(node && bare(node));
  if (!call) return false;
  // Zerolog ends each entry with `Msg`.
  const isLogEntry = /^(\w+\.)*log(ger)?\..*\.(Msgf?|Send)$/is.test(call.callee);
  return isLogEntry || isLogging(call.callee) || (HOUSEKEEPING.test(call.callee) && call.args.length <= 1);
}

const discardsNothing = (value: Node | null): boolean => !asCall(value && bare(value)) || isIdleCall(value);

/** The variable of an `if err != nil`, or null for any other node. */
export function errorCheckedBy(node: Node | null): string | null {
  const name = /^(\w+)\s*!=\s*nil$/.exec((node?.type === 'if_statement' && field(node, 'condition')?.text) || '')?.[1];
  return name && ERROR_NAME.test(name) ? name : null;
}

/** Whether a statement under `if err != nil` hands the error on, wrapped or not, or ends the program for it. */
export function passesErrorOn(statement: Node): boolean {
  const block = statement.parent?.parent ?? null;
  const check = block?.parent ?? null;
  const error = errorCheckedBy(check);
  if (!error || field(check, 'consequence')?.id !== block?.id) return false;
  if (statement.type !== 'return_statement') return ENDS_PROGRAM.test(asCall(bare(statement))?.callee ?? '');
  // A bare `return` gives the named result.
  const returned = partsOf(partsOf(statement)[0]).at(-1)?.text ?? error;
  return returnsError(statement) && wordsOf(returned).includes(error);
}

/** `return nil, err`, or the `return nil` with which a function ends. */
function onlyReturnsError(statement: Node): boolean {
  if (passesErrorOn(statement)) return true;
  const values = partsOf(partsOf(statement)[0]);
  const last = values.pop()?.text ?? '';
  if (!returnsError(statement) || !values.every(isZero)) return false;
  return last === 'err' || (last === 'nil' && values.length === 0 && isLastIn(statement, /^(func|method)/));
}

/** Whether the branch of an `if err != nil` has nothing in it but logging and passing the error on. */
export const onlyHandsOver = (check: Node): boolean =>
  branchOf(check).some(passesErrorOn) && branchOf(check).every((one) => passesErrorOn(one) || isExempt(one));

export function branchOf(check: Node): Node[] {
  const block = field(check, 'consequence');
  return block ? statementsOf(block) : [];
}

/** An `if` that only logs or passes an error on. One that logs an error and goes on has swallowed it. */
function hasNothingToTest(node: Node): boolean {
  const initializer = field(node, 'initializer');
  if (field(node, 'alternative') || (initializer && !discardsNothing(field(initializer, 'right')))) return false;
  const isIdle = (one: Node): boolean => one.type !== 'return_statement' && isExempt(one);
  if (errorCheckedBy(node)) return onlyHandsOver(node) || (initializer !== null && branchOf(node).every(isIdle));
  return branchOf(node).length > 0 && branchOf(node).every(isIdle);
}
