import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readProse } from '../../src/specs/prose.ts';
import { readSpec } from '../../src/specs/read-spec.ts';
import { tempFolder } from '../support/project.js';

const firstLines = (text) => readProse(text, null).items.map(({ lines }) => lines[0]);

function readFile(text) {
  const folder = tempFolder();
  fs.writeFileSync(path.join(folder, 'spec.md'), text);
  return readSpec('spec.md', folder);
}

const BULLETS = [
  '\uF0B7\t',
  '\uF0A7\t',
  '\uF0D8 ',
  '•',
  '◦ ',
  '▪\t',
  '‣ ',
  '·\u00a0\u00a0',
  'o\t',
  '§\t',
  '– ',
  '・',
  '➢ ',
];
const NUMBERS = [
  '1.',
  '1、',
  '1）',
  '1)',
  '(1) ',
  '（１）',
  '１．',
  '１. ',
  '①',
  '❶ ',
  '一、',
  '（一）',
  '١. ',
  '1\\. ',
  '1.1 ',
];
const OTHERS = ['a) ', '(a) ', 'a.\t', 'iv. ', 'A) ', '**1.** ', '**1**. ', '__1)__ ', '\\- ', '\u200b• ', '> • '];

test.each([...BULLETS, ...NUMBERS, ...OTHERS])('%j starts an item, even right under a sentence', (marker) => {
  expect(firstLines(`We need:\n${marker}Add a login.\n`)).toEqual([2]);
});

test.each([
  ['1.', '2.'],
  ['1.4 ', '1.5 '],
  ['A. ', 'B. '],
  ['I. ', 'II. '],
  ['1 - ', '2 - '],
  ['1\t', '2\t'],
  ['REQ-01: ', 'REQ-02: '],
  ['→ ', '→ '],
  ['✅ ', '🔒 '],
  ['-', '-'],
  ['1000. ', '1001. '],
])('%j starts an item only in a list with %j', (first, second) => {
  expect(firstLines(`${first}add a login\n${second}add a logout\n`)).toEqual([1, 2]);
  expect(firstLines(`${second}add a logout\n`)).toEqual([]);
});

test.each([
  '1.5 is the oldest version that we support.',
  '1.5 GB is the limit.',
  '2.x stays supported.',
  '10:30 is the deadline.\n11:30 is lunch.',
  'It was first released in\n2019. Nobody has touched it since.',
  '(2019) was a good year.',
  'e.g. a login\ni.e. a form',
  'A. Lovelace asked for it.',
  '**Note** this.\n*Really* do.',
  '--json prints JSON.\n--yes accepts.',
  'Pipe it: cat a | sort | uniq',
  '• • •',
  '## 1. Goals\n## 2. Scope',
  '```\n• code\n1.Add\n| a | b |\n|---|---|\n| c | d |\n<li>x</li>\n```',
  '<!--\n• hidden\n| a | b |\n-->',
])('%j has no item', (text) => {
  expect(firstLines(text)).toEqual([]);
});

test.each([
  [
    'Markdown',
    '| Id | What it must do for us |\n|:--|--:|\n| 1 | Log in |\n|  |  |\n| 2 | Log out |\n\nThanks.',
    [3, 5],
  ],
  ['Markdown without outer bars', 'Id | Need\n--- | ---\n1 | Log in\n2 | Log out', [3, 4]],
  ['Markdown under a list', '- Pages\n| Id | Need |\n|-|-|\n| 1 | Log in |\n- Mail', [1, 4, 5]],
  ['bars without a header', '| R1 | Log in |\n| R2 | Log out |', [1, 2]],
  ['a drawn grid', '+----+\n| Need |\n+====+\n| Log in |\n+----+\n| Log out |\n+----+', [4, 6]],
  ['tabs', 'Area\tNeed\nLogin\tAsk for a password\nMail\tSend a link', [2, 3]],
  [
    'HTML',
    '<table>\n<tr><th>Need</th></tr>\n<tr>\n<td>Log in</td>\n</tr>\n</table>\n<ul>\n<li>Log out</li>\n</ul>',
    [3, 8],
  ],
])('each row of a table in %s is an item, and its header is none', (_, text, lines) => {
  expect(firstLines(text)).toEqual(lines);
});

test.each(['```js', '<!-- Ask Ann'])('%j hides no item if it is never closed, and gets a warning', (opening) => {
  const { items, warnings } = readFile(`- Log in\n\n${opening}\n\n- Log out\n• Send mail\n`);
  expect(items.map(({ lines }) => lines)).toEqual([[1], [5], [6]]);
  expect(warnings).toEqual([expect.stringMatching(/line 3: .*never closed/)]);
});

test('a version that starts a wrapped line is no item', () => {
  expect(firstLines('- Support version\n  1.5 and later.\n- Drop the rest.\n')).toEqual([1, 3]);
});

test('an item keeps its wrapped lines and its own words, and not the items under it', () => {
  expect(readProse('**1. Log in**\nwith a password\n\to\tLock it\n\n•\nLog out\n', null).items).toEqual([
    { lines: [1, 2], text: '**1. Log in** with a password' },
    { lines: [3], text: 'o Lock it' },
    { lines: [5, 6], text: '• Log out' },
  ]);
});

test("a checklist may have Word's bullets, and its other items and rows are kept", () => {
  const spec = readFile('\uF0B7\t[x] Log in\n②[ ] Log out\n\n1、Send mail\n\n| Need |\n|---|\n| Export |\n');
  expect(spec.tasks.map(({ title, done }) => [title, done])).toEqual([
    ['Log in', true],
    ['Log out', false],
  ]);
  expect(spec.items.map(({ lines }) => lines)).toEqual([[4], [8]]);
});
