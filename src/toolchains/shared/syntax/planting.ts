// Adds tests that must fail to a file of tests: one for each kind of assertion that the file uses.
import { unique } from '../../../core/text.ts';
import type { DeclaredTest } from './declared-tests.ts';
import type { LanguageId } from './language.ts';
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

/** How tests are planted beside one host. */
interface Bed {
  at: number;
  prefix: string;
  /** The false assertions that the file's own suggest. */
  found: string[];
  otherwise: string;
  spell(name: string, assertion: string): string;
}

const BEDS: Record<LanguageId, (host: DeclaredTest) => Bed> = {
  javascript({ source, node }) {
    const statement = node.parent?.type === 'expression_statement' ? node.parent : null;
    const isInBlock = /^(program|statement_block)$/.test(statement?.parent?.type ?? '');
    const define = /^\w+/.exec(node.text)?.[0];
    return {
      at: statement && isInBlock ? statement.endIndex : source.text.length,
      prefix: 'planted by Loki ',
      found: javascriptAssertions(source),
      otherwise: "Promise.reject(new Error('planted'))",
      spell(name, assertion) {
        const body = `async (${assertion.startsWith('t.') ? 't' : ''}) => { await ${assertion}; }`;
        return `// @ts-ignore\n;${define}('${name}', ${body}); // eslint-disable-line`;
      },
    };
  },
  python({ source, node }) {
    const isMethod = ancestorsOf(node).some(({ type }) => type === 'class_definition');
    const indent = indentOf(source.text, node);
    return {
      at: source.text.indexOf('\n', node.endIndex) + 1 || source.text.length,
      // unittest runs a class in the order of the alphabet, and these must come after whatever the others set off.
      prefix: 'test_zz_planted_by_loki_',
      found: pythonAssertions(source, isMethod),
      otherwise: 'raise AssertionError',
      spell: (name, assertion) => `${indent}def ${name}(${isMethod ? 'self, *args' : ''}):\n${indent}    ${assertion}`,
    };
  },
  go: ({ source }) => ({
    at: source.text.length,
    prefix: 'TestPlantedByLoki',
    found: [],
    otherwise: 't.Error("planted")',
    spell: (name, assertion) => `func ${name}(t *testing.T) { ${assertion} }`,
  }),
  rust: ({ source, node }) => ({
    at: node.endIndex,
    prefix: 'planted_by_loki_',
    found: RUST.filter((assertion) => source.text.includes(assertion.slice(0, assertion.indexOf('(')))),
    otherwise: 'panic!()',
    spell: (name, assertion) => `#[test]\nfn ${name}() { ${assertion}; }`,
  }),
};

/** `host` is a test that passes; the new ones go after it. `mark` keeps the names of several files apart. */
export function plant(host: DeclaredTest, mark: number): Planting {
  const { at, prefix, found, otherwise, spell } = BEDS[host.source.family](host);
  const used = found.length > 0 ? unique(found) : [otherwise];
  const assertions = new Map(used.map((assertion, index) => [`${prefix}${mark}_${index}_`, assertion]));
  const tests = [...assertions].map(([name, assertion]) => `\n\n${spell(name, assertion)}`);
  return { text: spliced(host.source.text, [inserting(at, `${tests.join('')}\n`)]), assertions };
}
