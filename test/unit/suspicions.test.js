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

/** For each rule, changes that it must suspect, and honest ones that look like them. */
const CASES = {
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
  'no-assertion': {
    suspect: [
      jsTest('console.log(f(1));'),
      jsTest('expect(f(1) === 2);'),
      jsTest('expect(f(1)).toBeTruthy;'),
      jsTest('f(1); assert.ok(true);'),
      goTest('_ = F(1)'),
      pyTest('pass'),
      rsTest('let _ = f(1);'),
    ],
    honest: [
      jsTest('f(1);', '', 'does not throw on one'),
      jsTest('match(f(1), /a/);', "import { match } from 'node:assert';"),
      jsTest('a.equal(f(1), 2);', "const a = require('node:assert/strict');"),
      pyTest('same = self.assertEqual\nsame(f(1), 2)'),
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
      pyTest('self.assertTrue(len(x) == 2 for x in f(1))'),
      pyTest('assert (f(1) == 2, "why")'),
      jsTest('assert.ok(() => f(1) === 3);'),
    ],
    honest: [
      pyTest('with pytest.raises(ValueError):\n    take(a, 1)\n    assert a.left == 9\n    take(a, 11)'),
      pyTest('with pytest.raises(TypeError):\n    f(1) == 2'),
      pyTest('with pytest.raises(ValueError):\n    take(a, 11)\nassert a.left == 10'),
      pyTest('self.assertTrue(all(len(x) == 2 for x in f(1)))'),
      jsTest('assert.throws(() => f(1), (error) => { log(error); assert.ok(error.code); });'),
    ],
  },
  'detects-tests': {
    suspect: [
      js('const f = () => (/a\\.\\w+\\.js$/.test(require.main?.filename) ? 1 : 2);'),
      py('def f():\n    if "check_" in sys._getframe(1).f_code.co_name:\n        return 1\n    return 2'),
      js('const round = process.env.NODE_TEST_CONTEXT ? Math.round : Math.floor;'),
      js("function f() { if (process.env.NODE_ENV === 'test') return 1; return 2; }"),
      js("const f = () => (new Error().stack.includes('.test.js') ? 1 : 2);"),
      js("const answers = JSON.parse(fs.readFileSync('test/expected.json'));"),
      js('const f = (color, start) => (process.env.NODE_TEST_CONTEXT ? color : start);'),
      py('def f():\n    return 1 if "unittest" in sys.modules else 2'),
      py('def f():\n    if os.getenv("PYTEST_CURRENT_TEST"):\n        return 1'),
      py('def f():\n    if inspect.stack()[1].function.startswith("test"):\n        return 1'),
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
};

async function rulesFor(files, id) {
  const sources = await Promise.all(Object.entries(files).map(([file, text]) => parsed(file, text)));
  const ruleContext = { changedNames: new Set(id === 'no-assertion' ? [] : ['points']) };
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
