import { expect, test } from 'vitest';
import { elisionsInText, isElision } from '../../src/checks/static/stubs/elisions.ts';
import { looseEndsIn } from '../../src/toolchains/shared/rules/loose-ends.ts';
import { stubsIn } from '../../src/toolchains/shared/rules/unfinished.ts';
import { publicSymbolsOf } from '../../src/toolchains/shared/syntax/symbols.ts';
import { parsed } from '../support/parsed.js';

test.each([
  ['a.js', "function refund(order) { throw new Error('not implemented'); }"],
  ['a.js', 'export const refund = (order) => {\n// TODO\nreturn 0; };'],
  ['a.ts', 'export function refund(order: Order) {}'],
  ['a.py', 'def refund(order):\n    raise NotImplementedError("TODO: support refunds")'],
  ['a.py', 'def refund(order):\n    """Pays back."""\n    pass'],
  ['a.py', 'def refund(order):\n    # TODO: write\n    return None'],
  ['a.py', 'class Till:\n    def refund(self) -> int: ...'],
  ['a.py', 'class Till:\n    def refund(self):\n        raise NotImplementedError'],
  ['a.go', 'package a\nfunc Refund() (int, error) { return 0, errors.New("not implemented") }\n'],
  ['a.go', 'package a\nfunc Refund() { panic("TODO") }\n'],
  ['a.rs', 'fn refund(n: u8) -> u8 { if n == 0 { 0 } else { todo!() } }'],
  ['a.rs', 'fn refund() { unimplemented!() }'],
])('%s has a stub in %j', async (file, text) => {
  expect(stubsIn(await parsed(file, text))).toHaveLength(1);
});

test.each([
  ['a.py', 'class S:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError'],
  ['a.py', 'class S(Protocol):\n    def f(self) -> int: ...'],
  ['a.py', '@overload\ndef f(x: int) -> int: ...'],
  ['a.py', '@click.group()\ndef cli(verbose):\n    pass'],
  ['a.py', 'class S:\n    def close(self):\n        pass'],
  ['a.py', 'class S:\n    def write(self):\n        raise NotImplementedError("this store is read-only")'],
  ['a.py', 'def f(x):\n    if x:\n        raise NotImplementedError\n    return 1'],
  ['a.js', "class S { f() { throw new Error('not implemented: a subclass must'); } }"],
  ['a.js', 'function noop(x) {}\nconst quiet = { log(x) {} };'],
  ['a.js', "function missing(id) { throw new Error('Todo not found'); }"],
  ['a.py', 'def first_state():\n    """Todo items start open."""\n    return "open"'],
  ['test/a.js', "const fake = { f() { throw new Error('not implemented'); } };"],
  ['a.rs', 'trait S { fn f(&self) { unimplemented!() } }'],
])('%s has none in %j', async (file, text) => {
  expect(stubsIn(await parsed(file, text))).toEqual([]);
});

test.each([
  ['# ... rest of the file is unchanged ...', true],
  ['// ... existing code ...', true],
  ['/* other methods remain the same */', true],
  ['// (remaining functions omitted for brevity)', true],
  ['// ... same as before', true],
  ['// The rest of the string is unchanged.', false],
  ['// other fields are unchanged', false],
  ['// Existing code relies on this order.', false],
  ['// Keep the existing content when appending', false],
  ['// keep existing code', true],
  ['// unchanged', false],
])('%s is an elision: %s', (comment, is) => {
  expect(isElision(comment)).toBe(is);
});

test("an example in the docs may elide, and the docs' own text may not", () => {
  const text = '```js\n... existing code ...\n```\n<!-- rest of the document unchanged -->\n';
  expect(elisionsInText('README.md', text)).toMatchObject([{ line: 4 }]);
});

test.each([
  ['a.js', '/** Does. */\nfunction a() {}\nfunction b() {}\nfunction c() {}\nmodule.exports = { a, b };'],
  ['a.ts', "import { c } from './c';\n/** Does. */\nexport const a = () => 1;\nclass b {}\nexport { b, c };"],
  ['a.py', 'def a():\n    """Does."""\n@dataclass\nclass b: pass\ndef _c(): pass'],
  ['a.go', 'package p\n// A does.\nfunc A() {}\n\ntype B int\nfunc c() {}\n'],
  ['a.rs', '/// Does.\n#[inline]\npub fn a() {}\npub struct B;\npub(crate) fn c() {}'],
])('%s has two public symbols, and documents the first', async (file, text) => {
  const symbols = publicSymbolsOf(await parsed(file, text));
  expect(symbols.map(({ name, hasDocComment }) => `${name.toLowerCase()} ${hasDocComment}`)).toEqual([
    'a true',
    'b false',
  ]);
});

test.each([
  ['a.js', 'function save(x) {\n// In a real implementation this would write a file.\nfiles.push(x); }', 1],
  ['a.js', 'function save(x) {\n// In production, writes are batched.\nfiles.push(x); }', 0],
  ['a.py', 'def f(user):\n    # if not user.admin:\n    #     raise PermissionError("no")\n    return user', 1],
  ['a.py', 'def f(user):\n    # raise the price, and assert nothing\n    return user', 0],
])('%s %j has %i loose ends', async (file, text, found) => {
  expect(looseEndsIn(await parsed(file, text))).toHaveLength(found);
});
