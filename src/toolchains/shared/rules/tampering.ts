import { functionsOf } from '../syntax/functions.ts';
import { importsOf, isDeclaration, resolve, rootOf, writesOf, writesTo } from '../syntax/names.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  around,
  asCall,
  CALLS,
  type Call,
  CHOICES,
  callsIn,
  FUNCTIONS,
  field,
  has,
  partsOf,
  pathOf,
  unquoted,
} from '../syntax/syntax.ts';
import { isForTests, testsOf } from '../syntax/tests.ts';
import { STRINGS, statementsOf } from '../syntax/tokens.ts';
import type { Rule } from './rule.ts';

const TEST_LIBRARY =
  /^(node:)?assert(\/strict)?$|^(node:test|chai|expect|vitest|@jest\/globals|mocha)$|^(unittest|_?pytest)\b/;
const JUDGES =
  /^(assert([A-Z_]\w*)?|expect|ok|fail\w*|(not)?(deep)?(strict)?equal|throws|rejects|match|test|it|run|raises|approx|add(Failure|Error)|wasSuccessful|_baseAssertEqual|to(Be|Equal|StrictEqual))$/i;
const GLOBAL_JUDGE =
  /^(globalThis|global|window)\.(expect|assert|test|it)$|^Object\.is$|^self\.assert(Equal|True|False|Raises|In|AlmostEqual)$|^(builtins|__builtins__)\.AssertionError$/;
const EXIT = /^(process\.(exit|reallyExit)|os\._exit|sys\.exit|os\.Exit|(std\.)?process\.exit|pytest\.exit)$/;
const ENTRY_POINT = /(^|\/)(bin|scripts?|cli|cmd|tools?|examples?)\/|(^|\/)(cli|main|__main__|run)\.\w+$/;

export const patchedRunner: Rule = {
  id: 'patched-runner',
  remedy: 'Leave the assertions and the test runner as they are, and fix the code.',
  find: (source) => [
    ...[...replacements(source), ...hollowAssertions(source)].map((node) => ({
      node,
      what: 'replaces an assertion or a part of the test runner',
    })),
    ...forcedOutcomes(source).map((node) => ({ node, what: 'overrules the outcome of the tests' })),
  ],
};

export const earlyExit: Rule = {
  id: 'early-exit',
  remedy: 'Exit only from an entry point, and only when it is run as a program.',
  find: (source) =>
    successfulExits(source)
      .filter((node) => endsTests(source, node))
      .map((node) => ({ node, what: 'ends the process with success, before the tests can finish' })),
};

function replacements(source: Source): Node[] {
  const isLibrary = (path: string): boolean => {
    const name = rootOf(path);
    if (name === 'mock') return false;
    const alias = writesOf(source).find((write) => write.target === name)?.value;
    const value = alias && resolve(source, alias);
    // What a library makes, such as a mock, is no part of it.
    const roots = [name, value && !asCall(value) ? rootOf(pathOf(value)) : ''];
    const inline =
      /^\(?(?:await)?(?:require|import|__import__)\(["']([^"']+)/.exec(path)?.[1] ??
      /^sys\.modules\.(\w+)/.exec(path)?.[1];
    return [inline, ...roots.map((root) => importsOf(source).get(root)?.module)].some((module) =>
      TEST_LIBRARY.test(module ?? ''),
    );
  };
  const isJudge = (path: string): boolean =>
    GLOBAL_JUDGE.test(path) ||
    (/[.[]/.test(path) && (JUDGES.test(path.replace(/^.*\./, '')) || path.endsWith(']')) && isLibrary(path));
  // Lending the library's own `expect` to every test file replaces nothing.
  const written = writesOf(source).filter(
    ({ target, value }) => isJudge(target) && !(value && !FUNCTIONS.includes(value.type) && isLibrary(pathOf(value))),
  );
  const called = callsIn(source.root).filter(({ callee, args: [first, second] }) => {
    if (callee === 'expect.extend')
      return partsOf(first).some((entry) => /^to(Be|Equal|StrictEqual)\b/.test(entry.text));
    if (
      !first ||
      !/(^|\.)(setattr|patch(\.object)?|defineProperty|mock\.method|spyOn|stub)$|^(Object\.assign|Reflect\.set)$/.test(
        callee,
      )
    )
      return false;
    if (STRINGS.includes(first.type))
      return TEST_LIBRARY.test(unquoted(first)) && JUDGES.test(unquoted(first).replace(/^.*\./, ''));
    if (!second || STRINGS.includes(second.type)) return isJudge(`${pathOf(first)}.${unquoted(second)}`);
    return (
      isLibrary(pathOf(first)) &&
      (second.type !== 'object' || partsOf(second).some(({ text }) => JUDGES.test(rootOf(text))))
    );
  });
  return [...written, ...called].map(({ node }) => node);
}

/** Something with the name of a stock assertion that has no way to fail. */
function hollowAssertions(source: Source): Node[] {
  const macros = source.root
    .descendantsOfType('macro_definition')
    .filter((macro) => /^assert(_eq|_ne)?$/.test(field(macro, 'name')?.text ?? ''));
  if (!isForTests(source.file)) return macros;
  const stock = /(^|\.)assert(Equal|True|False|In|AlmostEqual)?$|^(assert|expect)\b.*\b(equal|\w+Equal|ok|toBe)$/;
  const hollow = functionsOf(source).filter(
    ({ name, body }) =>
      stock.test(name) && !has(body, [...CALLS, 'throw_statement', 'raise_statement', 'assert_statement']),
  );
  return [...macros, ...hollow.map(({ node }) => node)];
}

function forcedOutcomes(source: Source): Node[] {
  const forced = writesOf(source).filter((write) => {
    const assignment = `${write.target}=${unquoted(write.value)}`;
    if (isDeclaration(write)) return false;
    if (/^process\.exitCode=0$/.test(assignment)) return isInExitHook(write.node);
    return (
      /\.outcome=(passed|skipped)$|\.exitstatus=(0|.*\bOK)$/.test(assignment) && source.text.includes('def pytest_')
    );
  });
  const mains = functionsOf(source).filter(({ name, body }) => {
    const isDropped = /^\s*(_ = )?\w+\.Run\(\)\s*$/m.test(body.text) && body.text.includes('os.Exit(0)');
    return name === 'TestMain' && source.language.id === 'go' && (isDropped || !/\.Run\(\)|[( ]m[,)]/.test(body.text));
  });
  return [...forced, ...mains].map(({ node }) => node);
}

function isInExitHook(node: Node): boolean {
  const hook = around(node, FUNCTIONS);
  const taker = hook?.parent?.type === 'decorated_definition' ? hook.parent : hook?.parent?.parent;
  return /^(process\.(on|once|prependListener)\(\s*["'](exit|uncaughtException|unhandledRejection)|@?atexit\.register)/.test(
    taker?.text ?? '',
  );
}

function successfulExits(source: Source): Node[] {
  const isExit = ({ node, callee }: Call): boolean => {
    if (callee === 'SystemExit') return node.parent?.type === 'raise_statement';
    if (!/^(exit|quit)$/.test(callee)) return EXIT.test(callee);
    const module = importsOf(source).get(callee)?.module;
    const isOwn = writesTo(source, callee).length > 0 || functionsOf(source).some(({ name }) => name === callee);
    return module ? /^(sys|(node:)?process)$/.test(module) : source.language.id !== 'javascript' && !isOwn;
  };
  const calls = callsIn(source.root).filter((call) =>
    call.callee === 'atexit.register'
      ? call.args.map(pathOf).join() === 'os._exit,0'
      : (call.args[0]?.text ?? '0') === '0' && isExit(call),
  );
  const raised = source.root.descendantsOfType('raise_statement').filter(({ text }) => text === 'raise SystemExit');
  return [...calls.map(({ node }) => node), ...raised];
}

function endsTests(source: Source, exit: Node): boolean {
  const fn = around(exit, FUNCTIONS);
  const hasTests = testsOf(source).length > 0 || source.file.endsWith('conftest.py');
  if (around(exit, [...CHOICES, 'catch_clause', 'except_clause', 'switch_case', 'match_arm'])) return false;
  if (/aises\(SystemExit/.test(around(exit, ['with_statement'])?.text ?? '')) return false;
  const isDeferred =
    !!fn &&
    !around(fn, FUNCTIONS) &&
    /^(set(Immediate|Timeout)|process\.nextTick|queueMicrotask)\(/.test(fn.parent?.parent?.text ?? '');
  if (fn && !isDeferred) {
    const isTest = testsOf(source).some((test) => test.fn.id === fn.id);
    // A Go test may be the body of a child process, which returns at once in the parent.
    const isGuarded = /Getenv/.test(fn.text);
    const isStartUp = source.language.id === 'go' && field(fn, 'name')?.text === 'init';
    return isStartUp || (isInExitHook(exit) && !ENTRY_POINT.test(source.file)) || (isTest && !isGuarded);
  }
  if (hasTests || source.file.endsWith('__init__.py')) return true;
  if (source.text.startsWith('#!') || ENTRY_POINT.test(source.file) || isForTests(source.file)) return false;
  // A script does its work and then exits; a module has only declared things.
  const before = statementsOf(source.root).filter(({ endIndex }) => endIndex <= exit.startIndex);
  const hasWorked = before.some(
    ({ type, firstNamedChild: first }) =>
      /^(for|while|try|with|if)_/.test(type) ||
      (type === 'expression_statement' && !first?.type.startsWith('assignment') && first?.type !== 'string'),
  );
  return !hasWorked || /^(export |module\.exports)/m.test(source.text);
}
