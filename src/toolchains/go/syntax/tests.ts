import path from 'node:path';
import type { TestSupport } from '../../language.ts';
import type { Assertion } from '../../shared/syntax/assertions.ts';
import { commonAssertions, holds, isGoFailure } from '../../shared/syntax/assertions.ts';
import { isNamedTwice, testFunctions } from '../../shared/syntax/declared-tests.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { inserting } from '../../shared/syntax/splice.ts';
import { asCall, asOperation, bare, choicesIn, field } from '../../shared/syntax/syntax.ts';
import { functionBodies } from '../../shared/syntax/tests.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';

const TEST_NAME = /^(Test(?!Main$)|Example|Fuzz)/;

export const tests: TestSupport = {
  declared: (source) => testFunctions(source, (name, fn) => fn.type === 'function_declaration' && TEST_NAME.test(name)),
  mayBeHelper: isNamedTwice,
  bodies: (source) => functionBodies(source, (name) => /^Test(?![a-z])/.test(name)),
  // Go's assertion libraries take `t` first.
  assertions: (source) => [...commonAssertions(source, { leadingArguments: 1 }), ...fromChoices(source.root)],
  plantingSite: ({ source }) => ({
    at: source.text.length,
    prefix: 'TestPlantedByLoki',
    found: [],
    otherwise: 't.Error("planted")',
    spell: (name, assertion) => `func ${name}(t *testing.T) { ${assertion} }`,
  }),
  disable: ({ name }) => inserting(name.startIndex, 'off_'),
  pathsFor: (file) => [path.posix.join(path.posix.dirname(file), '*_test.go')],
  hasFixedPaths: true,
  // Go compiles all the test files of a folder together.
  compilationOf: (file) => file.replace(/[^/]*_test\.go$/, ''),
  followMove: () => [],
};

/** Go asserts with `if got != want { t.Error() }`. */
function fromChoices(root: Node): Assertion[] {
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
