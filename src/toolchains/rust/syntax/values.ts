// What the syntax alone tells of a Rust expression: where its value goes, and whether a call may be put around it.
import { ancestorsOf, type Node } from '../../shared/syntax/source.ts';
import { around, field, marksOf, partsOf } from '../../shared/syntax/syntax.ts';

export const UNIT = '()';
const LOOPS = ['for_expression', 'while_expression', 'loop_expression'];
const JUMPS = ['return_expression', 'break_expression', 'continue_expression'];
const COMPOUND = ['if_expression', 'match_expression', 'block', 'unsafe_block', 'async_block', 'const_block', ...LOOPS];
const DIVERGING = /^(panic|todo|unimplemented|bail|exit|abort|resume_unwind)$/;
const PLACE = /^(identifier|self|scoped_identifier|field_expression|index_expression)$/;
const COMPUTED =
  /_literal$|^(macro_invocation|(call|binary|unary|try|await|type_cast|reference|struct|tuple|array|range|parenthesized)_expression)$/;
const TAKES_OWNERSHIP = /^(arguments|field_initializer|tuple_expression|array_expression|return_expression)$/;
/** A change to another kind of pattern mostly follows a change to a type. */
const CHOOSES_CASES = /^(or|range)_pattern$|_literal$|^scoped_identifier$/;
/** Later code decides the type of what these return. */
const INFERRED =
  /^(into|try_into|collect|parse|sum|product|unzip|default|zeroed|transmute|gen|random|parse_quote|Ok|Err)$/;
const INFERRED_FUNCTION = /^(from_(str|slice|reader|value)|deserialize|decode)$/;
const KEEPS_TYPE = /^(unwrap\w*|expect|map_err|ok|ok_or\w*|(with_)?context)$/;

const isJump = (node: Node): boolean => JUMPS.includes(node.type);

/** It has statements and results of its own. */
export const isCompound = (node: Node): boolean => COMPOUND.includes(node.type) || node.type === 'closure_expression';

export const isDiverging = (node: Node): boolean => isJump(node) || DIVERGING.test(calledName(node));

/** The last part of the name of what a call or a macro invokes, with any type arguments. Empty for other nodes. */
export function calledName(node: Node): string {
  const callee = field(node, node.type === 'macro_invocation' ? 'macro' : 'function');
  return (field(callee, 'field') ?? field(callee, 'name') ?? callee)?.text ?? '';
}

/** It names a place in memory. Handing it to a function would move the value out of there. */
function isPlace(node: Node): boolean {
  const [inner] = partsOf(node);
  if (node.type === 'parenthesized_expression' && inner) return isPlace(inner);
  return PLACE.test(node.type) || (node.type === 'unary_expression' && node.text.startsWith('*'));
}

/** Whether it is the last expression of a block, or the whole body of a match arm or a closure. */
export function isResult(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'match_arm') return field(parent, 'value')?.id === node.id;
  if (parent?.type === 'closure_expression') return field(parent, 'body')?.id === node.id;
  if (parent?.type !== 'block' || /_(item|declaration|statement|definition)$|^label$/.test(node.type)) return false;
  return partsOf(parent).at(-1)?.id === node.id;
}

/** The type that the code around an expression asks of it, as it is written. Null if none is written. */
export function expectedType(node: Node): string | null {
  const { parent } = node;
  switch (parent?.type) {
    case 'expression_statement':
      if (parent.lastChild?.type === ';') return null;
      return mayBeLast(parent) ? expectedType(parent) : UNIT;
    case 'if_expression':
    case 'match_expression':
      if (!/block$|^else_clause$/.test(node.type)) return null;
      return parent.type === 'if_expression' && lacksElse(parent) ? UNIT : expectedType(parent);
    case 'match_arm':
      return isResult(node) ? expectedType(parent) : null;
    case 'block':
    case 'unsafe_block':
    case 'else_clause':
    case 'match_block':
      return expectedType(parent);
    case 'return_expression':
      return resultType(around(parent, ['function_item', 'closure_expression', 'async_block']));
    case 'function_item':
    case 'closure_expression':
      return resultType(parent);
    case 'let_declaration':
      return field(parent, 'value')?.id === node.id ? (field(parent, 'type')?.text ?? null) : null;
    default:
      return LOOPS.includes(parent?.type ?? '') && node.type === 'block' ? UNIT : null;
  }
}

/** Statements behind `#[cfg]` are often alternatives, of which the one that is compiled ends the block. */
function mayBeLast(statement: Node): boolean {
  const isOptional = (node: Node): boolean => /^#\[cfg\(/m.test(marksOf(node));
  const later = partsOf(statement.parent).filter(
    (node) => node.startIndex > statement.startIndex && node.type !== 'attribute_item',
  );
  return later.length === 0 || [statement, ...later].every(isOptional);
}

const resultType = (fn: Node | null): string | null =>
  field(fn, 'return_type')?.text ?? (fn?.type === 'function_item' ? UNIT : null);

export function lacksElse(choice: Node): boolean {
  const [other] = partsOf(field(choice, 'alternative'));
  return !other || (other.type === 'if_expression' && lacksElse(other));
}

/** Whether the compiler surely or most likely knows the type of an expression by the time it has read it. */
export function hasKnownType(node: Node): boolean {
  const expected = expectedType(node);
  if (expected !== null && /\bimpl\b/.test(expected)) return false;
  // An error is often made by a trait's function, for whichever type the caller wants.
  const call = around(node, ['closure_expression'])?.parent?.parent;
  if (expected === null && call && calledName(call) === 'ok_or_else') return false;
  return (expected !== null && !/\b_\b/.test(expected)) || !isInferred(node);
}

function isInferred(node: Node | null | undefined): boolean {
  if (!node) return false;
  if (/^(try|await|parenthesized)_expression$/.test(node.type)) return isInferred(partsOf(node)[0]);
  if (node.type === 'tuple_expression') return true;
  const name = calledName(node);
  const callee = field(node, 'function');
  if (KEEPS_TYPE.test(name)) return isInferred(field(callee, 'value'));
  return INFERRED.test(name) || (INFERRED_FUNCTION.test(name) && /^[a-z]/.test(callee?.text ?? ''));
}

export const isConstFunction = (node: Node): boolean =>
  node.children.some(({ type, text }) => type === 'function_modifiers' && /\bconst\b/.test(text));

/** The compiler works it out, so it cannot ask a switch. */
export function isConstantContext(node: Node): boolean {
  for (const outer of [node, ...ancestorsOf(node)]) {
    if (outer.type === 'closure_expression') return false;
    if (outer.type === 'function_item') return isConstFunction(outer);
    if (/^(const_item|static_item|const_block|match_pattern|type_arguments)$|_type$/.test(outer.type))
      return outer.type !== 'match_pattern' || !isInGuard(node, outer);
    if (field(outer.parent, 'length')?.id === outer.id) return true;
  }
  return true;
}

const isInGuard = (node: Node, pattern: Node): boolean =>
  node.startIndex >= (field(pattern, 'condition')?.startIndex ?? Infinity);

/** In `let`, a temporary value that is borrowed lives as long as the variable. Inside a call it would not. */
function extendsTemporary(node: Node): boolean {
  const [first] = partsOf(node).filter(({ type }) => type !== 'mutable_specifier');
  if (node.type === 'reference_expression') return first !== undefined && !startsAtVariable(first);
  if (node.type === 'macro_invocation') return /^(pin|format_args)$/.test(calledName(node));
  if (/^(Some|Ok)$/.test(calledName(node))) return partsOf(field(node, 'arguments')).some(extendsTemporary);
  return /^(struct|tuple|array|type_cast|parenthesized)_expression$|^field_initializer/.test(node.type)
    ? partsOf(node).some(extendsTemporary)
    : false;
}

function startsAtVariable(node: Node): boolean {
  const [inner] = partsOf(node);
  return isPlace(node) && (!inner || node.type === 'scoped_identifier' || startsAtVariable(inner));
}

export function isValue(node: Node): boolean {
  const { parent } = node;
  if (!parent || around(node, ['token_tree']) || isDiverging(node)) return false;
  if (parent.type === 'match_pattern' && !isInGuard(node, parent)) return CHOOSES_CASES.test(node.type);
  if (!isPlace(node) && !COMPUTED.test(node.type)) return false;
  if (extendsTemporary(node) && around(node, ['let_declaration', 'arguments'])?.type === 'let_declaration')
    return false;
  const isIn = (name: string): boolean => field(parent, name)?.id === node.id;
  if (TAKES_OWNERSHIP.test(parent.type) || isResult(node) || isIn('condition')) return true;
  if (/^(assignment_expression|compound_assignment_expr)$/.test(parent.type)) return isIn('right');
  if (/^(const|static)_item$/.test(parent.type)) return isIn('value');
  if (parent.type === 'let_declaration' && field(parent, 'pattern')?.type === 'identifier') return isIn('value');
  if (/^(let_declaration|let_condition|(match|for|field)_expression)$/.test(parent.type))
    return isIn('value') && /^(call|try|await)_expression$/.test(node.type);
  return !isPlace(node) && /^(binary|range|index|parenthesized|break)_expression$/.test(parent.type);
}
