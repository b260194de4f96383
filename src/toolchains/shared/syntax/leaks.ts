// Tells whether an edit of a test file could affect the other files that run in its process.
import { declaredTests } from './declared-tests.ts';
import { functionsOf } from './functions.ts';
import type { Node, Source } from './source.ts';
import { callsIn, contains, field } from './syntax.ts';
import { normalizedText, wordsOf } from './tokens.ts';

const ASSIGNMENTS = ['assignment', 'augmented_assignment', 'assignment_expression', 'augmented_assignment_expression'];
const OTHER_WRITES = ['global_statement', 'delete_statement', 'delete'];
const IMPORTS = ['import_statement', 'import_from_statement'];
/** A variable, or a field of the test itself. */
const OWN_TARGET = /^((self|this)\.)?[^.[]*$/;
const PATCHING =
  /patch|mock|spy|stub|fake|rewire|(set|del)attr|(define|set)Pro|\bassign\b|Reflect|reload|\b(exec|eval|vars|globals)\b|__dict__|\.modules\b|\benviron\b|(write|append|copy)_?(file|text|bytes)|rename|cpSync/i;
/** pytest undoes what these fixtures do when their test ends. */
const UNDONE = /^(monkeypatch|mocker)\./;
/** These only declare tests, or load code. */
const DECLARING = /^(describe|context|suite|require)\b|\bmark\./;

/**
 * It may if it runs new code outside its tests, or loads one of `newModules`. So it may if new code, or a helper that a
 * new test names, writes to an object or patches something. `old` is null for a new file.
 */
export function mayLeak(old: Source | null, now: Source, newModules: readonly string[]): boolean {
  const oldTests = new Set(old ? testsOf(old).map(normalizedText) : []);
  const newTests = testsOf(now).filter((node) => !oldTests.has(normalizedText(node)));
  const named = new Set(newTests.flatMap(({ text }) => wordsOf(text)));
  const helpers = functionsOf(now).flatMap(({ ownName, node }) => (named.has(ownName) ? node : []));
  if (writesIn(now).some((node) => isInside([...newTests, ...helpers], node))) return true;
  if (loadsIn(now).some(({ text }) => newModules.some((name) => text.includes(name)))) return true;
  const known = new Set(old ? effectsOutsideTests(old) : []);
  return effectsOutsideTests(now).some((effect) => !known.has(effect));
}

const testsOf = (source: Source): Node[] => declaredTests(source).map(({ node }) => node);

const isInside = (outers: readonly Node[], node: Node): boolean => outers.some((outer) => contains(outer, node));

const callsTo = ({ root }: Source, isWanted: (callee: string) => boolean): Node[] =>
  callsIn(root).flatMap(({ callee, node }) => (isWanted(callee) ? node : []));

const writesIn = (source: Source): Node[] => [
  ...source.root.descendantsOfType(ASSIGNMENTS).filter((node) => !OWN_TARGET.test(field(node, 'left')?.text ?? '')),
  ...source.root.descendantsOfType(OTHER_WRITES),
  ...callsTo(source, (callee) => PATCHING.test(callee) && !UNDONE.test(callee)),
];

const loadsIn = (source: Source): Node[] => [
  ...source.root.descendantsOfType(IMPORTS),
  ...callsTo(source, (callee) => /^(require|import)$/.test(callee)),
];

/** A call around tests, such as a loop over their inputs, is none. */
function effectsOutsideTests(source: Source): string[] {
  const tests = testsOf(source);
  return [...writesIn(source), ...callsTo(source, (callee) => !DECLARING.test(callee))]
    .filter((node) => !tests.some((test) => contains(test, node) || contains(node, test)))
    .map(normalizedText);
}
