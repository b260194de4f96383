// The statements of Rust that need a test, and the edit for each.
import type { Edit, Statement } from '../../mutation.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { field, partsOf } from '../../shared/syntax/syntax.ts';
import { isExempt } from './exempt.ts';
import { calledName, expectedType, isCompound, isDiverging, isResult, isValue, lacksElse, UNIT } from './values.ts';

const EMPTY_VALUE =
  /^(None|false|0(\.0)?(_?[iuf]\w+)?|""|vec!\[\]|[\w:<>]+::(new|default)\(\)|[\w:<>]+::with_capacity\(.*\))$/s;
/** These declare names, which a block around them would hide. */
const DECLARING_MACRO = /^(pin|pin_mut|thread_local|lazy_static|cfg_if|bitflags|\w*const_assert\w*|include)$/;

const editing = (kind: Exclude<Edit['kind'], 'undo'>, node: Node): Statement => ({ node, edit: { kind, node } });

const bindsNames = (condition: Node): boolean => /^let_(condition|chain)$/.test(condition.type);

export function statementAt(node: Node): Statement | null {
  const value = field(node, 'value');
  const condition = field(node, 'condition');
  switch (node.type) {
    case 'expression_statement':
      return action(node, partsOf(node)[0] ?? node);
    case 'let_declaration':
      if (field(node, 'pattern')?.text === '_') return editing('skip', node);
      return value && (EMPTY_VALUE.test(value.text) ? { node, edit: null } : valueIn(node, value));
    case 'const_item':
    case 'static_item':
      return value && { node, edit: null };
    case 'if_expression':
      return condition && choice(node, condition);
    case 'match_expression':
      return value && valueIn(value, value);
    case 'match_pattern':
      if (condition) return bindsNames(condition) ? null : editing('negate', condition);
      return { node, edit: null };
    case 'while_expression':
      return condition && editing('stop', condition);
    case 'for_expression':
      return value && editing('stop', value);
    case 'macro_rule': {
      // Its body is only tokens until it is expanded, so the edit can show no more than that a test runs it.
      const body = field(node, 'right');
      const text = `{ if true { panic!() } else {${body?.text.slice(1, -1)}} }`;
      return body && { node, edit: { kind: 'undo', node: body, text }, isIndivisible: true };
    }
    default:
      return isResult(node) ? result(node) : null;
  }
}

function valueIn(node: Node, value: Node): Statement | null {
  if (isCompound(value) || isExempt(value)) return null;
  // A borrowed temporary stays where it is, and the value inside it is replaced.
  const part = [value, field(value, 'value')].find((one) => one && isValue(one));
  const edit: Edit | null = part ? { kind: 'constant', node: part } : null;
  return { node, edit, isIndivisible: calledName(value) === 'Err' };
}

/** A pattern that failed to match has no names to give, so `if let` cannot be turned round. */
function choice(node: Node, condition: Node): Statement | null {
  if (!bindsNames(condition)) return editing('negate', condition);
  const value = field(condition, 'value');
  const isOnlyForErrors = field(condition, 'pattern')?.text.startsWith('Err(');
  if (lacksElse(node) && !(isOnlyForErrors && value?.type === 'identifier'))
    return { node: condition, edit: { kind: 'skip', node } };
  return value && valueIn(condition, value);
}

function result(node: Node): Statement | null {
  if (node.type === 'unit_expression') return null;
  const isAction = expectedType(node) === UNIT || isDiverging(node) || /assignment/.test(node.type);
  return isAction ? action(node, node) : valueIn(node, node);
}

/** `node` is the expression with its semicolon, if it has one. */
function action(node: Node, expression: Node): Statement | null {
  if (isCompound(expression) || DECLARING_MACRO.test(calledName(expression))) return null;
  const isInBlock = /^(block|match_arm|closure_expression)$/.test(node.parent?.type ?? '');
  if (!isInBlock) return null;
  const handed = /^(return|break)_/.test(expression.type) && partsOf(expression).find(({ type }) => type !== 'label');
  if (handed && handed.text !== 'Ok(())') return valueIn(node, handed);
  if (isDiverging(expression) || mustDiverge(node))
    return { ...editing(canFallThrough(node) ? 'skip' : 'constant', node), isIndivisible: true };
  // A variable may have no value yet, or have lost it in a move.
  const right = field(expression, 'right');
  const setsVariable =
    expression.type === 'assignment_expression' &&
    /^(identifier|tuple_expression)$/.test(field(expression, 'left')?.type ?? '');
  if (setsVariable && right) return valueIn(node, right);
  return { ...editing('skip', node), isIndivisible: /^(assert|ensure)/.test(calledName(expression)) };
}

/** A block that owes a value and ends in a statement compiles only if that statement never returns. */
function mustDiverge(node: Node): boolean {
  const block = node.parent;
  if (!block || node.type !== 'expression_statement' || partsOf(block).at(-1)?.id !== node.id) return false;
  return block.parent?.type === 'let_declaration' || (expectedType(block) ?? UNIT) !== UNIT;
}

/** Whether the code compiles if this jump is not taken. A statement before it may have moved a value. */
function canFallThrough(node: Node): boolean {
  const block = node.parent;
  const choice = block?.parent;
  if (choice?.type !== 'if_expression' || !lacksElse(choice)) return false;
  return partsOf(block).every((other) => other.id === node.id || isExempt(other) || !/\(\s*[^\s)&]/.test(other.text));
}
