import path from 'node:path';
import type { TestSupport } from '../../language.ts';
import type { Assertion } from '../../shared/syntax/assertions.ts';
import { commonAssertions, holds, isGoFailure } from '../../shared/syntax/assertions.ts';
import { type DeclaredTest, isNamedTwice, testFunctions } from '../../shared/syntax/declared-tests.ts';
import type { PlantingSite } from '../../shared/syntax/planting.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { inserting } from '../../shared/syntax/splice.ts';
import { asCall, asOperation, bare, choicesIn, field, partsOf } from '../../shared/syntax/syntax.ts';
import { functionBodies } from '../../shared/syntax/tests.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';

const TEST_NAME = /^(Test(?!Main$)|Example|Fuzz)/;

export const tests: TestSupport = {
  declared: (source) => testFunctions(source, (name, fn) => fn.type === 'function_declaration' && TEST_NAME.test(name)),
  mayBeHelper: isNamedTwice,
  bodies: (source) => functionBodies(source, (name) => /^Test(?![a-z])/.test(name)),
  // Go's assertion libraries take `t` first.
  assertions: (source) => [...commonAssertions(source, { leadingArguments: 1 }), ...fromChoices(source.root)],
  plantingSite,
  disable: ({ name }) => inserting(name.startIndex, 'off_'),
  pathsFor: (file) => [path.posix.join(path.posix.dirname(file), '*_test.go')],
  hasFixedPaths: true,
  // Go compiles all the test files of a folder together.
  compilationOf: (file) => file.replace(/[^/]*_test\.go$/, ''),
  followMove: () => [],
};

/** The planted test may use only what its file imports. A file of examples does not import `testing`, so it gets an example. */
function plantingSite({ source }: DeclaredTest): PlantingSite {
  const site = { at: source.text.length, found: [] };
  const test = tests.declared(source).find(({ title }) => /^Test(?![a-z])/.test(title ?? ''));
  const type = field(partsOf(field(test?.node, 'parameters'))[0], 'type')?.text;
  if (!type) {
    const spell = (name: string, output: string): string => `func ${name}() {\n\t${output}\n}`;
    return { ...site, prefix: 'Example_plantedByLoki', otherwise: '// Output: planted', spell };
  }
  const spell = (name: string, assertion: string): string => `func ${name}(t ${type}) { ${assertion} }`;
  return { ...site, prefix: 'TestPlantedByLoki', otherwise: 't.Error("planted")', spell };
}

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
