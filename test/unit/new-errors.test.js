import { expect, test } from 'vitest';
import { newErrors } from '../../src/checks/commands/new-errors.ts';

const FILES = ['src/a.py', 'src/b.py', 'src/a.ts', 'src/b.ts', 'src/lib.rs', 'src/a.go', 'src/A.java'];
const textsOf = (before, now) => newErrors(before, now, FILES).map(({ text }) => text);
const mypy = (...lines) => `${lines.join('\n')}\nFound ${lines.length} errors in 1 file (checked 9 source files)\n`;
const eslint = (file, ...lines) => `\n${file}\n${lines.map((line) => `  ${line}\n`).join('')}`;
const rustc = (message, line) => `${message}\n  --> src/lib.rs:${line}:5\n   |\n${line} |     x.len()\n`;

test.each([
  [
    'mypy',
    mypy('src/a.py:3: error: A'),
    mypy('src/a.py:5: error: A', 'src/a.py:9: error: A'),
    ['src/a.py:9: error: A'],
  ],
  ['tsc', 'src/a.ts(1,2): error TS1: A', 'src/b.ts(1,2): error TS2: B', ['src/b.ts(1,2): error TS2: B']],
  [
    'ESLint',
    eslint('src/a.ts', '9:1  error  A  one'),
    eslint('src/b.ts', '2:1  error  A  one') + eslint('src/a.ts', '10:1  error  A  one', '11:1  warning  B  two'),
    ['src/b.ts:2:1 error A one'],
  ],
  ['Clippy', rustc('error: A', 3), rustc('error: A', 4) + rustc('error: B', 8), ['error: B --> src/lib.rs:8:5']],
  ['Prettier', '[warn] src/a.ts\n', '[warn] src/a.ts\n[warn] src/b.ts\n', ['[warn] src/b.ts']],
])('the new errors of %s are found', (_, before, now, expected) => {
  expect(textsOf(before, now)).toEqual(expected);
});

test.each([
  'src/a.py:9: error: "Log" has no attribute info  [attr-defined]',
  "src/a.ts(1,2): error TS2353: 'x' does not exist in type '{ note: string; }'.",
  'src/a.py:9:1: F821 undefined name hint in a warning handler',
  'src/a.go:4:2: info declared and not used',
])('the words of a message do not make it a warning: %s', (line) => {
  expect(textsOf('', line)).toHaveLength(1);
});

test.each([
  '  /home/me/src/a.py:9:1 - warning: A',
  'src/a.py:9:1 - information: A',
  'web lint: src/a.ts(1,2): warning TS6133: A',
  '[WARNING] src/A.java:[3,1] A',
  rustc('warning: A', 3),
])('a lesser severity is no error: %s', (output) => {
  expect(textsOf('', output)).toEqual([]);
});

test.each([
  ['moved to another file', mypy('src/a.py:3: error: A'), mypy('src/b.py:7: error: A')],
  ['a note', mypy('src/a.py:3: error: A'), mypy('src/a.py:3: error: A', 'src/b.py:1: note: B')],
  ['a crash of the tool', 'at load (lib/config.js:3:1)', 'at read (lib/other.js:9:1) after 1.5s'],
])('what is %s is no new error', (_, before, now) => {
  expect(textsOf(before, now)).toEqual([]);
});
