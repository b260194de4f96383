import type { TestSupport } from '../../language.ts';
import { commonAssertions } from '../../shared/syntax/assertions.ts';
import { isNamedTwice, testFunctions } from '../../shared/syntax/declared-tests.ts';
import type { Node, Source } from '../../shared/syntax/source.ts';
import { ancestorsOf } from '../../shared/syntax/source.ts';
import type { Splice } from '../../shared/syntax/splice.ts';
import { inserting, spliced } from '../../shared/syntax/splice.ts';
import { attributesOf, marksOf } from '../../shared/syntax/syntax.ts';
import { functionBodies } from '../../shared/syntax/tests.ts';
import { followFeatures } from '../features.ts';
import { docsIn, examplesIn, includedIn } from './doc-tests.ts';

const RUST_TEST = /^#\[(\w+::)*(test|rstest|test_case)\b/m;
const FOR_RUST_TESTS = new RegExp(`${RUST_TEST.source}|^#\\[cfg\\((all\\()?\\s*test\\b`, 'm');
const FALSE_ASSERTIONS = ['assert_eq!(1, 2)', 'assert_ne!(1, 1)', 'assert!(1 == 2)'];

export const tests: TestSupport = {
  declared: (source) => testFunctions(source, (_, fn) => RUST_TEST.test(marksOf(fn))),
  mayBeHelper: isNamedTwice,
  bodies: (source) => functionBodies(source, (_, fn) => !/should_panic|ignore|test_case/.test(marksOf(fn))),
  assertions: commonAssertions,
  plantingSite: ({ source, node }) => ({
    at: node.endIndex,
    prefix: 'planted_by_loki_',
    found: FALSE_ASSERTIONS.filter((assertion) => source.text.includes(assertion.slice(0, assertion.indexOf('(')))),
    otherwise: 'panic!()',
    // The file may import another macro under the name `test`, such as Tokio's.
    spell: (name, assertion) => `#[core::prelude::v1::test]\nfn ${name}() { ${assertion}; }`,
  }),
  disable: ({ node }) => inserting(node.startIndex, /#\[ignore\b/.test(marksOf(node)) ? '' : '#[ignore] '),
  pathsFor: (file) => [file, file.replace(/(^|\/)src\/.*$/, '$1tests/**')],
  hasFixedPaths: true,
  inline: { items, includes: (node) => [node, ...ancestorsOf(node)].some(isTestItem), transplant },
  docTests: { docsIn, includedIn, examplesIn },
  followManifest: followFeatures,
};

const isTestItem = (node: Node): boolean =>
  /_item$|^use_declaration$/.test(node.type) && FOR_RUST_TESTS.test(marksOf(node));

function items({ root }: Source): Node[] {
  return root
    .descendantsOfType(['mod_item', 'function_item', 'use_declaration', 'impl_item', 'struct_item', 'const_item'])
    .filter((node) => isTestItem(node) && !ancestorsOf(node).some(isTestItem));
}

function transplant(code: Source, tests: Source, splices: readonly Splice[]): string {
  const startOf = (item: Node): number => (attributesOf(item)[0] ?? item).startIndex;
  const isTopLevel = (item: Node): boolean => item.parent?.type === 'source_file';
  const taken = items(tests)
    .filter(isTopLevel)
    .map((item) => {
      const start = startOf(item);
      const end = item.endIndex;
      const inside = splices.filter((splice) => splice.start >= start && splice.end <= end);
      return spliced(tests.text.slice(0, end), inside).slice(start);
    });
  const own = items(code).filter(isTopLevel);
  const places = own.map((item, index) => ({ start: startOf(item), end: item.endIndex, text: taken[index] ?? '' }));
  const rest = taken.slice(own.length).map((text) => `\n${text}\n`);
  return spliced(code.text, [...places, inserting(code.text.length, rest.join(''))]);
}
