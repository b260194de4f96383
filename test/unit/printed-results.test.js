import { expect, test } from 'vitest';
import { readNextestReport } from '../../src/toolchains/rust/nextest.ts';
import { TapReader } from '../../src/toolchains/shared/runners/tap.ts';
import { labelOf } from '../../src/toolchains/shared/test-case.ts';

function readTap(text) {
  const reader = new TapReader(new Map([['test/a.js', {}]]));
  for (const line of text.split('\n')) reader.add(line);
  return reader.end();
}

const results = (tests) => tests?.map((one) => `${one.status} ${labelOf(one)}`) ?? null;
const CUT_SHORT = 'fail The test run';

test.each([
  [
    'points with directives, among other output',
    '> npm test\r\nTAP version 13\r\nok 1 - a \\# b\r\nnoise\r\nnot ok 2 c\r\nok 3 - d # SKIP slow\r\nnot ok 4 - e # TODO\r\n1..4\r\n',
    ['pass a # b', 'fail c', 'skip d', 'skip e'],
  ],
  [
    'a plan at the start, and comments after a failure',
    '1..2\nnot ok 1 a\n# (in a.bats)\nok 2 b',
    ['fail a', 'pass b'],
  ],
  ['two streams', '1..1\nok 1 a\n1..1\nok 1 b\nTAP version 14\nok 1 c\n1..1', ['pass a', 'pass b', 'pass c']],
  [
    "tape's assertions, as the tests that its comments name",
    'TAP version 13\n# adds\nok 1 equal\nok 2 equal\n# SKIP later\n# cuts\nnot ok 3 equal\nok 4 equal\n\n1..4\n# tests 4',
    ['pass adds', 'skip later', 'fail cuts'],
  ],
  [
    "node-tap's subtests, in their files",
    'TAP version 14\n# Subtest: test/a.js\n    # Subtest: adds\n        ok 1 - equal\n        1..1\n    ok 1 - adds # time=2ms\n    1..1\nnot ok 1 - test/a.js # time=9ms\n1..1',
    ['pass test/a.js > adds > equal', 'fail test/a.js'],
  ],
  ['a stream that ends early', 'TAP version 13\nok 1 a', ['pass a', CUT_SHORT]],
  ['fewer points than planned', '1..2\nok 1 a', ['pass a', CUT_SHORT]],
  ['a bail-out', 'TAP version 13\nok 1 a\nBail out! No database.\n1..1', ['pass a', CUT_SHORT]],
  ['nothing in other output that starts with ok', 'ok  \texample.org/pkg\t0.1s\nok 1 done', null],
])('TAP: reads %s', (_name, text, expected) => {
  expect(results(readTap(text))).toEqual(expected);
});

test("TAP: a failure's block of YAML is its message, whatever it quotes", () => {
  const tests = readTap('TAP version 13\nnot ok 1 a\n  ---\n  actual: |\n    ok 7 quoted\n  ...\nok 2 b\n1..2');
  expect(results(tests)).toEqual(['fail a', 'pass b']);
  expect(tests[0].message).toBe('actual: |\nok 7 quoted\n');
});

test('cargo-nextest: a retried test keeps its name, and one that only starts is ignored', () => {
  const event = (name, what) => ({ type: 'test', event: what, name: `my-crate::it$${name}`, stdout: 'why' });
  const lines = [
    [{ name: 'my-crate', targets: [{ name: 'it', src_path: '/w/tests/it.rs' }] }],
    ...['a', 'b', 'c'].map((name) => event(name, 'started')),
    event('b#2', 'failed'),
    event('a', 'ok'),
  ];
  const tests = readNextestReport(lines.map((line) => JSON.stringify(line)).join('\n'), '/w');
  expect(results(tests)).toEqual(['pass tests/it.rs > a', 'fail tests/it.rs > b', 'skip tests/it.rs > c']);
});
