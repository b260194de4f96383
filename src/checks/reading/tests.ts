// The tests in a file, as far as its syntax shows them.

import { isTestFile } from '../../core/file-roles.ts';
import type { Node, Source } from '../languages/source.ts';
import { around, callsIn, FUNCTIONS, field, marksOf, outersOf, perSource, unquoted } from './syntax.ts';

export interface WrittenTest {
  name: string;
  /** The function, with its decorators. */
  node: Node;
  fn: Node;
  body: Node;
}

const RUST_TEST = /#\[(\w+::)?(test|rstest|test_case)\b|#\[cfg\((all\()?test\b/;
const JS_TEST = /^(test|it|specify|t\.test|Deno\.test)(\.(only|concurrent|serial|sequential))*(\.(each|for)\b.*)?$/s;

export const isForTests = (file: string): boolean =>
  isTestFile(file) || /(^|\/)tests?\.rs$|_tests?\.rs$|(^|\/)(vitest|jest)\.setup\.|(^|\/)setupTests\./.test(file);

export const isTestCode = ({ file, family }: Source, node: Node): boolean =>
  isForTests(file) ||
  (family === 'rust' &&
    [node, ...outersOf(node)].some((item) => item.type.endsWith('_item') && RUST_TEST.test(marksOf(item))));

/** Tests that are skipped or meant to fail are left out: running them tells more. */
export const testsOf = perSource((source: Source): WrittenTest[] => {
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
  return root.descendantsOfType(['function_definition', 'function_declaration', 'function_item']).flatMap((fn) => {
    const [name, body, marks] = [field(fn, 'name')?.text ?? '', field(fn, 'body'), marksOf(fn)];
    const isTest = {
      python:
        /^test/.test(name) &&
        !/fixture|abstract|\.skip\b|@skip\b|xfail|expectedFailure/.test(marks) &&
        /(^|\/)test[^/]*$|_test\.py$/.test(file),
      go: /^Test(?!Main$|[a-z])/.test(name),
      rust: /#\[(\w+::)?(test|rstest)\b/.test(marks) && !/should_panic|ignore/.test(marks),
    }[family];
    const node = fn.parent?.type === 'decorated_definition' ? fn.parent : fn;
    return isTest && body && !around(fn, FUNCTIONS) ? { name, node, fn, body } : [];
  });
});
