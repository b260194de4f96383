import { describe, expect, test } from 'vitest';
import { mutation } from '../../src/toolchains/go/syntax/mutation.ts';
import { mutantsFor } from '../support/mutants.js';

const inFunction = (body) => `package p\n\nfunc f(a, b T) (T, error) {\n${body}\n}\n`;

test('a search that stops early, a new name for a collection and the wording of an error need no test', async () => {
  const text = (type, message, stop) =>
    `${inFunction(`for _, c := range a {\nif c { found = true${stop} }\n}\nreturn []${type}{a}, nil`)}var ErrBad = errors.New("${message}")\n`;
  expect(await mutantsFor('a.go', text('string', 'Bad', ''), text('Word', 'bad', '; break'))).toEqual([]);
});

describe('new code', () => {
  test.each([
    ['return a + b, nil', ['constant a + b, nil']],
    ['c, err := g(a)\nif err != nil { return nil, err }\nc.n++', ['constant g(a)', 'skip c.n++']],
    ['if err := save(a); err != nil { return nil, fmt.Errorf("save: %w", err) }', ['skip save(a)']],
    ['if c, ok := a[b]; ok { c <- 1 } else if b { go g() }', ['negate ok', 'skip c <- 1', 'negate b', 'skip go g()']],
    ['if err != nil { return a, nil }', ['negate err != nil', 'constant a, nil']],
    ['if err != nil { return nil, ErrOther }', ['negate err != nil', 'constant nil, ErrOther']],
    ['if err != nil { log.Print(err) }', ['negate err != nil', 'rethrow { log.Print(err) }']],
    ['for i := 0; i < a; i++ { break }\nfor range b { continue }', ['stop i < a', 'skip break', 'stop range b']],
    ['switch { case a: g(); break }\nswitch a { case 1: h() }', ['negate a', 'skip g()', 'skip h()']],
    ['switch c := a.(type) { case int: g(c) }\nselect { case c := <-b: h(c) }', ['skip g(c)', 'skip h(c)']],
    ['defer g()\npanic("no")', ['skip defer g()', 'skip panic("no")']],
  ])('%j', async (body, expected) => {
    expect(await mutantsFor('a.go', null, inFunction(body))).toEqual(expected);
  });

  test.each([
    ['logging', inFunction('log.Printf("a")\nif b { s.logger.Debug("b") }')],
    ['passing an error on', inFunction('if err != nil { log.Print(err); return }\nif err != nil { panic(err) }')],
    ['a last nil error', 'package p\nfunc f() error { return nil }'],
    ['locking and closing', inFunction('a.mu.Lock()\ndefer a.mu.Unlock()\ndefer b.Close()')],
    ['data', `${inFunction('all := []T{}\nvar n int')}const Limit = 5\nvar names = g()\ntype T int\n`],
  ])('%s needs no test', async (_, text) => {
    expect(await mutantsFor('a.go', null, text)).toEqual([]);
  });
});

describe('edited code', () => {
  test.each([
    ['if a < 0 { g() }', 'if a < 0 || a < -2 { g() }', ['undo a < 0 || a < -2 => a < 0']],
    ['return T{A: 1}, nil', 'return T{A: 1, B: b}, nil', ['undo T{A: 1, B: b} => T{A: 1}']],
    ['c := len(a) + 1', 'c := len(a) + 2', ['undo 2 => 1']],
    ['c := read(a, 1)', 'c := read(a, 2)', ['constant read(a, 2)']],
    ['const c = 1', 'const c = 2', ['undo 2 => 1']],
    ['switch a { case 1: g() }', 'switch a { case 1, 2: g() }', ['undo 1, 2 => 1']],
    ['g(a)', '_, _ = g(a)', []],
    ['c := make([]T, 0)', 'c := make([]T, 0, len(a))', []],
  ])('%j to %j', async (old, now, expected) => {
    expect(await mutantsFor('a.go', inFunction(old), inFunction(now))).toEqual(expected);
  });
});

test("the compiler's errors name lines, and a test's messages do not", () => {
  const output = '# shop\n./fee.go:7:12: undefined: x\n    fee_test.go:9: got 3\nvet: cart/a.go:3:1: bad\n';
  expect(mutation.rejectedLines(output)).toEqual([
    { file: './fee.go', line: 7 },
    { file: 'cart/a.go', line: 3 },
  ]);
});
