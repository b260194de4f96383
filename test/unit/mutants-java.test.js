import { describe, expect, test } from 'vitest';
import { mutation } from '../../src/toolchains/java/syntax/mutation.ts';
import { mutantsFor } from '../support/mutants.js';

const inClass = (members) => `class A {\n${members}\n}\n`;
const inMethod = (body) => inClass(`C f(A a, B b) {\n${body}\n}`);

describe('new code', () => {
  test.each([
    ['return a + b;', ['constant a + b']],
    ['C c = g(a);\nsave(c);', ['constant g(a)', 'skip save(c);']],
    ['int c, d = 0;\nc = g(a);\nd = 2;', ['constant g(a)', 'skip d = 2;']],
    ['return a ? g(b) : null;', ['negate a', 'constant g(b)']],
    ['for (X x : a) if (x) continue;', ['stop a', 'negate x', 'skip continue;']],
    ['for (int i = 0; i < a; i++) g(i);\nwhile (true) break;', ['stop i < a', 'skip g(i);', 'constant break;']],
    ['if (a) throw new E("no");\nthrow new E();', ['negate a', 'skip throw new E("no");', 'constant throw new E();']],
    ['if (!(a instanceof C c)) return;', ['constant !(a instanceof C c)', 'constant return;']],
    ['switch (a) { case 1: g(); break; }', ['skip g();']],
    ['switch (a) { case 1 -> g(); }', ['skip g();']],
    ['return switch (a) { case 1 -> g(); default -> { yield 2; } };', ['constant g()', 'constant 2']],
    ['try { g(); } catch (E e) {}', ['skip g();', 'rethrow catch (E e) {}']],
    ['a.map(x -> x * 2).each(y -> g(y));', ['skip a.map(x -> x * 2).each(y -> g(y));', 'constant x * 2', 'constant y']],
  ])('%j', async (body, expected) => {
    expect(await mutantsFor('A.java', null, inMethod(body))).toEqual(expected);
  });

  test('a final field keeps its assignment', async () => {
    const text = inClass('final int a; int b;\nA(int c) { this.a = c + 1; b = c; }');
    expect(await mutantsFor('A.java', null, text)).toEqual(['constant c + 1', 'skip b = c;']);
  });

  test.each([
    ['logging', inMethod('LOG.warn(a);\nif (b) System.err.println(b);')],
    ['passing an error on', inMethod('try {} catch (E e) { log.error(e); throw new F("no", e); }')],
    ['data', inClass('static final int LIMIT = 5;\nList<B> all = new ArrayList<>();\nenum K { X(1) }')],
    ['bodies that do nothing', inClass('abstract void f();\nvoid g() {}\nprivate A() { throw new E(); }')],
    ['toString and hashCode', inClass('String toString() { return a; }\nint hashCode() { return 1; }')],
  ])('%s needs no test', async (_, text) => {
    expect(await mutantsFor('A.java', null, text)).toEqual([]);
  });
});

test.each([
  [inMethod('return a > 5;'), inMethod('return a >= 5;'), ['undo a >= 5 => a > 5']],
  [inMethod('if (a) g();'), inMethod('if (a && b) g();'), ['undo a && b => a']],
  [inClass('static final int MOST = 5;'), inClass('static final int MOST = 6;'), ['undo 6 => 5']],
  [inMethod('throw new E("no");'), inMethod('throw new E("never");'), ['constant throw new E("never");']],
])('the edit of %j to %j is aimed at what changed', async (old, now, expected) => {
  expect(await mutantsFor('A.java', old, now)).toEqual(expected);
});

test.each([
  ['[ERROR] Compilation failure\n[WARNING] /a/B.java:[3,1] old\n[ERROR] /a b/A.java:[12,5] incompatible types'],
  ['/a/B.java:3: warning: old\n/a b/A.java:12: error: incompatible types\n1 error'],
])('%j rejects a line', (output) => {
  expect(mutation.rejectedLines(output)).toEqual([{ file: '/a b/A.java', line: 12 }]);
});
