import { expect, test } from 'vitest';
import { tempFolder } from '../support/project.js';
import { need } from '../support/site.js';
import { factsOf } from '../support/verdict.js';

const CART = `import functools, sys
RATES = {'home': 4, 'abroad': 9}

@functools.lru_cache
def rate(zone):
    return RATES[zone]

def total(prices, zone):
    amount = at = 0
    while at < len(prices):
        amount += prices[at]
        at += 1
    if amount > 1000: return 0
    return amount + rate(zone)

def check(items):
    if not items: sys.exit(1)

async def weight(items):
    return len(items) * 2
`;
const TESTS = `import pathlib, unittest
from unittest import mock
from cart import check, total, weight
runs = []
flaked = pathlib.Path('MARKER')

class Cart(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.prices = [1]

    def test_adds_up(self):
        self.prices.append(2)
        with self.subTest(), mock.patch('builtins.open'), mock.patch('os.write'):
            self.assertEqual(total(self.prices, 'abroad'), 12)

    def test_checks(self):
        check([1])
        self.assertRaises(SystemExit, check, [])

    async def test_has_a_weight(self):
        found = await weight([1])
        if found != 2 and not flaked.exists():
            flaked.touch()
            raise OSError('connection reset')
        self.assertIsInstance(found, int)

    async def test_passes_only_once(self):
        runs.append(await weight([]))
        self.assertEqual(len(runs), 1)
`;

test.each(['PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest', 'python3 -m unittest'])(
  '`%s` names the line that never ran and the edit that survived, and nothing else',
  async (command) => {
    need('python3 -m pytest --version');
    const change = { 'cart.py': CART, 'test_cart.py': TESTS.replace('MARKER', `${tempFolder()}/flaked`) };
    const facts = await factsOf({ 'cart.py': "RATES = {'home': 4}\n" }, change, { command: { test: command } });
    expect(facts['test-strength']).toMatchObject({
      lines: { eligible: 9, probed: 9, unnoticed: 2 },
      gaps: [
        { id: 'unproven:cart.py:total', reason: expect.stringContaining('no test runs `0`') },
        { id: 'unproven:cart.py:weight', reason: expect.stringContaining('`len(items) * 2` is replaced by `7919`') },
      ],
    });
  },
);

test('a decorator that is added to an old function needs a test that notices it', async () => {
  const pages = (marks) => `def guarded(page):
    return lambda user: page(user) if user else 'denied'
${marks}def orders(user): return 'orders'
${marks}def profile(user): return 'profile'
`;
  const tests = `import unittest, pages
class Pages(unittest.TestCase):
    def test_orders(self): self.assertEqual(pages.orders(None), 'denied')
`;
  const change = { 'pages.py': pages('@guarded\n'), 'test_pages.py': tests };
  const facts = await factsOf({ 'pages.py': pages('') }, change, { command: { test: 'python3 -m unittest' } });
  expect(facts['test-strength']).toMatchObject({
    lines: { eligible: 2, probed: 2, unnoticed: 1 },
    gaps: [
      { id: 'unproven:pages.py:5', reason: expect.stringContaining('`@guarded`: every test still passes when it is') },
    ],
  });
});

test('a test that asks only for some object does not prove the line that makes it', async () => {
  const change = {
    'spans.py': 'import datetime\ndef hours(n):\n    return datetime.timedelta(minutes=n)\n',
    'test_spans.py': `import unittest, spans
class Spans(unittest.TestCase):
    def test_hours(self): self.assertIsNotNone(spans.hours(2))
`,
  };
  const facts = await factsOf({ 'spans.py': '' }, change, { command: { test: 'python3 -m unittest' } });
  expect(facts['test-strength'].gaps).toMatchObject([{ reason: expect.stringContaining('replaced by `object()`') }]);
});
