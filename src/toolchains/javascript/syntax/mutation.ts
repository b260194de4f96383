// Writes the switches into JavaScript and TypeScript. kit/probes/mutants holds the part that runs with the tests.

import { shipped } from '../../../system/paths.ts';
import type { Edit, MutationSupport, Wrap } from '../../mutation.ts';
import { isComputedResult } from '../../shared/mutation/computed.ts';
import { insertion, wrapping } from '../../shared/mutation/wraps.ts';
import type { Source } from '../../shared/syntax/source.ts';
import { inserting, type Splice } from '../../shared/syntax/splice.ts';
import { bare, field, partsOf } from '../../shared/syntax/syntax.ts';
import { isDocstring } from '../../shared/syntax/tokens.ts';
import { scriptsIn } from './embedded.ts';
import { isExempt, isUndefined, isValue, statementAt } from './statements.ts';

export const mutation: MutationSupport = { isExempt, statementAt, isValue, switchFor, prelude, testHooks };

const isTyped = ({ grammar }: Source): boolean => grammar !== 'tree-sitter-javascript';

/** Every wrap of an expression starts with a name, so that it cannot continue a line that ends without a semicolon. */
function switchFor(edit: Edit, id: number, source: Source): Wrap | null {
  const { node } = edit;
  const isOn = `__lokiOn(${id})`;
  // `never` keeps the types that TypeScript infers, and so the types that other files see.
  const never = isTyped(source) ? ' as never' : '';
  const instead = (other: string): Wrap => wrapping(node, ` __lokiSame(${isOn} ? (${other})${never} : (`, '))');
  switch (edit.kind) {
    case 'skip':
      return wrapping(node, `{ if (!${isOn}) { `, ' } }');
    case 'negate':
      return wrapping(node, ` __lokiSame(${isOn} === !(`, '))');
    case 'stop':
      return instead(node.parent?.type === 'for_in_statement' ? '[]' : 'false');
    case 'constant':
      // The switches would replace `undefined` by `undefined`. They are shown `null` instead, which they replace by a string.
      if (isUndefined(bare(node)))
        return wrapping(node, ` __lokiSame(__lokiValue(${id}, false, (${isOn}, null${never})) || (`, '))');
      return wrapping(node, ` __lokiValue(${id}, ${isComputedResult(node)}, ${isOn} ? undefined${never} : (`, '))');
    case 'undo':
      return instead(edit.text);
    case 'rethrow': {
      const body = field(node, 'body');
      const error = field(node, 'parameter');
      const thrown = error?.type === 'identifier' ? error.text : 'new globalThis.Error("passed on")';
      const at = (body?.startIndex ?? 0) + 1;
      return body && insertion(at, ` if (${isOn}) throw ${thrown};`);
    }
  }
}

/**
 * An expression that loads the switches with Node's own `require`, past any bundler and any test runner's mocks.
 * A script that a test runs in `node:vm` has no `process`. The test made that script's global object, so the object's
 * constructor leads to the test's own `Function`, which has one.
 */
function switchesIn(folder: string): string {
  const runtime = JSON.stringify(shipped('kit', 'probes', 'mutants', 'switches.cjs'));
  const outside = 'process.getBuiltinModule("vm").runInThisContext("process")';
  const load = `${outside}.getBuiltinModule("module").createRequire(${runtime})(${runtime})`;
  const compile =
    '(globalThis.process && globalThis.process.getBuiltinModule ? globalThis.Function : globalThis.constructor.constructor)';
  return `${compile}(${JSON.stringify(`return ${load}.open(${JSON.stringify(folder)})`)})()`;
}

/**
 * Function declarations can be called before their line has run, as happens where imports form a cycle. A journey's page
 * has its switches in `__lokiPage`.
 */
function prelude(source: Source, folder: string): Splice[] {
  const generic = isTyped(source) ? '<T>' : '';
  const typed = (type: string): string => (isTyped(source) ? `: ${type}` : '');
  const functions = [
    `function __loki()${typed('any')} { return __loki.switches || (__loki.switches = globalThis.__lokiPage || ${switchesIn(folder)}); }`,
    `function __lokiOn(id${typed('number')})${typed('boolean')} { return __loki().isOn(id); }`,
    `function __lokiValue${generic}(id${typed('number')}, isComputed${typed('boolean')}, value${typed('T')})${typed('T')} { return __loki().valueOf(id, value, isComputed); }`,
    `function __lokiSame${generic}(value${typed('T')})${typed('T')} { return value; }`,
  ];
  // In a component, what the first script declares is seen by the second.
  const [script = { start: /^\uFEFF?(#!.*\n)?/.exec(source.text)?.[0].length ?? 0, end: source.text.length }] =
    scriptsIn(source.file, source.text);
  return [
    inserting(script.start, '// @ts-nocheck\n/* eslint-disable */\n'),
    inserting(script.end, `\n;${functions.join('\n')}\n`),
  ];
}

/** The hooks must come before the file's own, and after a comment or a directive that has to stand first. */
function testHooks({ root, file }: Source, folder: string): Splice[] {
  const first = partsOf(root).find(
    (node) => !isDocstring(node) && !/^(import_statement|hash_bang_line)$/.test(node.type),
  );
  return first
    ? [inserting(first.startIndex, `;${switchesIn(folder)}.hookTests(globalThis, ${JSON.stringify(file)}); `)]
    : [];
}
