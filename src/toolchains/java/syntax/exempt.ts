// The Java code that needs no test.
import { isLogging } from '../../shared/mutation/logging.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { around, field, partsOf } from '../../shared/syntax/syntax.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';
import { hasModifier, nameOf, simpleName } from './nodes.ts';

const QUIET_CALL =
  /^System\.(out|err)\.print|\.(printStackTrace|ensureCapacity|trimToSize)$|^Thread\.currentThread\(\)\.interrupt$/;
/** The only argument of these constructors guesses a size, unless it is something to copy. */
const SIZED = /^(String(Builder|Buffer)|ArrayList|ArrayDeque|\w*Hash(Map|Set)|ByteArrayOutputStream)$/;

export function isExempt(node: Node): boolean {
  switch (node.type) {
    case 'method_declaration':
      return /^(toString|hashCode)$/.test(nameOf(node)) && partsOf(field(node, 'parameters')).length === 0;
    case 'constructor_declaration':
      return preventsInstances(node);
    case 'variable_declarator':
      return nameOf(node) === 'serialVersionUID' || /\bget\w*Log(ger)?\(/.test(field(node, 'value')?.text ?? '');
    case 'argument_list':
      return SIZED.test(simpleName(field(node.parent, 'type')?.text ?? '')) && /^\(.*\d\)$/.test(node.text);
    case 'method_invocation':
      return isLogged(node);
    case 'expression_statement':
      return partsOf(node).every(isExempt);
    case 'throw_statement':
      return passesErrorOn(node) || /^throw new (AssertionError|InternalError)\b/.test(node.text);
    case 'catch_clause':
      return onlyPassesOn(node);
    case 'if_statement':
      return onlyLogs(node);
    case 'assert_statement':
    case 'annotation_type_declaration':
    case 'module_declaration':
      return true;
    default:
      return false;
  }
}

function isLogged(call: Node): boolean {
  const callee = [field(call, 'object')?.text.replace(/\s+/g, ''), nameOf(call)].filter(Boolean).join('.');
  return QUIET_CALL.test(callee) || isLogging(callee) || /^log(ger)?\.at[A-Z]\w+\(\)/i.test(callee);
}

/** The private constructor of a class of static methods. */
function preventsInstances(node: Node): boolean {
  const statements = partsOf(field(node, 'body'));
  const takesNothing = partsOf(field(node, 'parameters')).length === 0;
  return hasModifier(node, 'private') && takesNothing && statements.every(({ type }) => type === 'throw_statement');
}

export const caughtName = (handler: Node | null): string =>
  nameOf(partsOf(handler).find(({ type }) => type === 'catch_formal_parameter'));

/** It throws the error that was caught, or one that is made from it. */
function passesErrorOn(statement: Node): boolean {
  if (statement.type !== 'throw_statement') return false;
  const caught = caughtName(around(statement, ['catch_clause']));
  return statement.descendantsOfType('identifier').some(({ text }) => text === caught);
}

function onlyPassesOn(handler: Node): boolean {
  const statements = partsOf(field(handler, 'body'));
  return statements.some(({ type }) => type === 'throw_statement') && statements.every(isExempt);
}

function onlyLogs(choice: Node): boolean {
  const branches = [field(choice, 'consequence'), field(choice, 'alternative')];
  const statements = branches.flatMap((branch) => (branch ? statementsOf(branch) : []));
  return statements.length > 0 && statements.every((one) => isExempt(one) && !passesErrorOn(one));
}
