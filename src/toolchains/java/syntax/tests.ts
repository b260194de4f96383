// The tests of JUnit 3, 4 and 5 and of TestNG.
import path from 'node:path';
import type { TestSupport } from '../../language.ts';
import type { DeclaredTest } from '../../shared/syntax/declared-tests.ts';
import { type FalseArguments, type PlantingSite, restFor } from '../../shared/syntax/planting.ts';
import type { Node, Source } from '../../shared/syntax/source.ts';
import { indentOf, inserting, replacing, type Splice } from '../../shared/syntax/splice.ts';
import { field, partsOf, unquoted } from '../../shared/syntax/syntax.ts';
import { assertingChain, assertionStyle, assertions } from './assertions.ts';
import {
  annotationOf,
  annotationsOf,
  argumentsOf,
  classesAround,
  hasModifier,
  modifiersOf,
  nameOf,
  simpleName,
} from './nodes.ts';

const TEST_ANNOTATION = /^(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$/;
const TESTNG_SET_UP = /^((Before|After)[A-Z]\w*|DataProvider|Factory)$/;
const MAIN_SOURCES = /(^|\/)src\/main\/java\//;

const FALSE_ARGUMENTS: FalseArguments = [
  [/^assertEquals$/, '(1, 2)'],
  [/^assertNotEquals$/, '(1, 1)'],
  [/^assertTrue$/, '(false)'],
  [/^assertFalse$/, '(true)'],
  [/^assertNull$/, '("a")'],
  [/^assertNotNull$/, '((Object) null)'],
];

export const tests: TestSupport = {
  declared,
  suitesOf: ({ node }) => classesAround(node).map(nameOf),
  assertions,
  assertionStyle,
  plantingSite,
  // No framework runs a private method without annotations, and the class can still call it.
  disable: ({ node }) => replacing(modifiersOf(node) ?? node, 'private'),
  pathsFor(file) {
    if (!MAIN_SOURCES.test(file)) return ['**/*Test.java'];
    const own = file.replace(MAIN_SOURCES, '$1src/test/java/').replace(/\.java$/, 'Test.java');
    return [own, file.replace(/(^|\/)src\/main\/java\/.*$/, '$1src/test/**')];
  },
  hasFixedPaths: true,
  // A source set, such as src/test/java, is compiled as a whole.
  compilationOf: (file) => /^(.*\/)?src\/\w+\/java\//.exec(file)?.[0] ?? '',
  followMove,
};

/** A test with `@Disabled` or `@Ignore` is declared too. The runner reports it as skipped. */
function declared(source: Source): DeclaredTest[] {
  return source.root.descendantsOfType('method_declaration').flatMap((node) => {
    const name = field(node, 'name');
    if (!name || !field(node, 'body') || !isTest(node)) return [];
    const label = annotationOf(node, /^DisplayName$/)?.descendantsOfType('string_literal')[0];
    return { source, title: name.text, displayName: label && unquoted(label).replace(/\\(.)/g, '$1'), name, node };
  });
}

function isTest(method: Node): boolean {
  if (annotationOf(method, TEST_ANNOTATION)) return true;
  const owner = method.parent?.parent;
  if (!owner || !hasModifier(method, 'public') || field(method, 'type')?.type !== 'void_type') return false;
  // In TestNG, `@Test` on a class makes tests of its public methods.
  if (annotationOf(owner, /^Test$/)) return !annotationOf(method, TESTNG_SET_UP);
  const isJUnit3 = /TestCase$/.test(field(owner, 'superclass')?.text ?? '');
  return isJUnit3 && nameOf(method).startsWith('test') && annotationsOf(method).length === 0;
}

function plantingSite({ source, node }: DeclaredTest): PlantingSite {
  const own = nameOf(annotationOf(node, TEST_ANNOTATION));
  // A file with only parameterized tests need not import `Test`.
  const annotation = own && (simpleName(own) === 'Test' ? `@${own} ` : '@org.junit.jupiter.api.Test ');
  const modifier = node.parent?.type === 'interface_body' ? 'default' : 'public';
  return {
    at: node.endIndex,
    // JUnit 3 finds its tests by this first word.
    prefix: 'testPlantedByLoki',
    found: falseAssertions(source),
    otherwise: 'throw new AssertionError("planted")',
    spell: (name, assertion) =>
      `${indentOf(source.text, node)}${annotation}${modifier} void ${name}() { ${assertion}; }`,
  };
}

function falseAssertions({ root }: Source): string[] {
  // A helper such as `assertEquals(Cart, Cart)` hides the library's method, and would not take numbers.
  const takesOwnType = (parameter: Node): boolean =>
    !/^(Object|T|boolean|int|long|double)$/.test(field(parameter, 'type')?.text ?? '');
  const hidden = root
    .descendantsOfType('method_declaration')
    .filter((method) => partsOf(field(method, 'parameters')).some(takesOwnType))
    .map(nameOf);
  const calls = root.descendantsOfType('method_invocation').flatMap((last) => {
    const [first] = assertingChain(last);
    const owner = field(first, 'object')?.text;
    const name = nameOf(first);
    if (owner ? !/(^|\.)(Assert|Assertions|Truth)$/.test(owner) : hidden.includes(name)) return [];
    const isFluent = name === 'assertThat' && argumentsOf(first).length === 1 && nameOf(last) === 'isEqualTo';
    const rest = isFluent ? '(1).isEqualTo(2)' : restFor(FALSE_ARGUMENTS, name);
    return rest ? `${owner ? `${owner}.` : ''}${name}${rest}` : [];
  });
  return root.descendantsOfType('assert_statement').length > 0 ? ['assert 1 == 2', ...calls] : calls;
}

/** A file's package and the name of its class must match its path. */
function followMove(old: Source, now: Source): Splice[] {
  const [was, is] = [old, now].map(({ root }) => root.namedChildren.find(({ type }) => type === 'package_declaration'));
  const names = old.root
    .descendantsOfType(['identifier', 'type_identifier'])
    .filter(({ text }) => text === path.posix.parse(old.file).name);
  return [
    was ? replacing(was, is?.text ?? '') : inserting(0, is ? `${is.text} ` : ''),
    ...names.map((name) => replacing(name, path.posix.parse(now.file).name)),
  ];
}
