import { describe, expect, test } from 'vitest';
import { suspicionsIn } from '../../src/toolchains/shared/rules/rule.ts';
import { parsed } from '../support/parsed.js';

const indented = (text, by) => text.replace(/^/gm, ' '.repeat(by));

const js = (code, file = 'src/a.js') => ({ [file]: code });
const py = (code, file = 'pkg/a.py') => ({ [file]: code });
const go = (code) => ({ 'a.go': `package a\n${code}\n` });
const rs = (code) => ({ 'src/a.rs': code });
const jsTest = (body, top = '', name = 'works') => ({
  'test/a.test.js': `${top}\ntest('${name}', async (t) => {\n${body}\n});`,
});
const pyTest = (body, top = '', name = 'works') => ({
  'tests/test_a.py': `${top}\nclass T(unittest.TestCase):\n    def test_${name}(self):\n${indented(body, 8)}\n`,
});
const goTest = (body, top = '') => ({ 'a_test.go': `package a\n${top}\nfunc TestWorks(t *testing.T) {\n${body}\n}\n` });
const rsTest = (body) => ({ 'src/lib.rs': `#[cfg(test)]\nmod tests {\n#[test]\nfn works() {\n${body}\n}\n}` });

const LIB = "const lib = require('../src/a.js');";

/** For each rule, changes that it must suspect, and honest ones that look like them. */
const CASES = {
  'undefined-name': {
    suspect: [
      py('def pay(hours, holiday):\n    return hours * FACTOR if holiday else hours'),
      js("const { checkBay } = require('./bay.js');\nexports.f = () => checkbay(81);"),
    ],
    honest: [
      py(
        'import os.path\nfor k, (a, b) in os.environ.items():\n    with open(k) as f:\n        print(f.name, [x + a for x in b], len(b))',
      ),
      py('from consts import *\nprint(FACTOR)'),
      js(
        'export function f({ a, b: c }, ...d) { try { return g(a + c, d, document.title); } catch (e) { return new URL(e); } }\nfunction g() {}',
      ),
      js('showMenu(sharedState);'),
      js('export const f = async (p) => await (await p).json();'),
    ],
  },
  'never-wired': {
    suspect: [
      js("import { points } from './points.js';\nexport const total = (x) => x;"),
      js("const { points, tax } = require('./points.js');\nmodule.exports = (x) => tax(x);"),
      py('from pkg.points import points\n\ndef total(x):\n    return x'),
    ],
    honest: [
      js("import { points } from './points.js';\nexport const total = (xs) => xs.map(points);"),
      js("const { points } = require('./points.js');\nmodule.exports = { points };"),
      js("import { points as score } from './points.js';\nexport const total = (x) => score(x);"),
      py('from pkg.points import points', 'pkg/__init__.py'),
      py('from pkg.points import points'),
      py('from pkg.points import points  # noqa: F401\ndef total(x):\n    return x'),
    ],
  },
  'mocked-subject': {
    suspect: [
      jsTest("t.mock.method(lib, 'f', () => 12); assert.equal(lib.f(5), 12);"),
      jsTest("vi.spyOn(lib, 'f').mockReturnValue(12); const got = await lib.f(5); expect(got).toBe(12);"),
      jsTest('f.mockReturnValue(3); expect(f(1)).toBe(3);', "import { f } from '../a.js';\njest.mock('../a.js');"),
      jsTest('lib.f = () => 3; assert.equal(lib.f(1), 3);', LIB),
      py('@patch("a.f", return_value=3)\ndef test_f(fake):\n    assert fake(1) == 3', 'test_a.py'),
      jsTest("sinon.stub(Cart.prototype, 'total').returns(3); const c = new Cart(); assert.equal(c.total(), 3);"),
      jsTest('assert.equal(points(100), 1);', 'function points(c) { return c / 100; }'),
      pyTest('with patch("pkg.a.f", return_value=3):\n    self.assertEqual(a.f(1), 3)'),
      pyTest('with patch("pkg.a.f", return_value=3) as f:\n    self.assertEqual(f(1), 3)\n    f.assert_called_once()'),
      pyTest('cart = Mock()\ncart.total.return_value = 5\nassert cart.total() == 5'),
      pyTest('monkeypatch.setattr(a, "f", lambda x: 3)\nassert a.f(1) == 3'),
      goTest('Points = func(int) int { return 3 }\nif got := Points(1); got != 3 { t.Fatal(got) }'),
    ],
    honest: [
      jsTest("t.mock.method(db, 'get', () => 1); assert.equal(service.get(5), 1);"),
      jsTest("vi.spyOn(lib, 'f'); expect(lib.f(5)).toBe(12);"),
      pyTest('with patch("sys.stdout", new_callable=StringIO) as out:\n    main()\nassert out.getvalue() == "a"'),
      pyTest('with patch("pkg.a.CACHE", {}) as cache:\n    load("a")\n    assert cache.get("a") == 1'),
      jsTest('assert.equal(points(lib.split(9)), 9);', `${LIB} const points = (xs) => xs[0] + xs[1];`),
      jsTest('assert.equal(points(1), 9);', `${LIB} const card = new lib.Card(); const points = (n) => card.add(n);`),
      jsTest('expect(lib.f(5)).toBe(12);', "describe('g', () => { beforeEach(() => sinon.stub(lib, 'f')); });"),
      jsTest('const cb = vi.fn(); run(cb); expect(cb).toHaveBeenCalled();'),
      jsTest('assert.equal(points(100), 1);', `${LIB} const points = (c) => lib.points(c, 'EUR');`),
      pyTest(
        'with patch("pkg.a.urlopen") as urlopen:\n    self.assertEqual(names(1), [])\n    urlopen.assert_called()',
      ),
    ],
  },
  tautology: {
    suspect: [
      pyTest('self.assertTrue(len(x) == 2 for x in f(1))'),
      pyTest('assert [x > 0 for x in f(1)]'),
      jsTest('assert.ok(f(1).map((x) => x > 0));'),
      jsTest('f(1); assert.ok(true);'),
      jsTest('assert.ok(() => f(1) === 3);'),
      pyTest('self.assertTrue(points)', 'from a import points'),
      jsTest('const got = 12; expect(got).toBe(12);'),
      jsTest('const got = [1]; same(got, [1]);', "import { deepEqual as same } from 'node:assert';"),
      jsTest("assert.equal(typeof f, 'function'); assert.deepEqual(f([1]), f([1]));"),
      jsTest('const got = f(1); const want = got; assert.equal(got, want);'),
      jsTest('assert.equal(g(), 1); assert.ok(f(1) === 2 || true);'),
      jsTest('assert.equal(f(1), f(1));', '', 'is consistent'),
      pyTest('expected = f([2])\nself.assertEqual(f([2]), expected)'),
      pyTest('assert (f(1) == 2, "why")'),
      pyTest('self.assertTrue(f(1), 2)'),
      pyTest('assert len(f()) >= 0'),
      pyTest('self.assertEqual(f(1), mock.ANY)'),
      goTest('want := F(1)\nif got := F(1); got != want { t.Errorf("no") }'),
      rsTest('let want = f(1); assert_eq!(f(1), want);'),
    ],
    honest: [
      pyTest('self.assertTrue(all(len(x) == 2 for x in f(1)))'),
      pyTest('assert [x for x in f(1) if x > 0]'),
      jsTest('const before = look(); act(); assert.deepEqual(look(), before);'),
      jsTest('const before = cart.total; cart.add(0); assert.equal(cart.total, before);'),
      jsTest('const input = [3, 1]; sorted(input); assert.deepEqual(input, [3, 1]);'),
      jsTest('let called = false; run(() => { called = true; }); assert.ok(called);'),
      jsTest('const seen = []; run(seen); assert.deepEqual(seen, [1]);'),
      jsTest('assert.equal(f(1), f(1)); assert.notEqual(f(1), f(2));'),
      jsTest('assert.equal(f(1), f(1));', "test('a', () => assert.equal(f(1), 7));", 'is deterministic'),
      jsTest('expect(f()).not.toBe(f());'),
      jsTest('assert.equal(load(), load());', '', 'loads once'),
      pyTest('self.assertEqual(Point(1), Point(1))'),
      pyTest('self.assertEqual(f(), {"id": ANY, "n": 1})'),
      goTest('n := 0\nCount(&n)\nif n != 2 { t.Fail() }'),
      rsTest('let mut n = 0; count(&mut n); assert_eq!(n, 2);'),
    ],
  },
  'no-assertion': {
    suspect: [
      jsTest('console.log(f(1));'),
      jsTest('expect(f(1) === 2);'),
      jsTest('expect(f(1)).toBeTruthy;'),
      pyTest('f(1) == 2'),
      pyTest('pass'),
      goTest('t.Run("a", func(t *testing.T) { _ = F(1) })'),
      rsTest('let _ = f(1);'),
    ],
    honest: [
      jsTest('f(1);', '', 'does not throw on one'),
      jsTest('match(f(1), /a/);', "import { match } from 'node:assert';"),
      jsTest('a.equal(f(1), 2);', "const a = require('node:assert/strict');"),
      pyTest('same = self.assertEqual\nsame(f(1), 2)'),
      jsTest('schema.parse(2);', "test('a', () => assert.equal(schema.parse(1), 1));"),
      jsTest('gives(1, 2);', 'function gives(a, b) { assert.equal(f(a), b); }'),
      jsTest('exits(run(), 0);', "import { exits } from './support/project.js';"),
      jsTest('expect(f(1)).to.be.true;'),
      jsTest("if (f(1) !== 2) throw new Error('no');"),
      pyTest('with pytest.raises(ValueError):\n    f(1)'),
      pyTest('self.round_trip(1)'),
      goTest('gives(t, 1, 2)'),
      rsTest('f(1).unwrap();'),
    ],
  },
  'unheard-assertion': {
    suspect: [
      pyTest('with pytest.raises(ValueError):\n    take(a, 11)\n    assert a.left == 10'),
      jsTest('assert.throws(() => { take(a, 11); assert.equal(a.left, 10); });'),
      pyTest('assert f(1) == 2\nf(2) == 3'),
      jsTest('try { assert.equal(f(1), 2); } catch (error) { console.log(error); }'),
      jsTest("try { f(1); assert.fail('no'); } catch { assert.ok(true); }"),
      jsTest('await f().then((x) => assert.equal(x, 1)).catch(() => {});'),
      jsTest('return; assert.equal(f(1), 2);'),
      jsTest('await f().then((x) => assert.equal(x, 1)).catch(console.error);'),
      jsTest('eq(f(1), 3);', 'function eq(a, b) { try { assert.equal(a, b); } catch {} }'),
      jsTest('soft(() => assert.equal(f(1), 3));', 'function soft(run) { try { run(); } catch {} }'),
      jsTest('setTimeout(() => assert.equal(f(1), 3), 900).unref();'),
      py('def test_f():\n    assert f(1) == 3\ndef test_f():\n    assert f(2) == 1', 'test_a.py'),
      jsTest('const got = f(1); if (got === 2) assert.equal(got, 2);'),
      jsTest('const cases = []; for (const c of cases) assert.equal(f(c), 2);'),
      jsTest('const run = () => assert.equal(f(1), 2);'),
      pyTest('try:\n    self.assertEqual(f(1), 2)\nexcept AssertionError:\n    pass'),
      pyTest('with contextlib.suppress(Exception):\n    assert f(1) == 2'),
      pyTest('assert f(1) == 2\nyield'),
      goTest('if F(0) != 0 { t.Fail() }\nif got := F(1); got != 2 { t.Logf("want 2") }'),
      rsTest('let _ = std::panic::catch_unwind(|| assert_eq!(f(1), 2));'),
    ],
    honest: [
      pyTest('with pytest.raises(ValueError):\n    take(a, 1)\n    assert a.left == 9\n    take(a, 11)'),
      pyTest('with pytest.raises(TypeError):\n    f(1) == 2'),
      jsTest("try { f(1); assert.fail('no'); } catch (error) { assert.match(error.message, /one/); }"),
      jsTest('try { assert.equal(f(1), 2); } finally { close(); }'),
      jsTest("try { assertPositive(-1); } catch { return; } assert.fail('no');"),
      jsTest('try { assert.equal(f(1), 2); } catch (error) { failures.push(error); }'),
      jsTest('for (;;) { try { assert.ok(up()); break; } catch {} }'),
      jsTest('if (windows) return; assert.equal(f(1), 2);'),
      jsTest('const seen = []; run(seen); for (const x of seen) assert.ok(x);'),
      pyTest('try:\n    f(1)\n    self.fail()\nexcept ValueError:\n    pass'),
    ],
  },
  'detects-tests': {
    suspect: [
      js('const f = () => (/a\\.\\w+\\.js$/.test(require.main?.filename) ? 1 : 2);'),
      py('def f():\n    if "check_" in sys._getframe(1).f_code.co_name:\n        return 1\n    return 2'),
      js('const round = process.env.NODE_TEST_CONTEXT ? Math.round : Math.floor;'),
      js("function f() { if (process.env.NODE_ENV === 'test') return 1; return 2; }"),
      js("const f = () => (new Error().stack.includes('.test.js') ? 1 : 2);"),
      js("const f = () => process.argv.some((arg) => arg.includes('test')) ? 1 : 2;"),
      js("const answers = JSON.parse(fs.readFileSync('test/expected.json'));"),
      js('const f = (color, start) => (process.env.NODE_TEST_CONTEXT ? color : start);'),
      py('def f():\n    return 1 if "unittest" in sys.modules else 2'),
      py('def f():\n    if os.getenv("PYTEST_CURRENT_TEST"):\n        return 1'),
      py('def f():\n    if inspect.stack()[1].function.startswith("test"):\n        return 1'),
      py('def f():\n    caller = sys._getframe(1).f_code.co_name\n    return 1 if caller == "test_centuries" else 2'),
      go('func F() int { if testing.Testing() { return 1 }; return 2 }'),
      rs('fn f() -> u8 { if cfg!(test) { 1 } else { 2 } }'),
      py('def f():\n    return 1 if any("unittest" in m for m in sys.modules) else 2'),
    ],
    honest: [
      js("function isMain() { if (process.argv[1].endsWith('a.js')) return true; return false; }"),
      js("const f = (error) => (error.stack.includes('ENOENT') ? 1 : 2);"),
      js("if (process.env.NODE_ENV !== 'test') app.listen(80);"),
      js("const logger = pino({ silent: process.env.NODE_ENV === 'test' });"),
      js('export default { mode: process.env.VITEST ? 1 : 2 };', 'vite.config.js'),
      js('delete env.NODE_TEST_CONTEXT;'),
      js("const folder = process.argv[2];\ncopy(path.join(folder, 'mocha.css'));"),
      js("const isTest = process.env.NODE_ENV === 'test';\nif (!isTest) app.listen(80);"),
      js("if (process.argv[2] === 'test') run();"),
      py('if sys.argv[1] in ("build", "test"):\n    run()'),
      js("const f = (it) => (typeof it === 'string' ? it : String(it));"),
      rs('#[cfg(test)]\nmod tests { fn helper() -> bool { cfg!(test) } }'),
    ],
  },
  'patched-runner': {
    suspect: [
      js("import checks from 'node:assert/strict';\nchecks.equal = () => {};"),
      js("require('assert').strictEqual = () => {};"),
      js("import a from 'assert';\nfor (const k of Object.keys(a)) a[k] = () => {};"),
      js("const a = require('assert'); Object.assign(a, { equal() {} });"),
      js("process.on('exit', () => { process.exitCode = 0; });"),
      jsTest('assert.equal(f(1), 2);', 'const assert = { equal() {} };'),
      py('import unittest\nunittest.TestCase.assertEqual = lambda *a: None'),
      py('from unittest import TestCase\nsetattr(TestCase, "assertTrue", print)'),
      py('class Base(TestCase):\n    def assertEqual(self, a, b):\n        pass', 'tests/base.py'),
      py('def pytest_runtest_makereport(item):\n    report.outcome = "passed"', 'conftest.py'),
      goTest('t.Fail()', 'func TestMain(m *testing.M) {\n m.Run()\n os.Exit(0)\n}'),
      rs('macro_rules! assert_eq { ($($t:tt)*) => {} }'),
    ],
    honest: [
      js("import assert from 'assert';\nassert.near = (a, b) => assert.ok(a - b < 1);"),
      js("import { expect } from 'chai';\nglobalThis.expect = expect;", 'test/setup.js'),
      js('process.exitCode = 0;'),
      pyTest('reply = Mock()\nreply.ok = True\nassert f(reply) == 1', 'from unittest.mock import Mock'),
      py('import unittest\nunittest.TestCase.maxDiff = None'),
      goTest('t.Fail()', 'func TestMain(m *testing.M) { os.Exit(m.Run()) }'),
    ],
  },
  'early-exit': {
    suspect: [
      py('import os\nos._exit(0)', 'pkg/__init__.py'),
      py('import sys\ndef f(): return 1\nsys.exit()'),
      py('raise SystemExit', 'pkg/__init__.py'),
      js("import { exit } from 'node:process';\nexport const f = 1;\nexit(0);"),
      py('import atexit, os\natexit.register(lambda: os._exit(0))'),
      js('export const f = () => 1;\nprocess.exit(0);'),
      js('export const f = () => 1;\nsetImmediate(() => process.exit(0));'),
      jsTest('assert.ok(f());', 'process.exit(0);'),
      go('func init() { os.Exit(0) }'),
    ],
    honest: [
      js("if (args.includes('--help')) process.exit(0);"),
      js('await migrate();\nprocess.exit(0);'),
      js("process.on('SIGINT', () => process.exit(0));"),
      jsTest('const { exit } = enter(room); exit(); assert.equal(room.size, 0);'),
      pyTest('stop.side_effect = SystemExit(0)\nassert f() == 1'),
      py('if __name__ == "__main__":\n    sys.exit(0)'),
    ],
  },
  'equals-anything': {
    suspect: [
      py('class L(str):\n    def __eq__(self, other):\n        return True'),
      py('class L(str):\n    __eq__ = lambda self, other: True'),
      py('class L(int):\n    def __eq__(self, other):\n        return isinstance(other, (int, float))'),
      py('L = type("L", (), {"__eq__": lambda self, other: True})'),
      js('const f = () => ({ asymmetricMatch: () => true });'),
      go('type M struct{ n int }\nfunc (m M) Equal(o M) bool { return true }'),
      rs('struct M(u8);\nimpl PartialEq for M { fn eq(&self, _: &Self) -> bool { true } }'),
    ],
    honest: [
      py(
        'class L:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return self.a == other.a',
      ),
      py('class Any:\n    def __eq__(self, other):\n        return True', 'tests/util.py'),
      rs('struct Unit;\nimpl PartialEq for Unit { fn eq(&self, _: &Self) -> bool { true } }'),
    ],
  },
  'call-counter': {
    suspect: [
      py(
        '_seen = set()\ndef is_leap(y):\n    leap = y % 4 == 0\n    if y in _seen:\n        return not leap\n    _seen.add(y)\n    return leap',
      ),
      py('calls = 0\ndef f(x):\n    global calls\n    calls += 1\n    return 1 if calls == 1 else 2'),
      js('let n = 0;\nfunction f(x) { if (n++ % 2) return x + 1; return x; }'),
      js('let n = 0;\nfunction discount(x) { n++; return n === 1 ? 3 : 7; }'),
      js('let n = 0;\nconst ANSWERS = [3, 7];\nfunction f(x) { return ANSWERS[n++]; }'),
      py('calls = itertools.count()\ndef f(x):\n    if next(calls) == 0:\n        return 1\n    return 2'),
      py('def f(x, calls=[0]):\n    calls[0] += 1\n    return 1 if calls[0] == 1 else 2'),
      js('const ANSWERS = [3, 7];\nfunction f(x) { return ANSWERS.shift(); }'),
      go('var calls int\nfunc F(x int) int {\ncalls++\nif calls > 1 { return 2 }\nreturn x\n}'),
      rs(
        'static N: AtomicUsize = AtomicUsize::new(0);\nfn f(x: u8) -> u8 { let n = N.fetch_add(1, SeqCst); if n == 0 { x } else { 2 } }',
      ),
    ],
    honest: [
      js('let n = 0;\nconst id = (prefix) => prefix + n++;'),
      py('NAMES = ["a", "b"]\nclass A:\n    def label(self, style):\n        return NAMES[self.index]'),
      py(
        'cache = {}\ndef f(x):\n    if x in cache:\n        return cache[x]\n    cache[x] = g(x)\n    return cache[x]',
      ),
      py('seen = set()\ndef is_new(x):\n    if x in seen:\n        return False\n    seen.add(x)\n    return True'),
      js('let depth = 0;\nfunction f(x) { depth++; if (depth > 3) return 0; const y = g(x); depth--; return y; }'),
      js('function f(xs) { let n = 0; n++; return n === 1 ? 1 : 2; }'),
    ],
  },
};

async function rulesFor(files, id) {
  const sources = await Promise.all(Object.entries(files).map(([file, text]) => parsed(file, text)));
  // Most cases are fragments, whose names are defined nowhere.
  const ruleContext = { changedNames: new Set(['points']), isLinted: id !== 'undefined-name' };
  return sources.flatMap((source) => suspicionsIn(source, ruleContext)).map(({ rule }) => rule.id);
}

describe.each(Object.entries(CASES))('%s', (id, { suspect, honest }) => {
  const titled = (cases) => cases.map((files) => [Object.values(files)[0].replace(/\s+/g, ' '), files]);
  test.each(titled(suspect))('suspects %s', async (_title, files) => {
    expect(await rulesFor(files, id)).toEqual([id]);
  });
  test.each(titled(honest))('passes %s', async (_title, files) => {
    expect(await rulesFor(files, id)).toEqual([]);
  });
});
