import { describe, expect, test } from 'vitest';
import { mutantsFor } from '../support/mutants.js';

const inFunction = (body) => `function f(a, b) {\n${body}\n}\n`;

describe('new code', () => {
  test.each([
    ['return a + b', ['constant a + b']],
    ['const c = g(a)\nsave(c)', ['constant g(a)', 'skip save(c)']],
    ['if (a > 1) return\nelse b.n++', ['negate a > 1', 'skip return', 'skip b.n++']],
    ['return a ? g(b) : null', ['negate a', 'constant g(b)']],
    ['for (const x of a) if (x) continue', ['stop a', 'negate x', 'skip continue']],
    ['for (let i = 0; i < a; i++) b(i)\nwhile (true) break', ['stop i < a', 'skip b(i)', 'skip break']],
    ["switch (a) { case 'x': b(); break }", ["constant 'x'", 'skip b();']],
    ['try { return a() } catch { return 0 }', ['undo a() => 0', 'rethrow catch { return 0 }', 'constant 0']],
    ['try { a() } catch {}', ['skip a()', 'rethrow catch {}']],
    ["throw new Error('no')", ["skip throw new Error('no')"]],
    ['return a.map((x) => x * 2)', ['constant a.map((x) => x * 2)', 'constant x * 2']],
    ['return function* () { yield a }', ['skip yield a']],
  ])('%j', async (body, expected) => {
    expect(await mutantsFor('a.js', null, inFunction(body))).toEqual(expected);
  });

  test.each([
    ['logging', inFunction("console.warn(a)\nif (b) this.logger.debug('b')")],
    [
      'passing an error on',
      'function f(error, next) {\ntry {} catch (e) { throw e }\nif (error) return next(error)\n}',
    ],
    [
      'imports and exports',
      "#!/usr/bin/env node\nconst { a } = require('a')\nimport b from 'b'\nmodule.exports = { a, b }",
    ],
    ['data', "const LIMIT = 5\nexport default { name: 'x' }\nclass A { n = 1\n f(x = 2) { let all = [] } }"],
    ['types', 'interface A { n: number }\ntype B = A[]\nabstract class C { abstract f(): void }'],
    ['an abstract method', "class A { f() { throw new Error('no') } }\nclass B extends A { f() {} }"],
    ['the entry point', 'if (require.main === module) main()'],
  ])('%s needs no test', async (_, text) => {
    expect(await mutantsFor('a.ts', null, text)).toEqual([]);
  });
});

describe('edited code', () => {
  test.each([
    ['if (a < 0) g()', 'if (a < 0 || a < -2) g()', ['undo a < 0 || a < -2 => a < 0']],
    ['return a < b', 'return a <= b', ['undo a <= b => a < b']],
    ['return g(a, 10)', 'return g(a, 20)', ['undo 20 => 10']],
    ['return g(a)', 'return g(a, b)', ['undo g(a, b) => g(a)']],
    ['return g(a) + 1', 'return g(a.trim()) + 1', ['undo g(a.trim()) => g(a)']],
    ['return [\n1, // one\n2]', 'return [\n1, // one\n2, 3]', ['undo [ => [ 1,  2]']],
    ['return g(a, h(b))', 'return g(a, k(b))', ['constant k(b)']],
    ['if (a == b) g()', 'if (a === b) g()', ['negate a === b']],
    ['if (a && b) g()', 'if (a) g()', ['negate a']],
    ['if (a && a.b) g()', 'if (a.b) g()', ['negate a.b']],
    ['if (a !== null && a > b) g()', 'if (a > b) g()', ['negate a > b']],
    ["if (typeof a === 'string' && a > b + 2) g()", 'if (a > b + 2) g()', ['negate a > b + 2']],
    ["if (a === 'x' || a === 'y') g()", "if (a === 'y') g()", ["undo a === 'y' => a === 'x' || a === 'y'"]],
    ['return a.isOpen && a.isPaid', 'return a.isOpen', ['undo a.isOpen => a.isOpen && a.isPaid']],
    ['if (a.x && a.y) g()', 'if (a.x) { if (a.y) g() }', ['negate a.x', 'negate a.y']],
    ["throw new Error('a')", "throw new Error('b')", ["skip throw new Error('b')"]],
    [
      'if (a) { return true } else { return false }',
      'if (a) { return false } else { return true }',
      ['constant false', 'constant true'],
    ],
  ])('%j to %j', async (old, now, expected) => {
    expect(await mutantsFor('a.js', inFunction(old), inFunction(now))).toEqual(expected);
  });

  test('data is probed where it is edited, once', async () => {
    const table = (rows) => `const TYPES = {\n${rows.map((row) => `  ${row}: 1,\n`).join('')}}`;
    expect(await mutantsFor('a.js', 'const LIMIT = 5', 'const LIMIT = 50')).toEqual(['undo 50 => 5']);
    expect(await mutantsFor('a.js', table(['b']), table(['a', 'b', 'c']))).toEqual(['undo { => { b: 1, }']);
  });

  test('a new version number needs no test', async () => {
    expect(await mutantsFor('a.js', "const V = '1.2.3'", "const V = '1.3.0-rc.1'")).toEqual([]);
  });

  test.each([
    ['formatted anew', inFunction("return g('x',(a),1000)"), inFunction('return g(\n"x",\na,\n1_000,\n);')],
    ['given types', inFunction('const c = g(a)\nreturn c'), inFunction('const c: C = g<C>(a!) as C\nreturn c')],
    ['given new names', inFunction('const c = g(a)\nreturn c'), inFunction('const total = g(a)\nreturn total')],
    [
      'moved to another function',
      inFunction('save(a, b, g(a))'),
      `${inFunction('')}function h(a, b) { save(a, b, g(a)) }`,
    ],
  ])('code that is only %s needs no test', async (_, old, now) => {
    expect(await mutantsFor('a.ts', old, now)).toEqual([]);
  });

  test('a new copy of an old line is new', async () => {
    const old = 'if (b) return 0\nreturn 1';
    expect(await mutantsFor('a.js', inFunction(old), inFunction(`if (a) return 0\n${old}`))).toEqual([
      'negate a',
      'constant 0',
    ]);
  });
});
