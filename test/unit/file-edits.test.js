import { expect, test } from 'vitest';
import { describeEdits } from '../../src/checks/tests/file-edits.ts';

const snapshots = (low, high) => `exports[\`low 1\`] = \`\n  ${low}\n\`;\nexports[\`high 1\`] = \`\n  ${high}\n\`;\n`;
const EDITS = [
  ...['a', 'b', 'c', 'tables'].map((name) => ({ file: `golden/${name}.html`, before: `<p>${name}`, after: '<p>' })),
  { file: 'known-failures.txt', before: 'case-1\ncase-12\ncase-2\n', after: 'case-2\n' },
  { file: 'fee.snap', before: snapshots(1, 5), after: snapshots(2, 6) },
  { file: 'layout.out', before: 'a\nb\n', after: 'a\n  b\n' },
];

test.each([
  ['tables', '', 'In golden/tables.html: Before: `<p>tables`. Now: `<p>`.'],
  ['case-1', '', 'known-failures.txt no longer lists this test. Before: `case-1`. Now: no such line.'],
  ['high', '', 'In fee.snap: Before: `5`. Now: `6`.'],
  ['prints', "read('layout.out')", 'In layout.out: Only white space changed.'],
])('of many changed data files, the test "%s" is shown its own part', (title, code, said) => {
  expect(describeEdits(EDITS, String, { title, code })).toBe(said);
});

test('a test that no file is tied to is shown the first few', () => {
  expect(describeEdits(EDITS, String, { title: 'other', code: '' })).toMatch(
    /^In golden\/a.html: .* Also changed: golden\/tables/,
  );
});
