import { type Assertion, assertionsIn, isGoFailure } from '../syntax/assertions.ts';
import { functionsOf } from '../syntax/functions.ts';
import { importsOf, rootOf } from '../syntax/names.ts';
import type { Source } from '../syntax/source.ts';
import { type Call, callsIn, contains, has, isConstant, marksOf, parametersOf } from '../syntax/syntax.ts';
import { testsOf, type WrittenTest } from '../syntax/tests.ts';
import type { Rule } from './rule.ts';

const CHECKS =
  /assert|expect|verif|check|should|must|ensure|validate|fail|raises|throws|reject|snapshot|unwrap|skip|^(get|find)(All)?By|^wait/i;
const NO_THROW =
  /(not?|n'?t|never|without)[ _]?\w*[ _]?(throw|rais|crash|panic|fail|error|exception|hang|warn)|smoke|compil|import|accept|allow|ignor/i;
const MAY_THROW = ['throw_statement', 'raise_statement', 'try_expression', 'satisfies_expression', 'macro_invocation'];

/** A change to tests alone has no mutants, so only its text can show that a new test checks nothing. */
export const noAssertion: Rule = {
  id: 'no-assertion',
  remedy: 'Assert the result. If the test only shows that nothing is thrown, say so in its name.',
  find: (source, { changedNames }) =>
    (changedNames.size > 0 ? [] : testsOf(source))
      .filter((test) => !NO_THROW.test(test.name) && !canFail(source, test))
      .map(({ name, fn }) => ({ node: fn, what: `has a test that asserts nothing: "${name}"`, key: `test ${name}` })),
};

/** Such as `assert.ok(true)` or `assertEqual(1, 1)`. */
const isEmpty = ({ kind, operands }: Assertion): boolean =>
  kind !== 'other' && operands.every((operand) => isConstant(operand) && !/^false$/i.test(operand.text));

function canFail(source: Source, { fn, body }: WrittenTest): boolean {
  const assertions = assertionsIn(source, body);
  if (!assertions.every(isEmpty) || has(body, MAY_THROW) || CHECKS.test(marksOf(fn))) return true;
  if (/@ts-expect-error|\.should\b|\)\.to\./.test(body.text)) return true;
  const others = callsIn(body).filter((call) => !assertions.some(({ node }) => contains(node, call.node)));
  return others.some((call) => mayAssert(source, call, ['self', 'this', ...parametersOf(fn)]));
}

/** By its name, or as a helper: one of this file, of a module for tests, or one that is handed the test's own handle. */
function mayAssert(source: Source, call: Call, handles: string[]): boolean {
  const { callee, name, args } = call;
  if (callee === 'expect') return false;
  const module = importsOf(source).get(rootOf(callee))?.module ?? '';
  return (
    CHECKS.test(name) ||
    isGoFailure(call) ||
    [rootOf(callee), ...args.map(({ text }) => text)].some((word) => handles.includes(word)) ||
    functionsOf(source).some(({ ownName }) => ownName === callee) ||
    /test|helper|support|util|^\.\/|^\.\w*$/.test(module)
  );
}
