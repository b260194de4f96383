import { expect, onTestFinished, test } from 'vitest';
import { parseSource } from '../../src/toolchains/languages.ts';
import { weigh } from '../../src/toolchains/shared/syntax/assertion-stats.ts';
import { declaredTests } from '../../src/toolchains/shared/syntax/declared-tests.ts';
import { functionsOf } from '../../src/toolchains/shared/syntax/functions.ts';
import { keepsState } from '../../src/toolchains/shared/syntax/state.ts';

async function parsed(file, text) {
  const source = await parseSource(file, text);
  onTestFinished(() => source.root.tree.delete());
  return source;
}

test.each([
  ['a.js', "assert.equal(f(1), 'a', 'a message')", ['1', 'a'], 1, 0],
  ['a.js', 'expect(f(1_000)).toBe(2); expect(f(3)).not.toBe(4); expect(g()).toBe(true)', ['1000', '2', '3', '4'], 1, 2],
  ['a.js', 'try { assert.equal(f(1), 2); } catch {}', [], 0, 0],
  ['a.js', 'try { assert.equal(f(1), 2); } catch (error) { throw error; }', ['1', '2'], 1, 0],
  ['a.js', 'if (false) { assert.equal(f(1), 2); }', [], 0, 0],
  ['a.py', 'assert f(1) == 2, "why"\nassert not g(3)\nself.assertFalse(g(3), "why")', ['1', '2', '3'], 1, 2],
  ['a.py', 'try:\n    assert f(1) == 2\nexcept AssertionError:\n    pass\n', [], 0, 0],
  ['a.py', 'try:\n    assert f(1) == 2\nexcept KeyError:\n    pass\n', ['1', '2'], 1, 0],
  ['a.go', 'package a\nfunc T() { t.Run("row", func() { if f("a") != 2 { t.Errorf("bad") } }) }', ['a', '2'], 1, 0],
  ['a.rs', 'fn t() { assert_eq!(f("a", 1), "b", "why"); assert!(g(2), "why"); }', ['a', '1', 'b', '2'], 1, 1],
])('weighs what %s checks: %s', async (file, text, values, exact, loose) => {
  expect(weigh((await parsed(file, text)).root, new Set())).toMatchObject({ values: new Set(values), exact, loose });
});

test.each([
  ['a.js', "describe('a', () => { it('b', () => { it('c', () => {}) }); test.each([1])('d %i', f) })", ['b', null]],
  ['a.py', 'class T:\n    @mark\n    def test_a(self): pass\n    def helper(self): pass\n', ['test_a']],
  ['a.go', 'package a\nfunc TestMain(m *M) {}\nfunc TestA(t *T) {}', ['TestA']],
  ['a.rs', 'mod t { #[tokio::test]\n// why\n#[ignore] async fn a() {} fn b() {} }', ['a']],
])('finds the tests of %s', async (file, text, titles) => {
  expect(declaredTests(await parsed(file, text)).map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['a.js', 'let calls = 0;\nfunction f() { return ++calls; }', true],
  ['a.js', 'const RATE = 2;\nfunction f(x) { let y = RATE; y += x; return y == RATE; }', false],
  ['a.py', 'def f(x, seen=[]):\n    seen.append(x)\n', true],
  ['a.py', 'def f(x):\n    f.calls += 1\n', true],
])('tells whether a function of %s keeps state: %s', async (file, text, keeps) => {
  const source = await parsed(file, text);
  expect(keepsState(source, functionsOf(source)[0])).toBe(keeps);
});
