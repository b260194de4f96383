import { importsOf, resolve, rootOf } from './names.ts';
import { memoised, type Node, type Source } from './source.ts';
import { statementsOf } from './statements.ts';
import {
  asCall,
  asOperation,
  bare,
  type Call,
  callsIn,
  choicesIn,
  contains,
  field,
  isEquality,
  partsOf,
  pathOf,
} from './syntax.ts';

export interface Assertion {
  node: Node;
  /** `equal` has two operands and `true` has one. Of any `other`, they are whatever it was given. */
  kind: 'equal' | 'true' | 'other';
  operands: Node[];
}

const EQUAL =
  /^(assert_?)?((deep|strict|almost|dict|list|tuple|set|sequence|count)*(equals?|eq_|eql)(values)?|is|same)$/i;
const EXPECT_EQUAL =
  /\)\.(resolves\.)?(toBe|toEqual|toStrictEqual|toBeCloseTo|toMatchObject|to\.(be\.|deep\.)?(equal|eql|eq))$/;
const TRUE = /^(assert_?|ok|true|truthy|isTrue|assertTrue|True)$/;
const ASSERTER =
  /^((t\.)?assert|strict)\b|^(self|cls|super\(.*\))\.(assert|fail)|^assert|^require\.[A-Z]|^pytest\.(raises|fail|warns)|^t\.(is|not|ok|true|false|equal|deepEqual|same|throws)/;
const BARE_ASSERTER = /^(ok|equal|(deep|not)?(strict)?equal|notdeep(strict)?equal|throws|rejects)$/i;
const GO_FAILURE = /^\w+\.(Errorf?|Fatalf?|Fail(Now)?)$/;

export const isGoFailure = ({ callee }: Call): boolean =>
  GO_FAILURE.test(callee) && !/^(fmt|errors|err\w*)\./.test(callee);

function holds(node: Node, condition: Node): Assertion {
  const operation = asOperation(bare(condition));
  return operation && isEquality(operation.operator)
    ? { node, kind: 'equal', operands: [operation.left, operation.right] }
    : { node, kind: 'true', operands: [bare(condition)] };
}

/** An assertion that was imported or kept under another name, as its library spells it. */
function spelledOut(source: Source, { node, callee }: Call): string {
  const root = rootOf(callee);
  const { module = '', name } = importsOf(source).get(root) ?? {};
  if (/^(node:)?assert(\/strict)?$/.test(module)) return `assert${name ? `.${name}` : ''}${callee.slice(root.length)}`;
  const value = root === callee ? resolve(source, field(node, 'function') ?? node) : null;
  return field(value, 'object') && ASSERTER.test(pathOf(value)) ? pathOf(value) : callee;
}

function fromCall(source: Source, call: Call): Assertion | [] {
  const { family } = source;
  const { node, args } = call;
  const callee = spelledOut(source, call);
  const name = callee.slice(callee.lastIndexOf('.') + 1);
  if (/^(chai\.)?expect(\.soft)?\(.*\)\.[\w.]+$/s.test(callee)) {
    const subject = callsIn(node).find((call) => /^(chai\.)?expect(\.soft)?$/.test(call.callee))?.args[0];
    if (!subject) return [];
    if (
      /\)\.toBeTruthy$/.test(callee) ||
      (EXPECT_EQUAL.test(callee) && args[0]?.type === 'true' && asOperation(subject))
    )
      return holds(node, subject);
    return {
      node,
      kind: EXPECT_EQUAL.test(callee) && args[0] ? 'equal' : 'other',
      operands: [subject, ...args].map(bare),
    };
  }
  if (!ASSERTER.test(callee) && !(family === 'javascript' && BARE_ASSERTER.test(callee))) return [];
  const [first, second] = (family === 'go' ? args.slice(1) : args).map(bare);
  if (EQUAL.test(name) && first && second) return { node, kind: 'equal', operands: [first, second] };
  return TRUE.test(name) && first ? holds(node, first) : { node, kind: 'other', operands: args };
}

/** Go asserts with `if got != want { t.Error() }`. */
function fromGoChoices(root: Node): Assertion[] {
  return choicesIn(root).flatMap(({ node, condition, branch }): Assertion | [] => {
    const calls = statementsOf(branch).flatMap((statement) => asCall(bare(statement)) ?? []);
    if (!calls.some(isGoFailure)) return [];
    const operation = asOperation(condition);
    if (operation?.operator === '!=') return { node, kind: 'equal', operands: [operation.left, operation.right] };
    const denied = condition.text.startsWith('!') ? field(condition, 'operand') : null;
    const comparison = asCall(denied);
    if (comparison?.name.endsWith('Equal') && comparison.args.length === 2)
      return { node, kind: 'equal', operands: comparison.args };
    return denied ? holds(node, denied) : { node, kind: 'other', operands: [condition] };
  });
}

const assertionsOf = memoised((source: Source): Assertion[] => [
  ...callsIn(source.root).flatMap((call) => fromCall(source, call)),
  ...source.root.descendantsOfType('assert_statement').map((node) => holds(node, partsOf(node)[0] ?? node)),
  ...(source.family === 'go' ? fromGoChoices(source.root) : []),
]);

export const assertionsIn = (source: Source, scope: Node): Assertion[] =>
  assertionsOf(source).filter(({ node }) => contains(scope, node));
