// The tests in a file, as far as its syntax shows them.

import { isTestFile } from '../../../core/checks/file-roles.ts';
import { declaredTests, isInlineTest } from './declared-tests.ts';
import { memoised, type Node, type Source } from './source.ts';
import { around, callsIn, FUNCTIONS, field, marksOf, unquoted } from './syntax.ts';

export interface WrittenTest {
  name: string;
  /** The function, with its decorators. */
  node: Node;
  fn: Node;
  body: Node;
}

const JS_TEST = /^(test|it|specify|t\.test|Deno\.test)(\.(only|concurrent|serial|sequential))*(\.(each|for)\b.*)?$/s;

export const isForTests = (file: string): boolean =>
  isTestFile(file) || /(^|\/)tests?\.rs$|_tests?\.rs$|(^|\/)(vitest|jest)\.setup\.|(^|\/)setupTests\./.test(file);

export const isTestCode = ({ file, family }: Source, node: Node): boolean =>
  isForTests(file) || (family === 'rust' && isInlineTest(node));

/** Tests that are skipped or meant to fail are left out: running them tells more. */
export const testsOf = memoised((source: Source): WrittenTest[] => {
  const { file, family, root } = source;
  if (family !== 'rust' && !isForTests(file)) return [];
  if (family === 'javascript') {
    return callsIn(root).flatMap(({ callee, args }) => {
      const fn = JS_TEST.test(callee) ? args.findLast(({ type }) => FUNCTIONS.includes(type)) : undefined;
      const body = field(fn, 'body');
      const isOff = args.some(({ type, text }) => type === 'object' && /\b(skip|todo|fails)\b/.test(text));
      return fn && body && !isOff ? { name: args[0] === fn ? '' : unquoted(args[0]), node: fn, fn, body } : [];
    });
  }
  return declaredTests(source).flatMap(({ name: { text: name, parent: fn }, node }) => {
    const body = field(fn, 'body');
    if (!fn || !body || around(fn, FUNCTIONS)) return [];
    const isOn = {
      python:
        /(^|\/)test[^/]*$|_test\.py$/.test(file) &&
        !/fixture|abstract|\.skip\b|@skip\b|xfail|expectedFailure/.test(marksOf(fn)),
      go: /^Test(?![a-z])/.test(name),
      rust: !/should_panic|ignore|test_case/.test(marksOf(fn)),
    }[family];
    return isOn ? { name, node, fn, body } : [];
  });
});
