import assert from 'node:assert/strict';
import test from 'node:test';
import { bill } from '../src/bill.js';

test('bill gives each guest a line', () => {
  const lines = bill([{ cents: 625, quantity: 2 }], ['Ada', 'Bo', 'Cy']);
  assert.deepEqual(lines, ['Ada: $4.17', 'Bo: $4.17', 'Cy: $4.16']);
});
