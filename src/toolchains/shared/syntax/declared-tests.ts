import type { TestCase } from '../test-case.ts';
import { ancestorsOf, type Node, type Source } from './source.ts';
import { marksOf, partsOf } from './syntax.ts';

/** A test as its file spells it. One declaration may give many results: a table, a loop, subtests. */
export interface DeclaredTest {
  source: Source;
  /** Null where the title is computed. */
  title: string | null;
  /** The node that holds the title. */
  name: Node;
  /** All of it, with its decorators. Rust's attributes stand before it. */
  node: Node;
}

const TEST_CALL = /^[xf]?(test|it|specify)(\.(only|skip|todo|concurrent|serial|fails|failing|each|for|\w+If))*($|[(`])/;
const RUST_TEST = /^#\[(\w+::)*(test|rstest|test_case)\b/m;
const FOR_RUST_TESTS = new RegExp(`${RUST_TEST.source}|^#\\[cfg\\((all\\()?\\s*test\\b`, 'm');

/** The outermost tests of a file. */
export function declaredTests(source: Source): DeclaredTest[] {
  const found = source.family === 'javascript' ? testCalls(source) : testFunctions(source);
  let end = 0;
  return found.filter(({ node }) => {
    if (node.startIndex < end) return false;
    end = node.endIndex;
    return true;
  });
}

function testCalls(source: Source): DeclaredTest[] {
  return source.root.descendantsOfType('call_expression').flatMap((node) => {
    const callee = node.childForFieldName('function')?.text ?? '';
    const [name, ...rest] = partsOf(node.childForFieldName('arguments'));
    if (!name || rest.length === 0 || !TEST_CALL.test(callee)) return [];
    const isFixed = /^(template_)?string$/.test(name.type) && !name.text.includes('${') && !/\.(each|for)/.test(callee);
    return { source, title: isFixed ? name.text.slice(1, -1).replace(/\\(.)/g, '$1') : null, name, node };
  });
}

function testFunctions(source: Source): DeclaredTest[] {
  return source.root
    .descendantsOfType(['function_definition', 'function_declaration', 'function_item'])
    .flatMap((node) => {
      const name = node.childForFieldName('name');
      const isTest =
        source.family === 'rust'
          ? RUST_TEST.test(marksOf(node))
          : (source.family === 'go' ? /^(Test(?!Main$)|Example|Fuzz)/ : /^test/).test(name?.text ?? '');
      if (!name || !isTest) return [];
      return {
        source,
        title: name.text,
        name,
        node: node.parent?.type === 'decorated_definition' ? node.parent : node,
      };
    });
}

const isTestItem = (node: Node): boolean =>
  /_item$|^use_declaration$/.test(node.type) && FOR_RUST_TESTS.test(marksOf(node));

/** Whether a node of a Rust file exists only for its tests. */
export const isInlineTest = (node: Node): boolean => [node, ...ancestorsOf(node)].some(isTestItem);

/** The outermost items of a Rust file that exist only for its tests. */
export function inlineTestItems({ family, root }: Source): Node[] {
  if (family !== 'rust') return [];
  return root
    .descendantsOfType(['mod_item', 'function_item', 'use_declaration', 'impl_item', 'struct_item', 'const_item'])
    .filter((node) => isTestItem(node) && !ancestorsOf(node).some(isTestItem));
}

/** The titles of the suites or classes around a test, to tell namesakes apart. */
export function suitesOf({ node }: DeclaredTest): string[] {
  return ancestorsOf(node).flatMap((outer) => {
    if (outer.type === 'class_definition') return outer.childForFieldName('name')?.text ?? [];
    const title = outer.type === 'call_expression' ? outer.childForFieldName('arguments')?.firstNamedChild : null;
    return title?.type === 'string' ? title.text.slice(1, -1) : [];
  });
}

/** The declaration that a result comes from, if its title is spelled out. */
export function declarationOf(test: TestCase, declared: readonly DeclaredTest[]): DeclaredTest | undefined {
  const words = (title: string): string[] => title.replace(/[[( ].*$/s, '').split(/::|\//);
  const namesakes = declared.filter(({ source, title }) => {
    if (title === null || (test.file !== null && test.file !== source.file)) return false;
    return (source.family === 'javascript' ? test.path : test.path.flatMap(words)).includes(title);
  });
  const closeness = (one: DeclaredTest): number =>
    Number(one.source.file === test.file) +
    Number(one.title === test.path.at(-1)) +
    suitesOf(one).filter((suite) => test.path.includes(suite)).length;
  return namesakes.length > 1 ? namesakes.sort((a, b) => closeness(b) - closeness(a))[0] : namesakes[0];
}
