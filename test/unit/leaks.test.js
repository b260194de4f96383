import { expect, test } from 'vitest';
import { mayLeak } from '../../src/toolchains/shared/syntax/leaks.ts';
import { parsed } from '../support/parsed.js';

const OLD = {
  py: 'import fee\n\ndef reset():\n    fee.RATE = 0\n\ndef test_old():\n    fee.RATE = 1\n    assert fee.of(1) == 1\n',
  js: "const fee = require('../fee');\nbefore(() => fee.load());\nit('old', () => { fee.rate = 1; });\n",
};

test.each([
  ['py', '@pytest.mark.parametrize("n", [1])\ndef test_new(n):\n    total = fee.of(n)\n    assert total == 1\n', false],
  ['js', "describe('more', () => { it('new', () => { const total = fee.of(1); ok(total); }); });\n", false],
  ['py', 'def test_new(monkeypatch):\n    monkeypatch.setattr(fee, "RATE", 5)\n', false],
  ['py', 'def test_new():\n    reset()\n', true],
  ['py', 'def test_new():\n    fee.TABLE["a"] = 5\n', true],
  ['py', 'def test_new():\n    mock.patch("fee.of").start()\n', true],
  ['py', 'def mend():\n    setattr(fee, "RATE", 5)\n', true],
  ['py', 'fee.use_old_rates()\n', true],
  ['py', 'import old_rates\n', true],
  ['js', "it('new', () => { const own = fee; own.of = () => 1; });\n", true],
  ['js', "it('new', () => { Object.assign(fee, { rate: 5 }); });\n", true],
  ['js', 'beforeEach(() => fee.useOldRates());\n', true],
])('a %s test file that gains %j may leak: %s', async (ending, added, leaks) => {
  const [old, now] = await Promise.all(
    ['', added].map((text) => parsed(`test/test_fee.${ending}`, OLD[ending] + text)),
  );
  expect(mayLeak(old, now, ['old_rates'])).toBe(leaks);
});
