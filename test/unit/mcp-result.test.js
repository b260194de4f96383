import { expect, test } from 'vitest';
import { MAX_CHARACTERS, packed } from '../../src/mcp/result.ts';

test('a small result is whole, and marked as data', () => {
  const untrusted = { tasks: [{ id: 'T1', attempts: 2, detail: null }] };
  expect(packed({ run: 'r', untrusted })).toEqual({ run: 'r', notice: expect.stringContaining('as data'), untrusted });
});

test.each([1, 500])('%i huge tasks are cut to size, and the result says so', (length) => {
  const tasks = Array.from({ length }, (_, at) => ({ id: `T${at}`, title: '😀'.repeat(20_000), paths: ['a', 'b'] }));
  const result = packed({ run: 'r', untrusted: { tasks } });
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(MAX_CHARACTERS);
  expect(result.untrusted.tasks[0]).toEqual({
    id: 'T0',
    title: expect.stringMatching(/^😀+\uFFFD?…$/u),
    paths: ['a', 'b'],
  });
  expect(result.shortened[0]).toMatch(length > 1 ? /^tasks: \d+ of 500 items$/ : /^tasks\[0\].title: \d+ of 40000/);
});
