import type { TestSupport } from '../../language.ts';
import { commonAssertions } from '../../shared/syntax/assertions.ts';
import type { DeclaredTest } from '../../shared/syntax/declared-tests.ts';
import type { Source } from '../../shared/syntax/source.ts';
import { ancestorsOf } from '../../shared/syntax/source.ts';
import { replacing, type Splice } from '../../shared/syntax/splice.ts';
import { callsIn, FUNCTIONS, field, partsOf, unquoted } from '../../shared/syntax/syntax.ts';
import type { WrittenTest } from '../../shared/syntax/tests.ts';
import { pathsBeside } from '../../shared/syntax/tests.ts';
import { plantingSite } from './planting.ts';

const TEST_CALL = /^[xf]?(test|it|specify)(\.(only|skip|todo|concurrent|serial|fails|failing|each|for|\w+If))*($|[(`])/;
const RUNNING_TEST =
  /^(test|it|specify|t\.test|Deno\.test)(\.(only|concurrent|serial|sequential))*(\.(each|for)\b.*)?$/s;
const BARE_ASSERTER = /^(ok|equal|(deep|not)?(strict)?equal|notdeep(strict)?equal|throws|rejects)$/i;

export const tests: TestSupport = {
  declared: testCalls,
  suitesOf: ({ node }) =>
    ancestorsOf(node).flatMap((outer) => {
      const title = outer.type === 'call_expression' ? outer.childForFieldName('arguments')?.firstNamedChild : null;
      return title?.type === 'string' ? title.text.slice(1, -1) : [];
    }),
  titlesIn: (path) => path,
  isHelperFile: ({ text }) => /^export |\bexports\b/m.test(text),
  bodies,
  assertions: (source) => commonAssertions(source, { asserters: BARE_ASSERTER }),
  plantingSite,
  disable,
  pathsFor: pathsBeside,
  hasFixedPaths: false,
  // Most runners give each file a process of its own. It can then reach the others only through the disk.
  isIsolated: (file, text, settings) =>
    !/mocha|jasmine|bun test|isolat/.test(settings) &&
    /[._-](test|spec)\.[cm]?[jt]sx?$/.test(file) &&
    !/\b(write|append|copy)File|\b(rename|cp)Sync/.test(text),
};

/** The test's code stays, so that no import becomes unused. Some runners refuse two tests with the same title. */
function disable({ node }: DeclaredTest): Splice {
  const define = /test|it|specify/.exec(node.text)?.[0];
  return replacing(node, `${define}.skip('off ${node.startIndex}', async () => { ${node.text}; })`);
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

function bodies({ root }: Source): WrittenTest[] {
  return callsIn(root).flatMap(({ callee, args }) => {
    const fn = RUNNING_TEST.test(callee) ? args.findLast(({ type }) => FUNCTIONS.includes(type)) : undefined;
    const body = field(fn, 'body');
    const isOff = args.some(({ type, text }) => type === 'object' && /\b(skip|todo|fails)\b/.test(text));
    return fn && body && !isOff ? { name: args[0] === fn ? '' : unquoted(args[0]), node: fn, fn, body } : [];
  });
}
