import assert from 'node:assert/strict';
import test from 'node:test';
import { format, total } from '../src/money.js';

test('total multiplies by quantity', () => {
  assert.equal(
    total([
      { cents: 350, quantity: 2 },
      { cents: 90, quantity: 1 },
    ]),
    790,
  );
});

test('format shows dollars and cents', () => {
  assert.equal(format(1205), '$12.05');
});

test('format puts the minus of a refund first', () => {
  assert.equal(format(-350), '-$3.50');
});

test('format groups thousands', () => {
  assert.equal(format(123456), '$1,234.56');
  assert.equal(format(100000000), '$1,000,000.00');
});
