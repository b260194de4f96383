import type { TestSupport } from '../../language.ts';
import { commonAssertions } from '../../shared/syntax/assertions.ts';
import type { DeclaredTest } from '../../shared/syntax/declared-tests.ts';
import { isNamedTwice, testFunctions } from '../../shared/syntax/declared-tests.ts';
import type { FalseArguments, PlantingSite } from '../../shared/syntax/planting.ts';
import { calleesOf, restFor } from '../../shared/syntax/planting.ts';
import type { Source } from '../../shared/syntax/source.ts';
import { ancestorsOf } from '../../shared/syntax/source.ts';
import { indentOf, inserting } from '../../shared/syntax/splice.ts';
import { field, marksOf } from '../../shared/syntax/syntax.ts';
import { functionBodies, pathsBeside } from '../../shared/syntax/tests.ts';
import { docsIn, examplesIn } from './doc-tests.ts';

const UNITTEST: FalseArguments = [
  [/^assert(AlmostEqual|Is|Greater|GreaterEqual)$/, '(1, 2)'],
  [/^assert(NotEqual|IsNot|Less)$/, '(1, 1)'],
  [/^assert(List|Count|Sequence)Equal$/, '([1], [2])'],
  [/^assertDictEqual$/, '({1: 1}, {1: 2})'],
  [/^assert(True|IsNotNone)$/, '(None)'],
  [/^assert(False|IsNone)$/, '(1)'],
  [/^assertIn$/, '(1, [])'],
  [/^assertRaises$/, '(ValueError, int)'],
];

/** `assertEqual` hands each of these types to another method, which could be replaced by itself. */
const UNEQUAL = ['1, 2', "'a', 'b'", '[1], [2]', '(1,), (2,)', '{1}, {2}', '{1: 1}, {1: 2}'];

const SWITCHED_OFF = /fixture|abstract|\.skip\b|@skip\b|xfail|expectedFailure/;

export const tests: TestSupport = {
  declared: (source) => testFunctions(source, (name) => name.startsWith('test')).map(withDecorators),
  suitesOf: ({ node }) =>
    ancestorsOf(node).flatMap((outer) => (outer.type === 'class_definition' ? (field(outer, 'name')?.text ?? []) : [])),
  lastNamesakeWins: true,
  mayBeHelper: (test) => isNamedTwice(test) || /^@.*fixture/m.test(test.node.text),
  bodies: (source) =>
    /(^|\/)test[^/]*$|_test\.py$/.test(source.file)
      ? functionBodies(source, (_, fn) => !SWITCHED_OFF.test(marksOf(fn)))
      : [],
  assertions: commonAssertions,
  plantingSite,
  disable: ({ name }) => inserting(name.startIndex, 'off_'),
  pathsFor: (file) => pathsBeside(file, ['test_*.py', '*_test.py']),
  hasFixedPaths: false,
  docTests: { docsIn, examplesIn },
};

const withDecorators = (test: DeclaredTest): DeclaredTest =>
  test.node.parent?.type === 'decorated_definition' ? { ...test, node: test.node.parent } : test;

function falseAssertions(source: Source, isMethod: boolean): string[] {
  const calls = calleesOf(source).flatMap((callee) => {
    if (isMethod && callee === 'self.assertEqual') return UNEQUAL.map((pair) => `${callee}(${pair})`);
    if (callee === 'pytest.raises') return 'with pytest.raises(ValueError): pass';
    const rest = isMethod && callee.startsWith('self.') && restFor(UNITTEST, callee.slice(5));
    return rest ? callee + rest : [];
  });
  return source.root.descendantsOfType('assert_statement').length > 0 ? ['assert 1 == 2', ...calls] : calls;
}

function plantingSite({ source, node }: DeclaredTest): PlantingSite {
  const isMethod = ancestorsOf(node).some(({ type }) => type === 'class_definition');
  const indent = indentOf(source.text, node);
  return {
    at: source.text.indexOf('\n', node.endIndex) + 1 || source.text.length,
    // unittest runs a class in alphabetical order. These come last, in case another test disables the assertions.
    prefix: 'test_zz_planted_by_loki_',
    found: falseAssertions(source, isMethod),
    otherwise: 'raise AssertionError',
    spell: (name, assertion) => `${indent}def ${name}(${isMethod ? 'self, *args' : ''}):\n${indent}    ${assertion}`,
  };
}
