// Makes a function do nothing. Its body stays behind an early return, so that no import or variable becomes unused.
import type { SourceFunction } from './functions.ts';
import type { LanguageId } from './language.ts';
import type { Node, Source } from './source.ts';
import { indentOf, inserting, replacing, type Splice, spliced } from './splice.ts';
import { statementsOf } from './statements.ts';
import { around, FUNCTIONS, ownNodes, partsOf } from './syntax.ts';

export interface Mutant {
  /** What the function does instead, such as `return false`. */
  does: string;
  /** One that throws shows only that some test calls the function. */
  throws: boolean;
  splice: Splice;
}

type Kind = 'nothing' | 'boolean' | 'number' | 'list' | 'record' | 'text';

/** Values of the right kind, so that a test which only asks for "some number" does not notice. */
const VALUES: Record<'javascript' | 'python', Record<Kind, string>> = {
  javascript: { nothing: '', boolean: 'false', number: '7919', list: '[]', record: '({})', text: "'trivial'" },
  python: { nothing: '', boolean: 'False', number: '7919', list: '[]', record: '{}', text: "'trivial'" },
};

const THROW: Record<LanguageId, string> = {
  javascript: "throw new Error('trivial')",
  python: "raise SystemError('trivial')",
  go: 'panic("trivial")',
  rust: 'panic!("trivial")',
};

const CONSTANT =
  /^(return\b\s*)?(|null|undefined|None|nil|[fF]alse|0|""|\[\]|\(?\{\}\)?|\(\)|Ok\(\(\)\)|pass|\.\.\.);?$/;
const CONSTRUCTOR = /^(constructor|__init__)$/;
const PLAIN_SET_UP = /^(super\b|(this|self)\.[#\w]+(: [^=]+)? = [\w'"]+;?$)/;

/** The mutant to try, and one for when that does not compile. */
export function mutantsOf(source: Source, subject: SourceFunction): [Mutant, Mutant?] {
  const statements = statementsOf(subject.body);
  const isConstructor = CONSTRUCTOR.test(subject.ownName);
  const isTrivial = isConstructor
    ? statements.every(({ text }) => PLAIN_SET_UP.test(text))
    : statements.length <= 1 && CONSTANT.test(statements[0]?.text ?? '');
  const doing = (does: string, throws: boolean): Mutant => ({ does, throws, splice: spliceFor(source, subject, does) });
  const throwing = doing(THROW[source.family], true);
  return isTrivial ? [throwing] : [doing(`return ${valueFor(source.family, subject)}`.trim(), false), throwing];
}

/** A file with these mutants. They are no business of the project's type checker or linter. */
export function withMutants({ family, text }: Source, mutants: readonly Mutant[]): string {
  const top = /^\uFEFF?(#!.*\n)?/.exec(text)?.[0].length ?? 0;
  const waiver = family === 'javascript' ? [inserting(top, '// @ts-nocheck\n/* eslint-disable */\n')] : [];
  return spliced(text, [...waiver, ...mutants.map(({ splice }) => splice)]);
}

function valueFor(family: LanguageId, subject: SourceFunction): string {
  if (family === 'javascript' || family === 'python') {
    return fallbackOf(family, subject) ?? VALUES[family][kindOf(subject)];
  }
  const result = subject.node.childForFieldName(family === 'go' ? 'result' : 'return_type');
  if (!result) return '';
  if (family === 'rust') return /^[\w:]*Result\b/.test(result.text) ? 'Ok(Default::default())' : 'Default::default()';
  const results = result.type === 'parameter_list' ? partsOf(result) : [result];
  const areNamed = results.some((one) => one.type === 'parameter_declaration' && one.childForFieldName('name'));
  return areNamed ? '' : results.map(({ text }) => `*new(${text})`).join(', ');
}

/** The constant that a function gives when it catches an error. If no test tells that from its work, it may always fail. */
function fallbackOf(family: LanguageId, { node }: SourceFunction): string | undefined {
  const isInHandler = (exit: Node): boolean =>
    around(exit, [...FUNCTIONS, 'catch_clause', 'except_clause'])?.id !== node.id;
  const exits = ownNodes(node, ['return_statement']).filter(isInHandler);
  const value = exits
    .map((exit) => exit.firstNamedChild?.text ?? '')
    .find((text) => text && CONSTANT.test(text.replace("''", '""')));
  return value === '{}' && family === 'javascript' ? '({})' : value;
}

function spliceFor({ family, language, text }: Source, { body }: SourceFunction, does: string): Splice {
  const opening = body.startIndex + 1;
  if (family === 'go') return inserting(opening, ` if true { ${does} };`);
  if (family === 'rust') return inserting(opening, ` if true { ${does}; }`);
  const value = does.replace(/^return ?/, '');
  const [first = body.lastNamedChild ?? body] = statementsOf(body);
  if (family === 'python') {
    if (body.type !== 'block') return replacing(body, does.startsWith('return') ? value : '1 // 0');
    const indent = indentOf(text, first);
    const startsLine = text.slice(0, first.startIndex).endsWith(`\n${indent}`);
    return inserting(first.startIndex, startsLine ? `${does}  # type: ignore # noqa\n${indent}` : `${does}; `);
  }
  // `never` keeps the type that TypeScript infers for the function, and so for its callers.
  const typed = language !== 'javascript' && /^return ./.test(does) ? `${does} as never` : does;
  const guard = `if (![].length) ${typed};`;
  if (body.type !== 'statement_block') return replacing(body, `{ ${guard} return (${body.text}); }`);
  const callsSuper = statementsOf(body).find((statement) => /^super\s*\(/.test(statement.text));
  return callsSuper ? inserting(callsSuper.endIndex, `; ${guard}`) : inserting(opening, ` ${guard}`);
}

const BY_TYPE: readonly [Kind, RegExp][] = [
  ['boolean', /^(bool(ean)?$|\w+ is )/],
  ['number', /^(number|int|float)$/],
  ['list', /\[\]$|^(Array|ReadonlyArray|[lL]ist)\b/],
  ['record', /^(Record|[dD]ict)\b/],
  ['text', /^str(ing)?$/],
];

const BY_CALL: readonly [Kind, RegExp][] = [
  ['boolean', /(^|\.)(test|includes|has|some|every|any|all|bool|Boolean|isinstance|is[A-Z_]\w*|(starts|ends)[wW]ith)$/],
  ['number', /^(Math\.|math\.)|^(Number|parseInt|parseFloat|len|sum|int|float|round|abs)$/],
  ['list', /(^|\.)(map|filter|flatMap|split|sort|toSorted|sorted|list|from|keys|values|entries)$/],
  ['record', /^(dict|Object\.(assign|fromEntries))$/],
];

/** What a function seems to return, by its declared type or by its last `return`. Text stands for anything else. */
function kindOf({ node, body, ownName }: SourceFunction): Kind {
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

function kindOfValue(value: Node, body: Node | null): Kind {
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
