import { expect, onTestFinished, test } from 'vitest';
import { parseSource } from '../../src/toolchains/languages.ts';
import { declaredTests } from '../../src/toolchains/shared/syntax/declared-tests.ts';
import { functionsOf } from '../../src/toolchains/shared/syntax/functions.ts';
import { plant } from '../../src/toolchains/shared/syntax/planting.ts';
import { normalizedText } from '../../src/toolchains/shared/syntax/tokens.ts';

async function parsed(file, text) {
  const source = await parseSource(file, text);
  onTestFinished(() => source.root.tree.delete());
  return source;
}

test.each([
  [
    'a.jsx',
    "class A { b() { return <i/> } c = () => 1 }\nexports.d = function () { const e = () => 2 }\napp.get('/x', () => {})",
    ['A.b', 'A.c', 'd', 'd.e', "app.get('/x')"],
  ],
  ['a.ts', 'abstract class A { abstract b(): void; c<T>(x: T) {} }\nexport default () => 1', ['A.c', 'default']],
  ['a.tsx', 'const api = { view: (p: P) => <b>{p.x}</b> }', ['api.view']],
  ['a.py', 'class A:\n    @property\n    def b(self):\n        return 1\nc = lambda: 2\n', ['A.b', 'c']],
  ['a.go', 'package a\nfunc (c *Cart[T]) Total() int { return 1 }\nfunc New() {}\n', ['Cart.Total', 'New']],
  ['a.rs', 'impl<T> Show for Cart<T> { fn show(&self) {} }\nmod m { fn f() {} }', ['Cart.show', 'm.f']],
])('names the functions of %s', async (file, text, names) => {
  expect(functionsOf(await parsed(file, text)).map(({ name }) => name)).toEqual(names);
});

test('ranges are indices into the text, whatever characters come before', async () => {
  const source = await parsed('a.js', '// żółć 🎉\r\nfunction f() { return 1; }\r\n');
  const [{ body, firstLine }] = functionsOf(source);
  expect([source.text.slice(body.startIndex, body.endIndex), firstLine]).toEqual(['{ return 1; }', 2]);
});

test.each([
  ['a.js', "f(x => g('a', [1, 2]))", 'f((x) =>\n  // why\n  g("a", [1, 2,]),\n);', true],
  ['a.js', 'f((a + b) * c)', 'f(a + b * c)', false],
  ['a.js', "f('a b')", "f('a  b')", false],
  ['a.py', 'def f():\n  """Doc."""\n  return (1)\n', 'def f():\n    return 1\n', true],
  ['a.py', 'if a:\n  b()\n  c()\n', 'if a:\n  b()\nc()\n', false],
])('tells formatting from meaning in %s: %s', async (file, before, after, isSame) => {
  const [a, b] = [await parsed(file, before), await parsed(file, after)];
  expect(normalizedText(a.root) === normalizedText(b.root)).toBe(isSame);
});

test('a file in another language is not parsed', async () => {
  expect(await parseSource('a.rb', 'def a; end')).toBeNull();
});

test.each([
  ['examples alone', 'func ExampleA() {}', 'func Example_plantedByLoki0_0_() {\n\t// Output: planted\n}'],
  ['another name for `testing`', 'func TestA(x *tt.T) {}\nfunc ExampleA() {}', 'func TestPlantedByLoki0_0_(t *tt.T)'],
])('a test that is planted in a Go file with %s needs no new import', async (_, code, planted) => {
  const host = declaredTests(await parsed('a_test.go', `package a\n${code}\n`)).at(-1);
  expect(plant(host, 0).text).toContain(planted);
});
