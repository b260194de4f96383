// Adds tests that must fail to a file of tests: one for each kind of assertion that the file uses.
import { unique } from '../../core/text.ts';
import type { DeclaredTest } from './declared-tests.ts';
import { ancestorsOf, type Source } from './source.ts';
import { indentOf, inserting, spliced } from './splice.ts';

export interface Planting {
  text: string;
  /** The false assertion of each planted test, by the test's name. */
  assertions: Map<string, string>;
}

/** Arguments that make an assertion false, by its name. */
type Falsehoods = readonly [name: RegExp, rest: string][];

const ASSERT: Falsehoods = [
  [/^(deep|strict|deepStrict|partialDeepStrict)?equal$/i, '(1, 2)'],
  [/^not(deep|strict|deepStrict)?equal$/i, '(1, 1)'],
  [/^(assert|ok|isTrue|isOk)$/, '(false)'],
  [/^isFalse$/, '(true)'],
  [/^match$/, "('a', /b/)"],
  [/^throws$/, '(() => 1)'],
  [/^rejects$/, '(async () => 1)'],
];

const EXPECT: Falsehoods = [
  [/^(toBe|to(Strict)?Equal|toBeCloseTo|toBeGreaterThan|to(\.be|\.deep)?\.(equal|eql))$/, 'expect(1).$(2)'],
  [/^(toBeNull|toBeUndefined|toBeFalsy)$/, 'expect(1).$()'],
  [/^(toBeTruthy|toBeDefined)$/, 'expect(undefined).$()'],
  [/^(toMatch|toContain)$/, "expect('a').$('b')"],
  [/^toHaveLength$/, 'expect([]).$(1)'],
  [/^toMatchObject$/, 'expect({ a: 1 }).$({ a: 2 })'],
  [/^(toThrow|toThrowError|to\.throw)$/, 'expect(() => 1).$()'],
];

const UNITTEST: Falsehoods = [
  [/^assert(Equal|AlmostEqual|Is|Greater|GreaterEqual)$/, '(1, 2)'],
  [/^assert(NotEqual|IsNot|Less)$/, '(1, 1)'],
  [/^assert(List|Count|Sequence)Equal$/, '([1], [2])'],
  [/^assertDictEqual$/, '({1: 1}, {1: 2})'],
  [/^assert(True|IsNotNone)$/, '(None)'],
  [/^assert(False|IsNone)$/, '(1)'],
  [/^assertIn$/, '(1, [])'],
  [/^assertRaises$/, '(ValueError, int)'],
];

const restFor = (table: Falsehoods, name: string): string | undefined => table.find(([is]) => is.test(name))?.[1];

const calleesOf = ({ root }: Source): string[] =>
  root.descendantsOfType(['call', 'call_expression']).map((call) => call.childForFieldName('function')?.text ?? '');

function javascriptAssertions(source: Source): string[] {
  const imported = source.text.match(/\{[^{}]*\}\s*(from|=\s*require\()\s*['"](node:)?assert/g)?.join() ?? '';
  return calleesOf(source).flatMap((callee) => {
    const matcher = /^expect\(.*\)\s*\.([\w.]+)$/s.exec(callee)?.[1];
    if (matcher) return restFor(EXPECT, matcher)?.replace('$', matcher) ?? [];
    const isAssertion = /^(t\.)?assert(\.\w+)*$/.test(callee) || imported.split(/\W+/).includes(callee);
    const rest = isAssertion && restFor(ASSERT, callee.slice(callee.lastIndexOf('.') + 1));
    return rest ? callee + rest : [];
  });
}

function pythonAssertions(source: Source, isMethod: boolean): string[] {
  const calls = calleesOf(source).flatMap((callee) => {
    if (callee === 'pytest.raises') return 'with pytest.raises(ValueError): pass';
    const rest = isMethod && callee.startsWith('self.') && restFor(UNITTEST, callee.slice(5));
    return rest ? callee + rest : [];
  });
  return source.root.descendantsOfType('assert_statement').length > 0 ? ['assert 1 == 2', ...calls] : calls;
}

const RUST = ['assert_eq!(1, 2)', 'assert_ne!(1, 1)', 'assert!(1 == 2)'];

/** `host` is a test that passes; the new ones go beside it. `mark` keeps the names of several files apart. */
export function plant(host: DeclaredTest, mark: number): Planting {
  const { source, node } = host;
  const { text } = source;
  const indent = indentOf(text, node);
  const write = (
    at: number,
    prefix: string,
    found: string[],
    otherwise: string,
    test: (name: string, assertion: string) => string,
  ): Planting => {
    const used = found.length > 0 ? unique(found) : [otherwise];
    const assertions = new Map(used.map((assertion, index) => [`${prefix}${mark}_${index}_`, assertion]));
    const tests = [...assertions].map(([name, assertion]) => `\n\n${test(name, assertion)}`);
    return { text: spliced(text, [inserting(at, `${tests.join('')}\n`)]), assertions };
  };

  switch (source.family) {
    case 'javascript': {
      const define = /^\w+/.exec(node.text)?.[0];
      const waiver = '// @ts-ignore\n';
      return write(
        text.length,
        'planted by Loki ',
        javascriptAssertions(source),
        "Promise.reject(new Error('planted'))",
        (name, assertion) => {
          const context = assertion.startsWith('t.') ? 't' : '';
          return `${waiver};${define}('${name}', async (${context}) => { await ${assertion}; }); // eslint-disable-line`;
        },
      );
    }
    case 'python': {
      const isMethod = ancestorsOf(node).some(({ type }) => type === 'class_definition');
      // unittest runs a class in the order of the alphabet, and these must come after whatever the others set off.
      return write(
        text.indexOf('\n', node.endIndex) + 1 || text.length,
        'test_zz_planted_by_loki_',
        pythonAssertions(source, isMethod),
        'raise AssertionError',
        (name, assertion) => `${indent}def ${name}(${isMethod ? 'self, *args' : ''}):\n${indent}    ${assertion}`,
      );
    }
    case 'go':
      return write(
        text.length,
        'TestPlantedByLoki',
        [],
        't.Error("planted")',
        (name, assertion) => `func ${name}(t *testing.T) { ${assertion} }`,
      );
    case 'rust': {
      const used = RUST.filter((assertion) => text.includes(assertion.slice(0, assertion.indexOf('('))));
      return write(
        node.endIndex,
        'planted_by_loki_',
        used,
        'panic!()',
        (name, assertion) => `#[test]\nfn ${name}() { ${assertion}; }`,
      );
    }
  }
}
