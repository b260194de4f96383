import assert from 'node:assert/strict';
import test from 'node:test';
import { split } from '../src/split.js';

test('split shares out the odd cents', () => {
  assert.deepEqual(split(1000, 3), [334, 333, 333]);
  assert.deepEqual(split(900, 2), [450, 450]);
});

test('split refuses an impossible party', () => {
  for (const people of [0, -1, 2.5]) assert.throws(() => split(1000, people), RangeError);
});
