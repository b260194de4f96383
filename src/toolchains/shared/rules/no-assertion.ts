import path from 'node:path';
import { assertionsIn, isGoFailure } from '../syntax/assertions.ts';
import { functionsOf } from '../syntax/functions.ts';
import { importsOf, rootOf } from '../syntax/names.ts';
import { memoised, type Node, type Source } from '../syntax/source.ts';
import { asCall, bare, type Call, callsIn, contains, has, marksOf, namesIn, parametersOf } from '../syntax/syntax.ts';
import { isForTests, testsOf, type WrittenTest } from '../syntax/tests.ts';
import { statementsOf } from '../syntax/tokens.ts';
import type { Rule } from './rule.ts';

const CHECKS =
  /assert|expect|verif|check|should|must|ensure|validate|fail|raises|throws|reject|snapshot|compare|unwrap|panic|benchmark|skip|todo|^(get|find)(All)?By|^wait|^until|^test|test$|^(is|eq|ok|once)$/i;
const NO_THROW =
  /(not?|n'?t|never|without)[ _]?\w*[ _]?(throw|rais|crash|panic|fail|error|exception|hang|block|leak|reject|complain|warn)|smoke|compil|import|accept|allow|permit|toler|ignor|surviv|harmless|safe|no.?op\b|idempot|\bvalid|_valid|succe|runs|loads|renders|is_?(send|sync)|(^|[ _])(can|ok)([ _]|$)/i;
const SAYS_NO_THROW =
  /(#|\/\/|"""|\/\*).*(\b(not?|never|without|used to)\b|n't).{0,30}(throw|rais|crash|panic|fail|error|exception|blow|hang)|smoke test|>>> /i;

export const isMeantNotToThrow = ({ name, fn, body }: WrittenTest): boolean =>
  (NO_THROW.test(name) || SAYS_NO_THROW.test(fn.text)) &&
  statementsOf(body).some((statement) => !/^(pass|assert|expect|self\.assert)/.test(statement.text));

export const noAssertion: Rule = {
  id: 'no-assertion',
  remedy: 'Assert the result. If the test only shows that nothing is thrown, say so in its name.',
  find: (source) =>
    testsOf(source)
      .filter(
        (test) =>
          assertionsIn(source, test.body).length === 0 &&
          !hasOtherChecks(source, test) &&
          !isMeantNotToThrow(test) &&
          !isCompanion(source, test),
      )
      .map(({ name, fn }) => ({ node: fn, what: `has a test that asserts nothing: "${name}"`, key: `test ${name}` })),
};

/** Ends by doing something to an object, which other tests do too and assert on. It shows that this does not throw. */
function isCompanion(source: Source, test: WrittenTest): boolean {
  const last = statementsOf(test.body).at(-1);
  if (!last || /\b(expect|print\w*!?|console\.\w+)\(/.test(test.body.text)) return false;
  const isAction = asCall(bare(last)) !== null || /^(for|with|try|if)_/.test(last.type);
  if (
    !isAction ||
    !callsIn(last).some(({ callee, name }) => callee !== name || (/^[A-Z]/.test(name) && source.language.id !== 'go'))
  )
    return false;
  return callsIn(last).some(({ name }) => assertedCalls(source).has(name));
}

const assertedCalls = memoised((source: Source) => {
  const asserting = testsOf(source).filter(({ body }) => assertionsIn(source, body).length > 0);
  return new Set(asserting.flatMap(({ body }) => callsIn(body)).map(({ name }) => name));
});

/** Whether a test can fail in some way other than the assertions that stand in it: by a helper, a throw or a macro. */
export function hasOtherChecks(source: Source, { fn, body }: WrittenTest): boolean {
  const own = assertionsIn(source, body).map(({ node }) => node);
  const handles = source.language.id === 'python' ? [] : parametersOf(fn);
  return (
    /raises|expect|check|snapshot|@(?!pytest|mock|patch|unittest)/i.test(marksOf(fn)) ||
    checks(source, body, handles, own, 3)
  );
}

function checks(source: Source, body: Node, handles: string[], known: Node[], depth: number): boolean {
  if (has(body, ['throw_statement', 'raise_statement', 'try_expression', 'satisfies_expression'])) return true;
  if (/@ts-expect-error|\.should\b|\)\.to\.[\w.]+\s*(;|$)/m.test(body.text)) return true;
  if (body.descendantsOfType('macro_invocation').some(({ text }) => !/^(e?print|dbg|vec|format)/.test(text)))
    return true;
  const helpers =
    depth > 0
      ? functionsOf(source).filter((helper) => !contains(helper.node, body) && !contains(body, helper.node))
      : [];
  const used = new Set([...namesIn(body), ...callsIn(body).map(({ name }) => name)]);
  return (
    callsIn(body).some((call) => !known.some((node) => contains(node, call.node)) && mayCheck(source, call, handles)) ||
    helpers.some(
      (helper) =>
        used.has(helper.ownName) &&
        (assertionsIn(source, helper.body).length > 0 || checks(source, helper.body, [], [], depth - 1)),
    )
  );
}

function mayCheck(source: Source, call: Call, handles: string[]): boolean {
  const { callee, name, args } = call;
  if (/^console\./.test(callee) || (source.language.id === 'javascript' && callee === 'expect')) return false;
  if (CHECKS.test(name) || /assert|^cy\b|^super\b/i.test(callee) || isGoFailure(call) || handles.includes(callee))
    return true;
  if (args.some(({ text }) => text === 'self' || handles.includes(text))) return true;
  if (source.language.id === 'javascript' && handles.includes(rootOf(callee)) && !/mock|diagnostic|log/.test(callee))
    return true;
  if (source.language.id === 'go' && name === 'Run') return args.at(-1)?.type !== 'func_literal';
  // A method that this file does not define is inherited, and may well assert.
  if (/^(self|this)\.\w+$/.test(callee))
    return !/^(subTest|addCleanup)$/.test(name) && !source.text.includes(`def ${name}(`);
  const module = importsOf(source).get(rootOf(callee))?.module;
  if (!module) return false;
  if (source.language.id === 'python') return /^\.|(?<!unit|py)test|helper|util/.test(module);
  return (
    module.startsWith('.') &&
    (/helper|support/.test(module) ||
      /(^|\/)(tests?|spec)\//.test(path.join(path.dirname(source.file), module)) ||
      isForTests(module))
  );
}
