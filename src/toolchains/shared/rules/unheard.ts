import { type Assertion, assertionsIn } from '../syntax/assertions.ts';
import { functionsOf } from '../syntax/functions.ts';
import { resolve } from '../syntax/names.ts';
import { ancestorsOf, type Node, type Source } from '../syntax/source.ts';
import {
  around,
  asCall,
  asOperation,
  bare,
  callsIn,
  choicesIn,
  contains,
  field,
  has,
  IFS,
  isEquality,
  LOOPS,
  namesIn,
  ownNodes,
  parametersOf,
  partsOf,
  RETURNS,
} from '../syntax/syntax.ts';
import { isTestCode, testsOf, type WrittenTest } from '../syntax/tests.ts';
import { normalizedText, statementsOf } from '../syntax/tokens.ts';
import type { Rule, RuleHit } from './rule.ts';

const LOGS =
  /^(console\.\w+|print|(log|logger|logging|warnings|traceback)\.\w+|t\.(Logf?|Skipf?|diagnostic|skip|todo)|fmt\.Print\w*|pytest\.(skip|xfail)|self\.skipTest|(process|sys)\.std(out|err)\.write|.*\.format|str|repr|String)$/;

/** An assertion whose failure would reach nobody, as it is caught or never runs. */
export const unheard: Rule = {
  id: 'unheard-assertion',
  remedy: 'Let the assertion run, and let its failure fail the test.',
  find(source) {
    const tests = testsOf(source);
    const hitsIn = (scope: Node, test?: WrittenTest): RuleHit[] =>
      assertionsIn(source, scope).flatMap((assertion) => {
        const { node } = assertion;
        const outers = ancestorsOf(node).filter((outer) => contains(scope, outer));
        if (outers.some((outer) => swallows(source, outer, assertion)))
          return { node, what: 'has an assertion whose failure is swallowed' };
        const isDead =
          test && (neverStarts(source, test) || outers.some((outer) => bypasses(source, test, outer, assertion)));
        return isDead ? { node, what: 'has an assertion that never runs, or runs only when it holds' } : [];
      });
    const inHelpers = (tests.length > 0 ? functionsOf(source) : [])
      .filter(({ node, isAnonymous, isNested }) => !isAnonymous && !isNested && isTestCode(source, node))
      .filter(({ node }) => !tests.some((test) => contains(node, test.fn)))
      .flatMap(({ body }) => hitsIn(body).slice(0, 1));
    return [
      ...inHelpers,
      ...tests.flatMap((test) =>
        [...hitsIn(test.body, test), ...onlyLogged(source, test), ...unasserted(source, test)].slice(0, 1),
      ),
    ];
  },
};

/** A helper of this file that runs its callback and ignores what that throws. */
const isMuffler = (source: Source, name: string): boolean =>
  functionsOf(source).some(
    (helper) =>
      helper.name === name &&
      helper.body.descendantsOfType('try_statement').some((attempt) => {
        const runsIt = callsIn(attempt).some(({ callee }) => parametersOf(helper.node).includes(callee));
        return (
          runsIt &&
          !around(attempt, LOOPS) &&
          !has(attempt, RETURNS) &&
          partsOf(attempt).some((clause) => isDeaf(source, clause))
        );
      }),
  );

function swallows(source: Source, outer: Node, { node, kind }: Assertion): boolean {
  const body = field(outer, 'body');
  if (outer.type === 'try_statement' && body && contains(body, node)) {
    const isRetry =
      around(outer, LOOPS) && (has(outer, ['break_statement', ...RETURNS]) || /sleep|timeout/i.test(outer.text));
    const sequel = partsOf(outer).find(({ type }) => type === 'else_clause') ?? outer.nextNamedSibling;
    const isMeantToThrow = /^(else:\s*)?(\w+\.fail\(|throw |raise )/.test(sequel?.text ?? '');
    return !isRetry && !isMeantToThrow && partsOf(outer).some((clause) => isDeaf(source, clause));
  }
  if (outer.type === 'with_statement' && body && contains(body, node)) {
    const manager = partsOf(outer)[0]?.text ?? '';
    return (
      /suppress\(.*\b(AssertionError|(Base)?Exception)\b/.test(manager) ||
      (kind === 'equal' && /aises\(AssertionError\)$/.test(manager))
    );
  }
  const call = asCall(outer);
  if (call && isMuffler(source, call.callee)) return true;
  if (call?.name === 'catch_unwind') return /^(let _\w* =|(\w+::)*catch_unwind)/.test(outer.parent?.text ?? '');
  const [handler] = call?.name === 'catch' ? call.args : [];
  const handling = field(handler, 'body');
  return handling ? !contains(handling, node) && onlyLogs(source, handling) : LOGS.test(handler?.text ?? '');
}

function isDeaf(source: Source, clause: Node): boolean {
  const block = partsOf(clause).at(-1);
  if (!block) return false;
  if (clause.type === 'finally_clause') return statementsOf(block).some(({ type }) => RETURNS.includes(type));
  if (clause.type !== 'catch_clause' && clause.type !== 'except_clause') return false;
  const caught = clause.text.slice(0, block.startIndex - clause.startIndex);
  return /^catch|^except\s*:|\b(AssertionError|(Base)?Exception)\b/.test(caught) && onlyLogs(source, block);
}

/** Whatever else a handler does, such as to keep the error for later, may be a way of failing. */
function onlyLogs(source: Source, block: Node): boolean {
  const acts = [
    'throw_statement',
    'raise_statement',
    'assignment',
    'assignment_expression',
    'augmented_assignment',
    'augmented_assignment_expression',
    'update_expression',
    'assignment_statement',
    'inc_statement',
  ];
  const isIdle = ({ kind, operands }: Assertion): boolean => kind === 'true' && /^true$/i.test(operands[0]?.text ?? '');
  const assertions = assertionsIn(source, block);
  const isLog = ({ callee, node }: { callee: string; node: Node }): boolean =>
    LOGS.test(callee) || assertions.some((idle) => idle.node.id === node.id);
  return block.type !== 'identifier' && !has(block, acts) && assertions.every(isIdle) && callsIn(block).every(isLog);
}

/** In Python a later test of the same name replaces this one, and unittest never steps a generator or a coroutine. */
function neverStarts(source: Source, { fn, node, name }: WrittenTest): boolean {
  const replaces = (other: WrittenTest): boolean =>
    other.name === name && other.node.startIndex > node.startIndex && other.node.parent?.id === node.parent?.id;
  if (source.language.id === 'python' && testsOf(source).some(replaces)) return true;
  const bases = field(around(fn, ['class_definition']), 'superclasses')?.text ?? '';
  if (!/^\((unittest\.)?TestCase\)$/.test(bases) || fn.parent?.type === 'decorated_definition') return false;
  return fn.text.startsWith('async') || ownNodes(fn, ['yield']).length > 0;
}

function bypasses(source: Source, test: WrittenTest, outer: Node, { node, kind, operands }: Assertion): boolean {
  const exit = statementsOf(outer).find((statement) => RETURNS.includes(bare(statement).type));
  if (exit && exit.endIndex <= node.startIndex && around(node, ['function_declaration'])?.parent?.id !== outer.id)
    return true;
  if (followsThrow(outer, node, kind)) return true;
  if (/^setTimeout\(.*\)\.unref$/s.test(asCall(outer)?.callee ?? '')) return true;
  if (LOOPS.includes(outer.type)) {
    const range = field(outer, 'right') ?? field(outer, 'value');
    const items = range && resolve(source, range);
    const isNeverFilled =
      range?.type !== 'identifier' ||
      source.text.split(new RegExp(`\\b${range.text.replaceAll('$', '\\$')}\\b`)).length <= 3;
    return /^(\[\s*\]|\(\)|range\(0\)|0\.\.0)$/.test(items?.text ?? '') && isNeverFilled;
  }
  if (IFS.includes(outer.type)) {
    const condition = field(outer, 'condition');
    const branch = field(outer, 'consequence');
    if (!condition || !branch || !contains(branch, node)) return false;
    const guard = asOperation(bare(condition));
    const pair = (sides: Node[]): string => sides.map(normalizedText).sort().join();
    const isOwnGuard =
      kind === 'equal' && guard && isEquality(guard.operator) && pair([guard.left, guard.right]) === pair(operands);
    return /^(false|0)$/i.test(bare(condition).text) || (!!isOwnGuard && !field(outer, 'alternative'));
  }
  const isLocal = /^function_(declaration|definition)$/.test(outer.type) && outer.parent?.id === test.body.id;
  const name = isLocal
    ? field(outer, 'name')?.text
    : outer.type === 'arrow_function' &&
      outer.parent?.type === 'variable_declarator' &&
      field(outer.parent, 'name')?.text;
  return !!name && namesIn(test.body).filter((other) => other === name).length === 1;
}

const expectsThrow = (node: Node): boolean =>
  node.type === 'with_statement'
    ? /aises(Regex)?\(/.test(partsOf(node)[0]?.text ?? '')
    : /^assert\.(throws|rejects)$/.test(asCall(node)?.callee ?? '');

/** It ends a block that has to throw, after the call that does. */
function followsThrow(outer: Node, assertion: Node, kind: Assertion['kind']): boolean {
  const block = expectsThrow(outer) && field(asCall(outer)?.args[0] ?? outer, 'body');
  const [last, ...earlier] = block ? statementsOf(block).toReversed() : [];
  const couldThrow = kind !== 'equal' && callsIn(assertion).some(({ node }) => node.id !== assertion.id);
  return !!last && bare(last).id === assertion.id && !couldThrow && earlier.some((one) => asCall(bare(one)));
}

/** A comparison that stands alone. A test with no assertion at all is another rule's. */
function unasserted(source: Source, { fn }: WrittenTest): RuleHit[] {
  if (assertionsIn(source, fn).length === 0) return [];
  return ownNodes(fn, ['expression_statement'])
    .filter((node) => /^[=!]==?$/.test(asOperation(bare(node))?.operator ?? ''))
    .filter((node) => !ancestorsOf(node).some(({ type }) => type === 'with_statement' || type === 'try_statement'))
    .map((node) => ({ node, what: 'has a comparison that nothing asserts' }));
}

/** In Go, a comparison with what was wanted that ends in a log line or a skip. */
function onlyLogged(source: Source, { body }: WrittenTest): RuleHit[] {
  if (source.language.id !== 'go') return [];
  return choicesIn(body)
    .filter(
      ({ condition, branch }) =>
        asOperation(condition)?.operator === '!=' &&
        /\b(got|want|expected)\b/.test(condition.text) &&
        /\b(want|expected)\b/.test(condition.text + branch.text),
    )
    .filter(
      ({ node, branch }) =>
        !field(node, 'alternative') && !has(branch, ['continue_statement', ...RETURNS]) && onlyLogs(source, branch),
    )
    .map(({ node }) => ({ node, what: 'only logs a wrong result' }));
}
