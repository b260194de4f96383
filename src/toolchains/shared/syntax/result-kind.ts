// Guesses what a function returns, in a language that need not declare it.
// A mutant returns a value of the same kind, so that a test which only asks for "some number" does not kill it.

import type { SourceFunction } from './functions.ts';
import type { Node } from './source.ts';
import { around, FUNCTIONS, ownNodes, partsOf } from './syntax.ts';
import { CONSTANT, CONSTRUCTOR } from './trivial-bodies.ts';

export type ResultKind = 'nothing' | 'boolean' | 'number' | 'list' | 'record' | 'text';

/** The constant that a function gives when it catches an error. If no test tells that from its work, it may always fail. */
export function fallbackOf({ node }: SourceFunction): string | undefined {
  const isInHandler = (exit: Node): boolean =>
    around(exit, [...FUNCTIONS, 'catch_clause', 'except_clause'])?.id !== node.id;
  const exits = ownNodes(node, ['return_statement']).filter(isInHandler);
  return exits
    .map((exit) => exit.firstNamedChild?.text ?? '')
    .find((text) => text && CONSTANT.test(text.replace("''", '""')));
}

const BY_TYPE: readonly [ResultKind, RegExp][] = [
  ['boolean', /^(bool(ean)?$|\w+ is )/],
  ['number', /^(number|int|float)$/],
  ['list', /\[\]$|^(Array|ReadonlyArray|[lL]ist)\b/],
  ['record', /^(Record|[dD]ict)\b/],
  ['text', /^str(ing)?$/],
];

const BY_CALL: readonly [ResultKind, RegExp][] = [
  ['boolean', /(^|\.)(test|includes|has|some|every|any|all|bool|Boolean|isinstance|is[A-Z_]\w*|(starts|ends)[wW]ith)$/],
  ['number', /^(Math\.|math\.)|^(Number|parseInt|parseFloat|len|sum|int|float|round|abs)$/],
  ['list', /(^|\.)(map|filter|flatMap|split|sort|toSorted|sorted|list|from|keys|values|entries)$/],
  ['record', /^(dict|Object\.(assign|fromEntries))$/],
];

/** What a function seems to return, by its declared type or by its last `return`. Text stands for anything else. */
export function resultKindOf({ node, body, ownName }: SourceFunction): ResultKind {
  if (ownNodes(node, ['yield', 'yield_expression']).length > 0) return 'nothing';
  const returned = /block$/.test(body.type)
    ? ownNodes(node, ['return_statement']).flatMap((exit) => partsOf(exit)[0] ?? [])
    : [body];
  const values = returned.filter((value) => !/^(None|undefined)$/.test(value.text));
  const last = values.at(-1);
  if (!last || CONSTRUCTOR.test(ownName)) return 'nothing';
  const declared =
    node
      .childForFieldName('return_type')
      ?.text.replace(/^:\s*/, '')
      .replace(/^Promise<(.*)>$/s, '$1') ?? '';
  return BY_TYPE.find(([, pattern]) => pattern.test(declared))?.[0] ?? kindOfValue(last, body);
}

function kindOfValue(value: Node, body: Node | null): ResultKind {
  const { type, text } = value;
  const operator = value.childForFieldName('operator')?.text ?? '';
  const inner = /^(parenthesized_expression|await(_expression)?)$/.test(type)
    ? value.firstNamedChild
    : /^(ternary|conditional)_expression$/.test(type)
      ? value.lastNamedChild
      : /^(&&|\|\||and|or)$/.test(operator)
        ? value.childForFieldName('right')
        : null;
  if (inner) return kindOfValue(inner, body);
  if (/^(true|false|comparison_operator|not_operator)$/.test(type) || /^([!<>]=*|==+|in|instanceof)$/.test(operator)) {
    return 'boolean';
  }
  if (/^(number|integer|float)$/.test(type) || /\.(length|size)$/.test(text)) return 'number';
  if (/^[-+*/%]+$/.test(operator)) return /["'`]/.test(text) ? 'text' : 'number';
  if (/^(array|list|list_comprehension)$/.test(type)) return 'list';
  if (/^(object|dictionary|dictionary_comprehension)$/.test(type)) return 'record';
  if (type === 'identifier') {
    const first = body
      ?.descendantsOfType(['variable_declarator', 'assignment'])
      .find((one) => one.firstNamedChild?.text === text)?.lastNamedChild;
    return first ? kindOfValue(first, null) : 'text';
  }
  const callee = value.childForFieldName('function')?.text ?? '';
  return BY_CALL.find(([, pattern]) => pattern.test(callee))?.[0] ?? 'text';
}
