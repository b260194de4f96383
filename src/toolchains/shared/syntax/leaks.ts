// Tells whether an edit of a test file could affect the other files that run in its process.
import { declaredTests } from './declared-tests.ts';
import type { Node, Source } from './source.ts';
import { callsIn, contains, field } from './syntax.ts';
import { normalizedText } from './tokens.ts';

const ASSIGNMENTS = ['assignment', 'augmented_assignment', 'assignment_expression', 'augmented_assignment_expression'];
const OTHER_WRITES = ['global_statement', 'delete_statement', 'delete'];
const IMPORTS = ['import_statement', 'import_from_statement'];
/** A variable, or a field of the test itself. */
const OWN_TARGET = /^((self|this)\.)?[^.[]*$/;
const PATCHING =
  /patch|mock|spy|stub|fake|rewire|(set|del)attr|(define|set)Pro|\bassign\b|Reflect|reload|\b(exec|eval|vars|globals)\b|__dict__|\.modules\b|\benviron\b|(write|append|copy)_?(file|text|bytes)|rename|cpSync/i;
/** These only declare tests, or load code. */
const DECLARING = /^(describe|context|suite|require)\b|\bmark\./;

/**
 * It may if it runs new code outside its tests, or loads one of `newModules`. So it may if a new or edited test, or a
 * helper that one could call, writes to an object or patches something. `old` is null for a new file.
 */
export function mayLeak(old: Source | null, now: Source, newModules: readonly string[]): boolean {
  const tests = declaredTests(now).map(({ node }) => node);
  const oldTests = new Set((old ? declaredTests(old) : []).map(({ node }) => normalizedText(node)));
  const unchanged = tests.filter((node) => oldTests.has(normalizedText(node)));
  const calls = callsIn(now.root);
  const writes = [
    ...now.root.descendantsOfType(ASSIGNMENTS).filter((node) => !OWN_TARGET.test(field(node, 'left')?.text ?? '')),
    ...now.root.descendantsOfType(OTHER_WRITES),
    ...calls.filter(({ callee }) => PATCHING.test(callee)).map(({ node }) => node),
  ];
  if (writes.some((node) => !isInside(unchanged, node))) return true;

  const loads = [
    ...now.root.descendantsOfType(IMPORTS),
    ...calls.flatMap(({ callee, node }) => (/^(require|import)$/.test(callee) ? node : [])),
  ];
  if (loads.some(({ text }) => newModules.some((name) => text.includes(name)))) return true;
  const known = new Set(old ? callsOutsideTests(old) : []);
  return callsOutsideTests(now).some((call) => !known.has(call));
}

const isInside = (outers: readonly Node[], node: Node): boolean => outers.some((outer) => contains(outer, node));

function callsOutsideTests(source: Source): string[] {
  const tests = declaredTests(source).map(({ node }) => node);
  return callsIn(source.root)
    .filter(
      ({ callee, node }) =>
        !DECLARING.test(callee) && !isInside(tests, node) && !tests.some((test) => contains(node, test)),
    )
    .map(({ node }) => normalizedText(node));
}
