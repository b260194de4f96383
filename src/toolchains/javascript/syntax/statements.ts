// The statements of JavaScript and TypeScript that need a test, and the edit for each.

import type { Edit, Statement } from '../../mutation.ts';
import { isLogging } from '../../shared/mutation/logging.ts';
import { editing } from '../../shared/mutation/wraps.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { around, asCall, bare, FUNCTIONS, field, has, inBrackets, partsOf } from '../../shared/syntax/syntax.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';

const DEFINITIONS = [...FUNCTIONS, 'class'];
const EMPTY_VALUE = /^(undefined|void 0|null|false|0|""|''|\[\]|\{\}|new (Weak)?(Map|Set)(<.*>)?\(\))$/;
const ENTRY_GUARD =
  /require\.main\b|import\.meta\.(main|vitest|hot)\b|import\.meta\.(url|filename)\b.*process\.argv|process\.argv.*import\.meta\./s;
/** Vue and Svelte compile these away, and accept them only as they are written. */
const MACRO =
  /^(define(Props|Emits|Expose|Options|Slots|Model|PageMeta)|withDefaults|\$(props|bindable|inspect|host)\b.*)$/;
const RUNE = /^\$(state|derived|effect)\b/;
const HOLDS_VALUES =
  /^(arguments|array|binary_expression|template_substitution|jsx_expression|return_statement|expression_statement|spread_element|await_expression|ternary_expression|parenthesized_expression|arrow_function|(as|satisfies)_expression)$/;
const NO_VALUE = /^(spread_element|formal_parameters|statement_block|comment|\w*type\w*)$/;

export function isExempt(node: Node): boolean {
  switch (node.type) {
    case 'expression_statement':
      return isLogged(node) || isWiring(bare(node)) || passesErrorOn(node);
    case 'throw_statement':
      return passesErrorOn(node) || isAbstractBody(node);
    case 'return_statement':
      return isLogged(node) || passesErrorOn(node);
    case 'variable_declarator':
      return isWiring(field(node, 'value'));
    case 'if_statement':
      return ENTRY_GUARD.test(field(node, 'condition')?.text ?? '') || onlyLogs(node);
    case 'catch_clause':
      return onlyPassesOn(field(node, 'body'));
    case 'decorator':
    case 'debugger_statement':
      return true;
    default:
      return false;
  }
}

export function statementAt(node: Node): Statement | null {
  switch (node.type) {
    case 'expression_statement':
      return expressionStatement(node);
    case 'throw_statement':
      return { node, edit: { kind: 'skip', node }, isIndivisible: true };
    case 'return_statement':
      return partsOf(node)[0] ? valueIn(node, partsOf(node)[0], false) : editing('skip', node);
    case 'break_statement':
      // The last `break` of a switch does nothing.
      return /^switch_/.test(node.parent?.type ?? '') ? null : editing('skip', node);
    case 'continue_statement':
      return editing('skip', node);
    case 'variable_declarator':
      return valueIn(node, field(node, 'value'), !around(node, FUNCTIONS) || isEmpty(field(node, 'value')));
    case 'field_definition':
    case 'public_field_definition':
    case 'required_parameter':
    case 'optional_parameter':
    case 'export_statement':
      return valueIn(node, field(node, 'value'), true);
    case 'assignment_pattern':
    case 'object_assignment_pattern':
      return valueIn(node, field(node, 'right'), true);
    case 'if_statement':
      return editing('negate', inBrackets(field(node, 'condition')));
    case 'while_statement':
    case 'for_statement':
      return loop(node);
    case 'do_statement':
      return editing('stop', inBrackets(field(node, 'condition')));
    case 'for_in_statement':
      return editing('stop', field(node, 'right'));
    case 'switch_case':
      return editing('constant', field(node, 'value'));
    case 'catch_clause':
      return { node, edit: { kind: 'rethrow', node }, isIndivisible: true };
    default:
      return isResult(node) ? valueIn(node, node, isEmpty(node) && node.parent?.type !== 'arrow_function') : null;
  }
}

export function isValue(node: Node): boolean {
  const { parent } = node;
  if (!parent || NO_VALUE.test(node.type) || DEFINITIONS.includes(node.type) || isCompiledAway(node)) return false;
  if (parent.type === 'arrow_function') return field(parent, 'body')?.id === node.id;
  if (/^(as|satisfies)_expression$/.test(parent.type)) return parent.firstNamedChild?.id === node.id && isValue(parent);
  // A method that is called in brackets still gets its object.
  if (parent.type === 'parenthesized_expression' && field(parent.parent, 'function')?.id === parent.id) return false;
  if (parent.type === 'member_expression')
    return field(parent, 'object')?.id === node.id && node.type === 'call_expression';
  if (parent.type === 'unary_expression') return parent.firstChild?.type === '!';
  return (
    HOLDS_VALUES.test(parent.type) || ['value', 'right', 'index'].some((name) => field(parent, name)?.id === node.id)
  );
}

export const isUndefined = ({ text }: Node): boolean => /^(undefined|void 0)$/.test(text);

const isEmpty = (value: Node | null): boolean => value !== null && EMPTY_VALUE.test(bare(value).text);

const isCompiledAway = (node: Node): boolean => RUNE.test(asCall(node)?.callee ?? '');

/** A branch of a conditional expression, or the short body of an arrow function. */
function isResult(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'ternary_expression') return field(parent, 'condition')?.id !== node.id;
  if (parent?.type !== 'arrow_function' || node.type === 'statement_block') return false;
  return field(parent, 'body')?.id === node.id && !isLogging(asCall(node)?.callee ?? '') && !isUndefined(node);
}

/** A function or a class is no value to test. The statements in it are. */
function valueIn(node: Node, written: Node | null | undefined, isData: boolean): Statement | null {
  const value = written && isCompiledAway(written) ? asCall(written)?.args[0] : written;
  if (!value || DEFINITIONS.includes(bare(value).type)) return null;
  const choice = bare(value).type === 'ternary_expression' ? field(bare(value), 'condition') : null;
  const edit: Edit = choice ? { kind: 'negate', node: choice } : { kind: 'constant', node: value };
  return { node, edit: isData ? null : edit };
}

function expressionStatement(node: Node): Statement | null {
  const expression = bare(node);
  // The first part of a `for` is no statement to skip.
  if (node.parent?.type === 'for_statement' && field(node.parent, 'body')?.id !== node.id) return null;
  if (isCompiledAway(expression) || asCall(expression)?.callee === 'super') return { node, edit: null };
  if (expression.type !== 'assignment_expression') return { node, edit: { kind: 'skip', node } };
  const value = field(expression, 'right');
  if (!around(node, FUNCTIONS)) return valueIn(node, value, node.parent?.type === 'program');
  const isInitial = isEmpty(value) && field(around(node, FUNCTIONS), 'name')?.text === 'constructor';
  return { node, edit: isInitial ? null : { kind: 'skip', node } };
}

function loop(node: Node): Statement | null {
  const written = field(node, 'condition');
  const condition = written?.type === 'expression_statement' ? partsOf(written)[0] : inBrackets(written);
  if (!condition?.isNamed || /^(true|empty_statement)$/.test(condition.type)) return null;
  return { node: condition, edit: { kind: 'stop', node: condition } };
}

const isLogged = (statement: Node): boolean => {
  const [value] = partsOf(statement);
  return isLogging(asCall(value && bare(value))?.callee ?? '');
};

/** An import or an export of CommonJS, or a declaration that a framework's compiler reads. */
function isWiring(value: Node | null): boolean {
  if (!value) return false;
  if (/^(await )?(require|import)\(\s*['"][^'"]*['"]\s*\)[\w$.]*$/.test(value.text.slice(0, 300))) return true;
  if (MACRO.test(asCall(value)?.callee ?? '')) return true;
  const exported = /^(module\.)?exports\b/.test(field(value, 'left')?.text ?? '') ? field(value, 'right') : null;
  if (!exported || has(exported, ['number', 'true', 'false'])) return false;
  return /^([\w$]+|\{[\w$\s,:.]*\})$/.test(exported.text);
}

/** `throw error`, `next(error)` or `return reject(error)`, for an error that it caught or was handed. */
function passesErrorOn(statement: Node): boolean {
  const [value] = partsOf(statement);
  const call = asCall(value && bare(value));
  const isCallback = call?.args.length === 1 && /^(next|reject|done|cb|callback|fn)$/.test(call.name);
  const error = statement.type === 'throw_statement' ? value : isCallback ? call.args[0] : null;
  if (error?.type !== 'identifier') return false;
  const caught = field(around(statement, ['catch_clause']), 'parameter');
  const handed = partsOf(field(around(statement, FUNCTIONS), 'parameters'))[0];
  return caught?.text === error.text || (/^err/.test(error.text) && Boolean(handed?.text.startsWith(error.text)));
}

/** A method that only throws is there to be overridden, if it says so or if another class has one of its name. */
function isAbstractBody(statement: Node): boolean {
  const method = statement.parent?.parent;
  if (method?.type !== 'method_definition' || partsOf(statement.parent).length > 1) return false;
  const isNamesake = (other: Node): boolean =>
    other.id !== method.id && field(other, 'name')?.text === field(method, 'name')?.text;
  const methods = statement.tree.rootNode.descendantsOfType('method_definition');
  return /abstract|subclass|overrid/i.test(statement.text) || methods.some(isNamesake);
}

function onlyPassesOn(body: Node | null): boolean {
  const statements = body ? statementsOf(body) : [];
  return statements.some(passesErrorOn) && statements.every(isExempt);
}

/** An `if` with nothing in it that needs a test needs none itself, unless it chooses which errors to pass on. */
function onlyLogs(node: Node): boolean {
  const branches = [field(node, 'consequence'), partsOf(field(node, 'alternative'))[0]];
  const statements = branches.flatMap((branch) => (branch ? statementsOf(branch) : []));
  const isPlainCheck = inBrackets(field(node, 'condition'))?.type === 'identifier';
  return statements.length > 0 && statements.every((one) => isExempt(one) && (isPlainCheck || !passesErrorOn(one)));
}
