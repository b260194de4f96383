// The classes of error that a test expects, and whether its new version accepts more.
import { without } from '../lists.ts';
import type { DeclaredTest } from './declared-tests.ts';
import type { Node } from './source.ts';
import { callsIn, FUNCTIONS, field, partsOf } from './syntax.ts';
import { tokensOf } from './tokens.ts';

/** The classes that each class extends. */
export type Parents = ReadonlyMap<string, readonly string[]>;

/** These take the class first. The others take the code first, and then the class. */
const CLASS_FIRST = /(^|\.)(raises|assertRaises(Regex)?|assertThrows(Exactly)?|toThrow(Error)?|throw)$/;
const CLASS_SECOND = /(^|\.)(throws|rejects)$/;

/** Each of these is wider than any class that is not listed before it. */
const ROOTS = ['RuntimeException', 'Error', 'Exception', 'BaseException', 'Throwable'];

const BUILT_IN: Record<string, RegExp> = {
  LookupError: /^(Key|Index)Error$/,
  ArithmeticError: /^(ZeroDivision|Overflow)Error$/,
  OSError: /^(File\w+|Permission|Timeout|Connection\w*|(Is|Not)ADirectory)Error$/,
  ValueError: /^(Unicode\w*|JSONDecode)Error$/,
  RuntimeError: /^(NotImplemented|Recursion)Error$/,
  IllegalArgumentException: /^NumberFormatException$/,
  IOException: /^(FileNotFound|NoSuchFile|EOF)Exception$/,
};

/** For `git grep -E`: the lines that `parentsIn` reads. */
export const CLASS_LINES = 'class +[A-Za-z0-9_]+ *(\\(|extends )';

export const parentsIn = (lines: string): Parents =>
  new Map(
    [...lines.matchAll(/\bclass +(\w+) *(?:\(([^)\n]*)|extends +([\w.]+))/g)].map(([, name = '', list, one]) => [
      name,
      (list ?? one ?? '').match(/\w+(?![\w.])/g) ?? [],
    ]),
  );

/** For each assertion that something throws, the classes that it accepts, with spaces between. Empty for any error. */
export function expectedErrors({ node }: DeclaredTest): string[] {
  const methods = node
    .descendantsOfType('method_invocation')
    .map((call) => ({ callee: field(call, 'name')?.text ?? '', args: partsOf(field(call, 'arguments')) }));
  return [...callsIn(node), ...methods].flatMap(({ callee, args }) => {
    const at = CLASS_FIRST.test(callee) ? 0 : CLASS_SECOND.test(callee) ? 1 : -1;
    if (at < 0 || /\.not\./.test(callee)) return [];
    const wanted = args[at];
    if (!wanted) return '';
    const names = (wanted.type === 'tuple' ? partsOf(wanted) : [wanted]).map(classNameOf);
    // A pattern, an object or a function may ask for more than a class does.
    return names.every(Boolean) ? names.sort().join(' ') : [];
  });
}

const classNameOf = ({ type, text }: Node): string =>
  FUNCTIONS.includes(type) ? '' : (/^(?:\w+\.)*?([A-Z]\w*)(?:\.class)?$/.exec(text)?.[1] ?? '');

function isKindOf(name: string, wider: string, parents: Parents, seen: readonly string[] = []): boolean {
  if (name === wider || ROOTS.indexOf(name) < ROOTS.indexOf(wider) || BUILT_IN[wider]?.test(name)) return true;
  return (
    !seen.includes(name) &&
    (parents.get(name) ?? []).some((parent) => isKindOf(parent, wider, parents, [...seen, name]))
  );
}

/** The classes that the old test asked for, where the new one accepts those and other errors too. */
export function widenedErrors(old: DeclaredTest, now: DeclaredTest, parents: Parents): string[] {
  const [before, after] = [expectedErrors(old), expectedErrors(now)];
  const covers = (wide: string, narrow: string): boolean =>
    wide === '' ||
    (narrow !== '' &&
      narrow.split(' ').every((name) => wide.split(' ').some((other) => isKindOf(name, other, parents))));
  const usesOf = (name: string, words: readonly string[]): number => words.filter((word) => word === name).length;
  // The test may catch any error, and then assert its class.
  const isCheckedApart = (name: string): boolean =>
    usesOf(name, tokensOf(now.node)) > usesOf(name, after.join(' ').split(' '));
  const gained = without(after, before);
  return without(before, after).filter(
    (lost) =>
      gained.some((other) => covers(other, lost) && !covers(lost, other)) && !lost.split(' ').some(isCheckedApart),
  );
}
