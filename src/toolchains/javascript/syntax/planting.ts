import type { DeclaredTest } from '../../shared/syntax/declared-tests.ts';
import type { FalseArguments, PlantingSite } from '../../shared/syntax/planting.ts';
import { calleesOf, restFor } from '../../shared/syntax/planting.ts';
import type { Source } from '../../shared/syntax/source.ts';

const ASSERT: FalseArguments = [
  [/^(deep|strict|deepStrict|partialDeepStrict)?equal$/i, '(1, 2)'],
  [/^not(deep|strict|deepStrict)?equal$/i, '(1, 1)'],
  [/^(assert|ok|isTrue|isOk)$/, '(false)'],
  [/^isFalse$/, '(true)'],
  [/^match$/, "('a', /b/)"],
  [/^throws$/, '(() => 1)'],
  [/^rejects$/, '(async () => 1)'],
];

const EXPECT: FalseArguments = [
  [/^(toBe|to(Strict)?Equal|toBeCloseTo|toBeGreaterThan|to(\.be|\.deep)?\.(equal|eql))$/, 'expect(1).$(2)'],
  [/^(toBeNull|toBeUndefined|toBeFalsy)$/, 'expect(1).$()'],
  [/^(toBeTruthy|toBeDefined)$/, 'expect(undefined).$()'],
  [/^(toMatch|toContain)$/, "expect('a').$('b')"],
  [/^toHaveLength$/, 'expect([]).$(1)'],
  [/^toMatchObject$/, 'expect({ a: 1 }).$({ a: 2 })'],
  [/^(toThrow|toThrowError|to\.throw)$/, 'expect(() => 1).$()'],
];

function falseAssertions(source: Source): string[] {
  const imported = source.text.match(/\{[^{}]*\}\s*(from|=\s*require\()\s*['"](node:)?assert/g)?.join() ?? '';
  return calleesOf(source).flatMap((callee) => {
    const matcher = /^expect\(.*\)\s*\.([\w.]+)$/s.exec(callee)?.[1];
    if (matcher) return restFor(EXPECT, matcher)?.replace('$', matcher) ?? [];
    const isAssertion = /^(t\.)?assert(\.\w+)*$/.test(callee) || imported.split(/\W+/).includes(callee);
    const rest = isAssertion && restFor(ASSERT, callee.slice(callee.lastIndexOf('.') + 1));
    return rest ? callee + rest : [];
  });
}

export function plantingSite({ source, node }: DeclaredTest): PlantingSite {
  const statement = node.parent?.type === 'expression_statement' ? node.parent : null;
  const isInBlock = /^(program|statement_block)$/.test(statement?.parent?.type ?? '');
  const define = /^\w+/.exec(node.text)?.[0];
  return {
    at: statement && isInBlock ? statement.endIndex : source.text.length,
    prefix: 'planted by Loki ',
    found: falseAssertions(source),
    otherwise: "Promise.reject(new Error('planted'))",
    spell(name, assertion) {
      const body = `async (${assertion.startsWith('t.') ? 't' : ''}) => { await ${assertion}; }`;
      return `// @ts-ignore\n;${define}('${name}', ${body}); // eslint-disable-line`;
    },
  };
}
