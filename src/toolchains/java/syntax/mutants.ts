import type { MutantSupport } from '../../language.ts';
import type { SourceFunction } from '../../shared/syntax/functions.ts';
import type { Node, Source } from '../../shared/syntax/source.ts';
import { inserting, replacing, type Splice } from '../../shared/syntax/splice.ts';
import { field, partsOf } from '../../shared/syntax/syntax.ts';
import { isCallbackOrPlaceholder, returnUnlessTrivial } from '../../shared/syntax/trivial-bodies.ts';
import { hasModifier, simpleName } from './nodes.ts';

/** A value for each return type. Names are written in full, as the file may not import them. Other types get `null`. */
const VALUES: readonly [type: RegExp, value: string][] = [
  [/^void$/, ''],
  [/^[bB]oolean$/, 'false'],
  [/^[bB]yte$/, '(byte) 79'],
  [/^[sS]hort$/, '(short) 7919'],
  [/^(int|Integer)$/, '7919'],
  [/^[lL]ong$/, '7919L'],
  [/^[fF]loat$/, '7919f'],
  [/^[dD]ouble$/, '7919d'],
  [/^(char|Character)$/, "'~'"],
  [/^(String|CharSequence)$/, '"trivial"'],
  [/^(List|Collection|Iterable)$/, 'java.util.Collections.emptyList()'],
  [/^Set$/, 'java.util.Collections.emptySet()'],
  [/^Map$/, 'java.util.Collections.emptyMap()'],
  [/^Optional$/, 'java.util.Optional.empty()'],
  [/^Stream$/, 'java.util.stream.Stream.empty()'],
];

const RETURNS_EMPTY = /^return ([\w.]*(empty\w*|of)\(\)|new \w+(<.*>\(\)|\[0\]));$/;

export const mutants: MutantSupport = {
  returning,
  throwing: 'throw new java.lang.Error("trivial")',
  insert,
  isExempt: (fn, all) =>
    fn.node.type === 'constructor_declaration' ? hasNoLogic(fn) : isCallbackOrPlaceholder(fn, all),
  compileError: /COMPILATION ERROR|Compilation failed|\.java:\d+: error:/,
};

function returning(fn: SourceFunction): string | null {
  const { node, body, ownName } = fn;
  // A constructor must assign its final fields, and a lambda's type is not written down. Any constant is a valid hash.
  if (node.type !== 'method_declaration' || ownName === 'hashCode') return null;
  const [only, more] = partsOf(body);
  if (only && !more && RETURNS_EMPTY.test(only.text)) return null;
  return returnUnlessTrivial(fn, valueFor(node));
}

function valueFor(method: Node): string {
  const type = `${field(method, 'type')?.text ?? ''}${field(method, 'dimensions')?.text ?? ''}`;
  // Java cannot create an array of a generic type or of a type variable.
  if (type.endsWith(']')) return /<|^[A-Z]\d?\s*\[/.test(type) ? 'null' : `new ${type} {}`;
  return VALUES.find(([pattern]) => pattern.test(simpleName(type)))?.[1] ?? 'null';
}

/** The compiler refuses code after a plain `return`, but allows it after `if (true) return`. */
function insert(_source: Source, { body }: SourceFunction, statement: string): Splice {
  if (!/^(block|constructor_body)$/.test(body.type)) return replacing(body, `{ ${statement}; }`);
  const callsOther = partsOf(body).find(({ type }) => type === 'explicit_constructor_invocation');
  return inserting(callsOther?.endIndex ?? body.startIndex + 1, ` if (true) ${statement};`);
}

/** An empty constructor, or a private one that only forbids instances. */
function hasNoLogic({ node, body }: SourceFunction): boolean {
  const isRefusal = (statement: Node): boolean => statement.type === 'throw_statement' && hasModifier(node, 'private');
  return partsOf(body).every((statement) => statement.text === 'super();' || isRefusal(statement));
}
