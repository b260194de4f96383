// The shapes that the grammars of JavaScript, Python, Go and Rust have in common. The shared rules are built on them.

import { memoised } from '../../../system/memoised.ts';
import { ancestorsOf, type Node } from './source.ts';
import { isComment, statementsOf } from './tokens.ts';

export const FUNCTIONS = [
  'function_declaration',
  'function_expression',
  'generator_function_declaration',
  'generator_function',
  'arrow_function',
  'method_definition',
  'function_definition',
  'lambda',
  'method_declaration',
  'func_literal',
  'function_item',
  'closure_expression',
];
export const CLASSES = ['class_definition', 'class_declaration', 'abstract_class_declaration', 'class'];
const CALLS = ['call_expression', 'call', 'new_expression'];
export const IFS = ['if_statement', 'elif_clause', 'if_expression'];
const CHOICES = [...IFS, 'ternary_expression', 'conditional_expression'];
export const RETURNS = ['return_statement', 'return_expression'];

const NAMES = ['identifier', 'shorthand_property_identifier', 'this', 'self', 'super'];
const WRAPPER =
  /^(parenthesized_expression|await(_expression)?|(as|satisfies|non_null)_expression|literal_element|expression_(list|statement))$/;
const BUILT_IN_VALUE = /^(undefined|Some|Ok|None|String|from|vec)$/;

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;

export const partsOf = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter((child) => !isComment(child)) ?? [];

/** Each reading of `endIndex` is a call into WebAssembly. */
const endOf = memoised((node: Node) => node.endIndex);

export const contains = (outer: Node, inner: Node): boolean =>
  outer.startIndex <= inner.startIndex && endOf(inner) <= endOf(outer);

export const has = (node: Node | null | undefined, types: string[]): boolean =>
  (node?.descendantsOfType(types).length ?? 0) > 0;

/** The nearest node of these types around another. */
export function around(node: Node, types: readonly string[]): Node | null {
  return ancestorsOf(node).find(({ type }) => types.includes(type)) ?? null;
}

/** Those that belong to a function itself, and not to one inside it. */
export const ownNodes = (fn: Node, types: string[]): Node[] =>
  fn.descendantsOfType(types).filter((node) => around(node, FUNCTIONS)?.id === fn.id);

/** An expression without the brackets, casts and `await` around it. */
export function bare(node: Node): Node {
  const [first, second] = WRAPPER.test(node.type) ? partsOf(node) : [];
  return first && !(second && node.type === 'expression_list') ? bare(first) : node;
}

/** The expression within one pair of brackets, as around the condition of an `if`. */
export const inBrackets = (node: Node | null): Node | null =>
  node?.type === 'parenthesized_expression' ? (partsOf(node)[0] ?? null) : node;

export const namesIn = (node: Node): string[] => node.descendantsOfType(NAMES).map(({ text }) => text);

const isGoKey = (name: Node): boolean =>
  name.parent?.type === 'literal_element' && name.parent.nextSibling?.type === ':';

export const isConstant = (node: Node): boolean =>
  !has(node, FUNCTIONS) &&
  node.descendantsOfType(NAMES).every((name) => BUILT_IN_VALUE.test(name.text) || isGoKey(name));

export const unquoted = (node: Node | null | undefined): string =>
  node?.text.replace(/^\w{0,2}("""|'''|["'`])(.*)\1$/s, '$2') ?? '';

/** A dotted path, without spaces, and with `a['b']` written as `a.b`. */
export const pathOf = (node: Node | null | undefined): string =>
  (node?.text ?? '')
    .replace(/\s+/g, '')
    .replace(/\?\.|::/g, '.')
    .replace(/\[["'](\w+)["']\]/g, '.$1');

export interface Call {
  node: Node;
  callee: string;
  /** The callee's last part. */
  name: string;
  args: Node[];
}

export function asCall(node: Node | null | undefined): Call | null {
  if (!node || !CALLS.includes(node.type)) return null;
  const callee = pathOf(field(node, 'function') ?? field(node, 'constructor'));
  const name = /[\w$]*$/.exec(callee.slice(-80))?.[0] ?? '';
  return { node, callee, name, args: partsOf(field(node, 'arguments')) };
}

const callsOf = memoised(({ rootNode }: Node['tree']) =>
  rootNode.descendantsOfType(CALLS).flatMap((node) => {
    const call = asCall(node);
    return call ? { call, start: node.startIndex, end: node.endIndex } : [];
  }),
);

export function callsIn({ tree, startIndex, endIndex }: Node): Call[] {
  return callsOf(tree)
    .filter(({ start, end }) => startIndex <= start && end <= endIndex)
    .map(({ call }) => call);
}

export interface Operation {
  left: Node;
  operator: string;
  right: Node;
}

export function asOperation(node: Node): Operation | null {
  if (!/^(binary_expression|(comparison|boolean|binary)_operator)$/.test(node.type)) return null;
  const [left, right, more] = partsOf(node);
  const operator = node.children.find((child) => !child.isNamed)?.type ?? '';
  return left && right && !more ? { left: bare(left), operator, right: bare(right) } : null;
}

export const isEquality = (operator: string): boolean => /^(===?|is)$/.test(operator);

export interface Choice {
  node: Node;
  condition: Node;
  branch: Node;
}

/** Each `if` and conditional expression, with what it gives when its condition holds. */
export function choicesIn(root: Node): Choice[] {
  return root.descendantsOfType(CHOICES).flatMap((node) => {
    const [branch, condition] =
      node.type === 'conditional_expression' ? partsOf(node) : [field(node, 'consequence'), field(node, 'condition')];
    return branch && condition ? { node, condition: bare(condition), branch } : [];
  });
}

/** The value with which a function's body or a branch ends, or null if it ends in some other way. */
export function resultOf(body: Node): Node | null {
  const statement = statementsOf(body).at(-1);
  const last = statement && bare(statement);
  if (!last) return null;
  if (!RETURNS.includes(last.type)) return /statement|declaration|^assignment/.test(statement.type) ? null : last;
  const [value] = partsOf(last);
  return value ? bare(value) : null;
}

export function parametersOf(fn: Node): string[] {
  const list = field(fn, 'parameters');
  const names = (list ? partsOf(list) : [field(fn, 'parameter')]).flatMap((parameter) => {
    if (parameter?.type === 'parameter_declaration') return parameter.childrenForFieldName('name');
    const pattern = field(parameter, 'pattern') ?? field(parameter, 'name') ?? field(parameter, 'left') ?? parameter;
    const found = pattern?.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern']) ?? [];
    return parameter?.type === 'typed_parameter' ? found.slice(0, 1) : found;
  });
  return names.map(({ text }) => text).filter((name) => !/^(self|cls)$/.test(name));
}

/** The decorators or attributes that stand before a function, a class or a module. */
export function attributesOf(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let node = item.previousNamedSibling; node; node = node.previousNamedSibling) {
    if (/^(decorator|attribute_item)$/.test(node.type)) attributes.unshift(node);
    else if (!isComment(node)) break;
  }
  return attributes;
}

export const marksOf = (item: Node): string =>
  attributesOf(item)
    .map(({ text }) => text)
    .join('\n');
