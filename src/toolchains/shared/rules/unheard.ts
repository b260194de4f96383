import { assertionsIn } from '../syntax/assertions.ts';
import { ancestorsOf, type Node, type Source } from '../syntax/source.ts';
import { asOperation, bare, FUNCTIONS, field, partsOf } from '../syntax/syntax.ts';
import { testsOf } from '../syntax/tests.ts';
import { statementsOf } from '../syntax/tokens.ts';
import type { Rule } from './rule.ts';

const ALWAYS_TRUE = ['generator_expression', 'tuple', ...FUNCTIONS];

/** A check in a test that can never fail. The test's other checks may notice every mutant, and still miss the fault. */
export const unheard: Rule = {
  id: 'unheard-assertion',
  remedy: 'Write it as an assertion that runs, and that can fail.',
  find: (source) =>
    testsOf(source).flatMap(({ body }) => [
      ...bareComparisons(body).map((node) => ({ node, what: 'compares two values and drops the result' })),
      ...alwaysTrue(source, body).map((node) => ({ node, what: 'asserts something that is always true' })),
      ...afterTheThrow(source, body).map((node) => ({ node, what: 'asserts after the call that is meant to throw' })),
    ]),
};

/** Whether this is `with pytest.raises(…):`, `assert.throws(…)` or the like. */
const expectsError = (node: Node): boolean =>
  /^(with_statement|call|call_expression)$/.test(node.type) &&
  /^[^(]*(raises|throws|rejects|warns)\w*\(/i.test(node.text.slice(0, 80));

/** One that stands deeper in the test may be there for the error that it throws. */
const bareComparisons = (body: Node): Node[] =>
  statementsOf(body).filter(
    (statement) =>
      statement.type === 'expression_statement' && /^[!=]==?$/.test(asOperation(bare(statement))?.operator ?? ''),
  );

/** A generator, a tuple or a function is true whatever it holds. */
const alwaysTrue = (source: Source, body: Node): Node[] =>
  assertionsIn(source, body).flatMap(({ node, kind, operands: [operand] }) => {
    // A generator that is a call's only argument takes the place of the list of arguments.
    const isGiven = field(node, 'arguments')?.type === 'generator_expression' && /^[\w.]*True\(/.test(node.text);
    return isGiven || (kind === 'true' && ALWAYS_TRUE.includes(operand?.type ?? '')) ? node : [];
  });

/** The block that must throw ends with an assertion. If an earlier statement throws, that assertion never runs. */
const afterTheThrow = (source: Source, body: Node): Node[] =>
  assertionsIn(source, body).flatMap(({ node }) => {
    const ancestors = ancestorsOf(node);
    const at = ancestors.findIndex(({ type }) => /^(statement_)?block$/.test(type));
    const statements = partsOf(ancestors[at]);
    const isLast = statements.length > 1 && statements.at(-1)?.startIndex === node.startIndex;
    // The block belongs to a `with`, or to a callback that is a call's first argument. A later one examines the error.
    const [holder, list, call] = ancestors.slice(at + 1);
    const owner = holder?.type === 'with_statement' ? holder : partsOf(list)[0]?.id === holder?.id ? call : null;
    return isLast && owner && expectsError(owner) && !/Assertion/.test(owner.text) ? node : [];
  });
