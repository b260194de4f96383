import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { mutantsFor, withSwitches } from '../support/mutants.js';
import { tempFolder } from '../support/project.js';

const inFunction = (body) => `def f(a, b):\n${body.replace(/^/gm, '    ')}\n`;

describe('new code', () => {
  test.each([
    ['return a + b', ['constant a + b']],
    ['c = g(a)\nsave(c)\nc = h(c)\na.n += c', ['constant g(a)', 'skip save(c)', 'skip c = h(c)', 'skip a.n += c']],
    ['if a: c = 1\nelif b: c = 2', ['negate a', 'constant 1', 'negate b', 'constant 2']],
    ['if a > 1: return\ndel b[0]', ['negate a > 1', 'skip return', 'skip del b[0]']],
    ['return g(b) if a else None', ['negate a', 'constant g(b)']],
    ['for x in a:\n  if x: continue\n  yield x', ['stop a', 'negate x', 'skip continue', 'skip yield x']],
    ['while n := a(): b(n)\nwhile True: break', ['stop n := a()', 'skip b(n)', 'skip break']],
    ['match a:\n  case 1: b()\n  case [x] if x: pass\n  case _: pass', ['skip 1', 'skip b()', 'negate x']],
    ['try: a()\nexcept OSError: pass', ['skip a()', 'rethrow except OSError: pass']],
    ['with suppress(OSError), open(a) as c: b(c)', ['rethrow suppress(OSError)', 'skip b(c)']],
    ['text = f"no {a}"\nraise E(text)', ['skip raise E(text)']],
    ['raise NotImplementedError', ['skip raise NotImplementedError']],
    ['return sorted(a, key=lambda x: -x)', ['constant sorted(a, key=lambda x: -x)', 'constant -x']],
  ])('%j', async (body, expected) => {
    expect(await mutantsFor('a.py', null, inFunction(body))).toEqual(expected);
  });

  test.each([
    ['logging', `log = logging.getLogger()\n${inFunction('log.info(a)\nif b: warnings.warn("b")')}`],
    ['passing an error on', inFunction('try: pass\nexcept A: raise\nexcept B as e:\n  log.error(e)\n  raise e')],
    ['an assertion', inFunction('assert a > b')],
    ['a jump to where it goes anyway', inFunction('return')],
    ['an import', 'try: import a\nexcept ImportError: a = load()\nif OLD: import b\n__all__ += ["a"]'],
    ['data', 'LIMIT = 5\nclass A:\n  n: int = 1\n  def __init__(self, x=2): self.all = []'],
    ['a type', 'if t.TYPE_CHECKING: g()\nclass P(Protocol):\n  def f(self): return 0\n@overload\ndef f(): ...'],
    ['a method to override', 'class A:\n  def f(self):\n    "Doc."\n    raise NotImplementedError("f")'],
    ['`__hash__`', 'class A:\n  def __hash__(self): return hash(self.name)'],
    ['`__repr__`', 'class A:\n  def __repr__(self): return self.name'],
    ['the entry point', 'if __name__ == "__main__":\n  main()'],
  ])('%s needs no test', async (_, text) => {
    expect(await mutantsFor('a.py', null, text)).toEqual([]);
  });
});

describe('edited code', () => {
  test.each([
    ['if a < 0: g()', 'if a < 0 or a < -2: g()', ['undo a < 0 or a < -2 => a < 0']],
    ['return g(a)', 'return g(a, key=b)', ['undo g(a, key=b) => g(a)']],
    ['return [x for x in a]', 'return [x for x in a if x]', ['undo [x for x in a if x] => [x for x in a]']],
    ['return sum(x for x in a)', 'return sum(x for x in a if x)', ['undo sum(x for x in a if x) => sum(x for x in a)']],
    ['return g(x for x in a)', 'return g([x for x in a])', ['constant [x for x in a]']],
    ['c = g(a)\nreturn c + 1', 'd = g(a)\nreturn d + 1 + b', ['constant d + 1 + b']],
    ['a[1] = b', 'a[2] = b', ['undo 2 => 1']],
    ['try: a()\nexcept A as e: pass', 'try: a()\nexcept (A, B) as e: pass', ['undo (A, B) => A']],
    ['return f"{a} x"', 'return f"{a} y"', ['undo f"{a} y" => f"{a} x"']],
  ])('%j to %j', async (old, now, expected) => {
    expect(await mutantsFor('a.py', inFunction(old), inFunction(now))).toEqual(expected);
  });

  test.each([
    ['formatted anew', inFunction("return g('x',f'{a}')"), inFunction('return g(\n  "x",\n  f"{a}",\n)')],
    ['given types', 'def f(a=1):\n  c = g(a)', 'def f(a: int = 1) -> None:\n  c: C = t.cast("C", g(a))'],
    ['made to please a linter', inFunction('g(zip(a, b))'), inFunction('g(zip(a, b, strict=False))')],
    ['a type or a version', 'Rows = List[int]\n__version__ = "1"', 'Rows = List[str]\n__version__ = "2"'],
  ])('code that is only %s needs no test', async (_, old, now) => {
    expect(await mutantsFor('a.py', old, now)).toEqual([]);
  });
});

test('Python runs the code with its switches as it ran without them', async () => {
  const text = `\uFEFF"""Doc."""
from __future__ import annotations
class Box:
\tdef __init__(self): self.__n = 1; self.__n += 1; self.rows = [];
\tdef fill(self, *more):
\t\tfor x in more:  # each
\t\t\tif x > 2: self.__n *= x; continue
\t\t\ttry: self.rows += [1 // x]
\t\t\texcept ZeroDivisionError: self.rows.append('é'); break
\t\tif (n := self.__n) > 1: \\
\t\t\tself.__n = n + 1
\t\tyield from self.rows
\t\tyield self.__n, __doc__
print(ascii(list(Box().fill(3, 1, 0, 5))))
`.replaceAll('\n', '\r\n');
  const input = await withSwitches('a.py', text, tempFolder());
  expect(input.match(/is_on/g).length).toBeGreaterThan(12);
  expect(execFileSync('python3', ['-B', '-'], { input, encoding: 'utf8' })).toBe("[1, '\\xe9', (7, 'Doc.')]\n");
});
