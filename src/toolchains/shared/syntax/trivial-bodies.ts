// Makes a function do nothing. Its body stays behind an early return, so that no import or variable becomes unused.

import type { SourceFunction } from './functions.ts';
import type { Source } from './source.ts';
import { inserting, type Splice, spliced } from './splice.ts';
import { statementsOf } from './tokens.ts';

export interface Mutant {
  /** What the function does instead, such as `return false`. */
  does: string;
  /** One that throws shows only that some test calls the function. */
  throws: boolean;
  splice: Splice;
}

export const CONSTANT =
  /^(return\b\s*)?(|null|undefined|None|nil|[fF]alse|0|""|\[\]|\(?\{\}\)?|\(\)|Ok\(\(\)\)|pass|\.\.\.);?$/;
export const CONSTRUCTOR = /^(constructor|__init__)$/;
const PLAIN_SET_UP = /^(super\b|(this|self)\.[#\w]+(: [^=]+)? = [\w'"]+;?$)/;

/** The mutant to try, and one for when that does not compile. */
export function mutantsOf(source: Source, fn: SourceFunction): [Mutant, Mutant?] {
  const { mutants } = source.language;
  const doing = (does: string, throws: boolean): Mutant => ({ does, throws, splice: mutants.insert(source, fn, does) });
  const throwing = doing(mutants.throwing, true);
  const returning = mutants.returning(fn);
  return returning === null ? [throwing] : [doing(returning, false), throwing];
}

/** The text of a file with these mutants. */
export function withMutants({ language, text }: Source, mutants: readonly Mutant[]): string {
  const top = /^\uFEFF?(#!.*\n)?/.exec(text)?.[0].length ?? 0;
  const { header } = language.mutants;
  return spliced(text, [...(header ? [inserting(top, header)] : []), ...mutants.map(({ splice }) => splice)]);
}

/** A statement that returns `value`. Null if the function is already as trivial as that. */
export function returnUnlessTrivial({ body, ownName }: SourceFunction, value: string): string | null {
  const statements = statementsOf(body);
  const isTrivial = CONSTRUCTOR.test(ownName)
    ? statements.every(({ text }) => PLAIN_SET_UP.test(text))
    : statements.length <= 1 && CONSTANT.test(statements[0]?.text ?? '');
  return isTrivial ? null : `return ${value}`.trim();
}

/** Whether a function is a callback inside another, or is only there to be overridden. */
export const isCallbackOrPlaceholder = (fn: SourceFunction, all: readonly SourceFunction[]): boolean =>
  !standsAlone(fn) || isPlaceholder(fn, all);

/** A callback inside a function is proved with that function. A top-level error handler needs no test. */
function standsAlone({ name, node, isNested, isAnonymous }: SourceFunction): boolean {
  if (isNested) return /_(declaration|definition|item)$/.test(node.type);
  return !(isAnonymous && /(\.catch|process\.on(ce)?)\(/.test(name)) && !name.endsWith('.__repr__');
}

/** A method that is there to be overridden: abstract, an empty hook, or one that only throws and that another class has too. */
function isPlaceholder(one: SourceFunction, all: readonly SourceFunction[]): boolean {
  const decorators = one.node.parent?.type === 'decorated_definition' ? one.node.parent.namedChildren.slice(0, -1) : [];
  if (decorators.some(({ text }) => /abstract|overload/.test(text))) return true;
  const statements = statementsOf(one.body).filter(({ text }) => !/^(pass|\.\.\.)$/.test(text));
  const own = one.name.slice(one.name.lastIndexOf('.'));
  if (statements.length === 0) return one.isAnonymous || one.name.includes('.');
  const onlyThrows = statements.length === 1 && /^(throw|raise)_statement$/.test(statements[0]?.type ?? '');
  return onlyThrows && own.startsWith('.') && all.some(({ name }) => name !== one.name && name.endsWith(own));
}
