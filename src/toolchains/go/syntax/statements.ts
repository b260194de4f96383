// The statements of Go that need a test, and the edit for each.
import type { Statement } from '../../mutation.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { around, asCall, bare, FUNCTIONS, field, partsOf } from '../../shared/syntax/syntax.ts';
import { branchOf, ERROR_NAME, errorCheckedBy, isExempt, onlyHandsOver, passesErrorOn } from './exempt.ts';
import { isLastIn, isZero, standsAlone } from './shapes.ts';

const VALUE = /^(identifier|nil|true|false|iota|expression_list|\w+_expression|(?!func_)\w+_literal)$/;

const skipped = (node: Node): Statement => ({ node, edit: { kind: 'skip', node } });

export function statementAt(node: Node): Statement | null {
  switch (node.type) {
    case 'expression_statement':
      if (!standsAlone(node) || passesErrorOn(node)) return null;
      return { ...skipped(node), isIndivisible: asCall(bare(node))?.callee === 'panic' };
    case 'assignment_statement':
    case 'inc_statement':
    case 'dec_statement':
    case 'send_statement':
    case 'go_statement':
    case 'defer_statement':
      return standsAlone(node) ? skipped(node) : null;
    case 'short_var_declaration':
      return standsAlone(node) ? declaration(node, field(node, 'right')) : null;
    case 'var_spec':
      return declaration(node, field(node, 'value'));
    case 'const_spec':
      return { node, edit: null };
    case 'return_statement':
      return returnStatement(node);
    case 'break_statement':
      return partsOf(node).length === 0 && isLastIn(node, /_case$/) ? null : skipped(node);
    case 'continue_statement':
      return partsOf(node).length === 0 && isLastIn(node, /^for_statement$/) ? null : skipped(node);
    case 'if_statement':
      return ifStatement(node);
    case 'block':
      return swallowsError(node) ? { node, edit: { kind: 'rethrow', node }, isIndivisible: true } : null;
    case 'for_statement':
      return loop(node);
    case 'expression_case':
      return switchCase(node);
    default:
      return null;
  }
}

export function isValue(node: Node): boolean {
  const { parent } = node;
  if (!parent || !VALUE.test(node.type)) return false;
  const isKey = parent.type === 'literal_element' && parent.nextSibling?.type === ':';
  const list = parent.type === 'expression_list' ? parent : node;
  const isTarget = !list.parent?.type.endsWith('expression') && field(list.parent, 'left')?.id === list.id;
  return !isKey && !isTarget && !['function', 'name'].some((name) => field(parent, name)?.id === node.id);
}

/** Leaves out the `_ =` that linters ask for, a collection's type, and the room that `make` sets aside, which changes only the speed. */
export function comparedParts(node: Node): Node[] | null {
  if (node.type === 'assignment_statement' && namesOf(node).every((name) => name === '_'))
    return partsOf(field(node, 'right'));
  if (/^(slice|map)_type$/.test(node.type)) return node.children.slice(0, 1);
  const call = asCall(node);
  if (call?.callee !== 'make' || call.args[0]?.type === 'channel_type') return null;
  return call.args.slice(0, call.args[0]?.type === 'map_type' ? 1 : 2);
}

/** The names to which a declaration or an assignment gives values. */
export const namesOf = (node: Node): string[] =>
  (node.type === 'var_spec' ? node.childrenForFieldName('name') : partsOf(field(node, 'left')))
    .filter(({ isNamed }) => isNamed)
    .map(({ text }) => text);

/** The call of a statement such as `_, err := call()`, which is there for its effect. */
function callForEffect(node: Node | null): Node | null {
  const names = node ? namesOf(node) : [];
  const value = field(node, 'right');
  const call = asCall(value && bare(value));
  const keepsOnlyError = ERROR_NAME.test(names.at(-1) ?? '') && names.slice(0, -1).every((name) => name === '_');
  const makesError = /^(recover|errors\.\w+|fmt\.Errorf|new\w*)$/i.test(call?.callee ?? '');
  return call && keepsOnlyError && names.at(-1) !== 'e' && !makesError ? call.node : null;
}

function declaration(node: Node, value: Node | null): Statement | null {
  if (!value || bare(value).type === 'func_literal') return null;
  const call = callForEffect(node);
  if (call) return { node, edit: { kind: 'skip', node: call } };
  const isData = !around(node, FUNCTIONS) || partsOf(value).every(isZero);
  return { node, edit: isData ? null : { kind: 'constant', node: value } };
}

function returnStatement(node: Node): Statement | null {
  const [value] = partsOf(node);
  if (!value) return isLastIn(node, /^(func|method)/) ? null : skipped(node);
  if (bare(value).type === 'func_literal') return null;
  const makesError = /^(errors\.New|fmt\.Errorf)$/.test(asCall(partsOf(value).at(-1))?.callee ?? '');
  return { node, edit: { kind: 'constant', node: value }, isIndivisible: makesError };
}

function ifStatement(node: Node): Statement | null {
  const condition = field(node, 'condition');
  const call = errorCheckedBy(node) && onlyHandsOver(node) ? callForEffect(field(node, 'initializer')) : null;
  if (call) return { node, edit: { kind: 'skip', node: call } };
  return condition && { node, edit: { kind: 'negate', node: condition } };
}

/** The branch of an `if err != nil` that at most logs, and goes on. */
function swallowsError(block: Node): boolean {
  const check = block.parent;
  if (!check || !errorCheckedBy(check) || field(check, 'consequence')?.id !== block.id) return false;
  return branchOf(check).every((one) => isExempt(one) && one.type !== 'return_statement');
}

function loop(node: Node): Statement | null {
  const [header] = partsOf(node);
  if (!header || header.type === 'block' || header.text === 'true') return null;
  const limit = header.type === 'for_clause' ? field(header, 'condition') : header;
  return limit && { node: header, edit: { kind: 'stop', node: limit } };
}

/** The values of a `switch` on a value are data. The statements of the case show whether a test chooses it. */
function switchCase(node: Node): Statement | null {
  const values = field(node, 'value');
  const [condition] = field(node.parent, 'value') ? [] : partsOf(values);
  return values && { node: values, edit: condition ? { kind: 'negate', node: condition } : null };
}
