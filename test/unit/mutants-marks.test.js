import { expect, test } from 'vitest';
import { markEditsFor } from '../support/mutants.js';

const route = (marks, name = 'page') => `${marks}def ${name}():\n    return 1\n`;
const inSwitch = (arms) => `class A { int f(int a) { switch (a) { ${arms} } return 0; } }`;

test.each([
  ['a.py', route(''), route('@login_required\n'), ['@login_required => ']],
  ['a.py', route('@app.get("/a")\n'), route('@app.get("/b")\n'), ['@app.get("/b") => @app.get("/a")']],
  ['a.py', route('', 'one') + route('@guard\n'), route('@guard\n', 'one') + route('@guard\n'), ['@guard => ']],
  ['a.py', '@dataclass\nclass A: pass', '@dataclass(eq=False)\nclass A: pass', ['@dataclass(eq=False) => @dataclass']],
  ['a.ts', 'export class A { f(a) {} }', '@X() export class A { @Y() @Z f(a) {} }', ['@X() => ', '@Y() => ', '@Z => ']],
  ['a.ts', 'class A { @Max(1) n; f(a) {} }', 'class A { @Max(2) n; f(@P a) {} }', ['@Max(2) => @Max(1)', '@P => ']],
  ['a.js', 'class A { n = 1; f() {} }', 'class A { @x n = 1; @y f() {} }', ['@x => ', '@y => ']],
  ['A.java', 'class A { int n; void f() {} }', 'class A { @Min(1) int n; @B void f() {} }', ['@Min(1) => ', '@B => ']],
  ['A.java', inSwitch('case 1: return 2;'), inSwitch('case 3: return 2;'), ['case 3 => case 1']],
  ['A.java', inSwitch('case 1 -> g();'), inSwitch('case 1, 2 -> g();'), ['case 1, 2 => case 1']],
  ['A.java', inSwitch('case 1: return 2;'), inSwitch('case 3: case 1: return 2;'), ['case 3: => ']],
  ['A.java', inSwitch('case 1: return 2;'), inSwitch('case 1: case 3: return 2;'), ['case 3: return 2; => return 2;']],
])('%s: the edit of %j to %j is undone', async (file, old, now, expected) => {
  expect(await markEditsFor(file, old, now)).toEqual(expected);
});

test.each([
  ['new code', 'a.py', route(''), route('') + route('@login_required\n', 'other')],
  ['a mark for a type checker', 'a.py', route(''), route('@typing.override\n')],
  ['other quotes', 'a.py', route("@app.get('/a')\n"), route('@app.get("/a")\n')],
  ['a mark for the compiler', 'A.java', 'class A { void f() {} }', 'class A { @Override void f() {} }'],
  ['a label with new statements', 'A.java', inSwitch('case 1: g();'), inSwitch('case 2: return 3; case 1: g();')],
])('%s gets no edit', async (_, file, old, now) => {
  expect(await markEditsFor(file, old, now)).toEqual([]);
});
