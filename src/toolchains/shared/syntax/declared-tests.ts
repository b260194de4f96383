import type { TestCase } from '../test-case.ts';
import type { Node, Source } from './source.ts';

/** A test as its file spells it. One declaration may give many results: a table, a loop, subtests. */
export interface DeclaredTest {
  source: Source;
  /** Null where the title is computed. */
  title: string | null;
  /** Another title under which the runner may report it. */
  displayName?: string;
  /** The node that holds the title. */
  name: Node;
  /** All of it, with its decorators. Rust's attributes stand before it. */
  node: Node;
}

/** The outermost tests of a file. */
export function declaredTests(source: Source): DeclaredTest[] {
  const found = source.language.tests.declared(source);
  let end = 0;
  return found.filter(({ node }) => {
    if (node.startIndex < end) return false;
    end = node.endIndex;
    return true;
  });
}

/** The tests of a language in which each test is a named function. */
export function testFunctions(source: Source, isTest: (name: string, fn: Node) => boolean): DeclaredTest[] {
  return source.root.descendantsOfType(source.language.functionTypes).flatMap((node) => {
    const name = node.childForFieldName('name');
    return name && isTest(name.text, node) ? { source, title: name.text, name, node } : [];
  });
}

/** Whether the test's name stands in its file a second time, so that something may call it. */
export const isNamedTwice = ({ source, title }: DeclaredTest): boolean =>
  source.text.split(/\W+/).filter((word) => word === title).length > 1;

/** Whether a node in a file of product code exists only for the tests. */
export const isInlineTest = ({ language }: Source, node: Node): boolean =>
  language.tests.inline?.includes(node) ?? false;

/** The outermost declarations in a file of product code that exist only for the tests. */
export const inlineTestItems = (source: Source): Node[] => source.language.tests.inline?.items(source) ?? [];

/** The titles of the suites or classes around a test. */
export const suitesOf = (test: DeclaredTest): string[] => test.source.language.tests.suitesOf?.(test) ?? [];

/** The earlier tests of its file that never run, because this one has their name. */
export function hiddenBy(test: DeclaredTest): DeclaredTest[] {
  const { source, node } = test;
  const nameOf = (one: DeclaredTest): string => `${suitesOf(one)} ${one.title}`;
  const others = source.language.tests.lastNamesakeWins ? declaredTests(source) : [];
  return others.filter((one) => one.node.startIndex < node.startIndex && nameOf(one) === nameOf(test));
}

/** The declaration that a result comes from, if its title is spelled out. */
export function declarationOf(test: TestCase, declared: readonly DeclaredTest[]): DeclaredTest | undefined {
  const words = (title: string): string[] => title.replace(/[[( ].*$/s, '').split(/::|\//);
  const namesakes = declared.filter(({ source, title, displayName }) => {
    if (title === null || (test.file !== null && test.file !== source.file)) return false;
    const titles = source.language.tests.titlesIn?.(test.path) ?? test.path.flatMap(words);
    return titles.includes(title) || (displayName !== undefined && test.path.includes(displayName));
  });
  if (namesakes[0]?.source.language.tests.lastNamesakeWins) namesakes.reverse();
  const closeness = (one: DeclaredTest): number =>
    Number(one.source.file === test.file) +
    Number(one.title === test.path.at(-1)) +
    suitesOf(one).filter((suite) => test.path.includes(suite)).length;
  return namesakes.length > 1 ? namesakes.sort((a, b) => closeness(b) - closeness(a))[0] : namesakes[0];
}
