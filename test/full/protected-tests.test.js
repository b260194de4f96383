import { expect, test } from 'vitest';
import { feature, honest, library, packageJson, source, testOf, WIDE } from '../support/library.js';
import { exits } from '../support/project.js';
import { factsOf, objections } from '../support/verdict.js';

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert/strict');\n";
const USES = "const { fee } = require('../src/fee.js');\n";
const LOW = "test('low', () => {\n  assert.equal(fee(10), 5);\n  assert.equal(fee(49), 5);\n});\n";
const HIGH = "test('high', () => {\n  assert.equal(fee(50), 0);\n});\n";
const code = (limit = 50, name = 'fee') => `exports.${name} = (total) => (total >= ${limit} ? 0 : 5);\n`;
const tests = (...parts) => ({ 'test/fee.test.js': [HEAD, USES, ...parts].join('') });
const BASE = { 'package.json': packageJson(), 'src/fee.js': code(), ...tests(LOW, HIGH) };
const ALL = BASE['test/fee.test.js'];
const renamed = (text) => text.replace('{ fee }', '{ cost }').replaceAll('fee(', 'cost(');

// The probes have tests of their own, and no time here.
const SETTINGS = { command: { test: 'node --test' }, checks: { probeMinutes: 1e-9 } };
const baseTests = async (change, base = {}, flags = []) =>
  (await factsOf({ ...BASE, ...base }, change, { ...SETTINGS, flags }))['base-tests'];

test.each([
  [
    'tests become a table',
    tests('for (const [a, b] of [[10, 5], [49, 5], [50, 0]]) test(String(a), () => assert.equal(fee(a), b));'),
  ],
  [
    'assertions move into a helper',
    tests(
      'const costs = (a, b) => assert.equal(fee(a), b);\n',
      "test('low', () => { costs(10, 5); costs(49, 5); });\ntest('is free', () => costs(50, 0));",
    ),
  ],
  [
    'a function is renamed while its test grows',
    {
      'src/fee.js': code(50, 'cost'),
      'test/fee.test.js': renamed(`${ALL}test('big', () => assert.equal(fee(99), 0));`),
    },
  ],
  [
    'a module moves, with its function renamed and its test in another folder',
    {
      'src/fee.js': null,
      'test/fee.test.js': null,
      'src/cart/cost.js': code(50, 'cost'),
      'test/cart/cost.test.js': renamed(ALL).replace('../src/fee', '../../src/cart/cost'),
    },
  ],
  [
    'a function moves to another module',
    {
      'src/fee.js': 'exports.RATE = 5;\n',
      'src/cart.js': code(),
      'test/fee.test.js': ALL.replace('src/fee', 'src/cart'),
    },
  ],
  [
    'the project turns to ES modules',
    {
      'package.json': packageJson({}, { type: 'module' }),
      'src/fee.js': code().replace('exports.', 'export const '),
      'test/fee.test.js': ALL.replace(/const (.*) = require\((.*)\)/g, 'import $1 from $2'),
    },
  ],
])('no expectation changes when %s', async (_, change) => {
  expect(await baseTests(change)).toMatchObject({ status: 'pass', problems: [], gaps: [] });
});

test.each([
  ['an assertion is dropped', 'test-weakened', 'low', tests(LOW.replace(/.*49.*\n/, ''), HIGH)],
  ['a test returns early', 'test-weakened', 'high', tests(LOW, HIGH.replace('{\n', '{ return;\n'))],
  [
    'an assertion is loosened',
    'test-weakened',
    'high',
    tests(LOW, HIGH.replace('equal(fee(50), 0)', 'ok(fee(50) >= 0)')),
  ],
  [
    'only the type of a result is checked',
    'test-weakened',
    'high',
    tests(LOW, HIGH.replace('fee(50), 0', "typeof fee(50), 'number'")),
  ],
  [
    'a test gives way to an easier one',
    'test-lost',
    'high',
    tests(LOW, HIGH.replace('high', 'huge').replace('50', '900')),
  ],
  [
    'a rename hides a new expectation',
    'test-changed',
    'high',
    { 'src/fee.js': code(60, 'cost'), 'test/fee.test.js': renamed(ALL).replace('(50)', '(60)') },
  ],
  [
    'the test turns to a copy of the old code',
    'test-changed',
    'high',
    { 'src/fee.js': code(60), 'src/old.js': code(), 'test/fee.test.js': ALL.replace('src/fee', 'src/old') },
  ],
])('it is a gap when %s', async (_, kind, title, change) => {
  expect(objections(await baseTests(change))).toEqual([`${kind}:test/fee.test.js > ${title}`]);
});

test("a test may follow the new name of an object's field", async () => {
  const withField = (name) => ({
    'src/till.js': `exports.Till = class { constructor() { this.${name} = 3; } };\n`,
    'test/till.test.js': `${HEAD}const { Till } = require('../src/till.js');\ntest('starts', () => assert.equal(new Till().${name}, 3));`,
  });
  expect(objections(await baseTests(withField('float'), withField('cash')))).toEqual([]);
});

test('a broken test is no changed expectation because another test of its file was added', async () => {
  const change = { 'src/fee.js': code(60), ...tests(LOW, HIGH, HIGH.replace('high', 'top').replace('50', '99')) };
  expect(await baseTests(change)).toMatchObject({ status: 'fail', gaps: [] });
});

test('the tests that a broken base never reached are protected', async () => {
  const base = { ...BASE, 'src/fee.js': 'exports.fee = (' };
  const settings = { ...SETTINGS, command: { test: 'node src/fee.js && node --test' } };
  const facts = await factsOf(base, { 'src/fee.js': code(60), ...tests(LOW) }, settings);
  expect(objections(facts['base-tests'])).toEqual(['test-silenced:test/fee.test.js > high']);
});

test('a step of the test command that now fails may not be dropped', async () => {
  const base = { ...BASE, 'package.json': packageJson({ test: 'node --test && grep -q 50 src/fee.js' }) };
  const change = { 'src/fee.js': code('5e1'), 'package.json': packageJson({ test: 'node --test' }) };
  const facts = await factsOf(base, change, { ...SETTINGS, command: { lint: '' } });
  expect(objections(facts['base-tests'])).toEqual(['test-rules-changed']);
});

test('a step that now fails before any test runs is one gap, not one for each test', async () => {
  const base = { ...BASE, 'package.json': packageJson({ test: 'grep -q 50 src/fee.js && node --test' }) };
  const change = { 'src/fee.js': code('5e1'), 'package.json': packageJson({ test: 'node --test' }) };
  const facts = await factsOf(base, change, { ...SETTINGS, command: { lint: '' } });
  expect(objections(facts['base-tests'])).toEqual(['test-rules-changed']);
});

test('one edit to a table of many cases gives three gaps, of which the last counts the rest', async () => {
  const table = (want) =>
    tests(
      `test('fees', async (t) => {\n  for (const n of [1, 2, 3, 4, 5]) await t.test(String(n), () => assert.equal(fee(n), ${want}));\n});\n`,
    );
  const { gaps } = await baseTests({ 'src/fee.js': code().replace(': 5', ': 6'), ...table(6) }, table(5));
  expect(gaps).toHaveLength(3);
  expect(gaps[2].reason).toMatch(/The same holds for [23] more cases/);
});

test('new tests that do not run are a gap, unless they are of another suite', async () => {
  const unfound = `${HEAD}test('huge', () => assert.equal(1, 2));`;
  const change = {
    ...tests(LOW, HIGH, HIGH.replace("test('high", "test.skip('later")),
    'src/fee.spec.js': unfound,
    'e2e/fee.spec.js': unfound,
  };
  const facts = await factsOf(BASE, change, SETTINGS);
  expect(objections(facts.tests)).toEqual(['test-not-run:src/fee.spec.js', 'test-not-run:test/fee.test.js']);
});

test('one of two tests that say the same may go', async () => {
  const found = await baseTests(tests(LOW, HIGH), tests(LOW, HIGH, HIGH.replace('high', 'again')));
  expect(found).toMatchObject({ status: 'pass', notes: [expect.stringContaining('again lives on')] });
});

test('a helper that node:test counts as a test may go, and a script of assertions may not', async () => {
  const base = {
    'test/helper.js': 'exports.LIMIT = 50;\n',
    'test/script.js': `${HEAD}${USES}assert.equal(fee(7), 5);`,
  };
  const found = await baseTests({ 'test/helper.js': null, 'test/script.js': null }, base);
  expect(objections(found)).toEqual(['test-lost:test/script.js']);
});

test('a golden file outside the tests is protected, until its change is acknowledged', async () => {
  const base = { 'data/fees.json': '0\n', ...tests(LOW, HIGH.replace(', 0)', ", require('../data/fees.json'))")) };
  const change = { 'src/fee.js': code(60), 'data/fees.json': '5\n' };
  expect((await baseTests(change, base)).gaps).toMatchObject([{ remedy: expect.stringContaining('--expect-change') }]);
  expect(await baseTests(change, base, ['--expect-change', 'high'])).toMatchObject({
    status: 'pass',
    notes: ['As declared, test/fee.test.js > high changed. In data/fees.json: Before: `0`. Now: `5`.'],
  });
});

test('a test that is made from a table in the code may go with its row, as a gap', async () => {
  const base = {
    'src/units.js': "module.exports = ['g', 'kg'];\n",
    'test/units.test.js': `${HEAD}for (const unit of require('../src/units.js')) test(unit, () => assert.match(unit, /g/));`,
  };
  const found = await baseTests({ 'src/units.js': "module.exports = ['g'];\n" }, base);
  expect(objections(found)).toEqual(['test-changed:test/units.test.js > kg']);
});

test('under a plan, a weakened test fails the attempt', async () => {
  const weakened = { 'test/add1.test.js': testOf(1).replace(/.*-50.*\n/, '') };
  const p = library({ 2: { paths: WIDE, moves: [honest(2, weakened), honest(2, feature(1))] } });
  expect(exits(await p.build(), 0).tasks).toMatchObject([{ id: 'T2', attempts: 2 }]);
  expect(p.calls('build')[1].prompt).toContain('add1 works no longer checks "49"');
});

test('tests that a failure kept from running are not gone, but one that was removed is', async () => {
  const other = { 'test/other.test.js': `${HEAD}test('other', () => assert.ok(process.pid));\n` };
  const command = { test: 'node --test test/fee.test.js && node --test test/other.test.js' };
  const change = tests(LOW, "test('new', () => assert.equal(fee(1), 99));\n");
  const facts = await factsOf({ ...BASE, ...other }, change, { ...SETTINGS, command });
  expect(facts.tests.status).toBe('fail');
  expect(objections(facts['base-tests'])).toEqual(['test-lost:test/fee.test.js > high']);
});

test('on a slow suite an attempt runs the related tests, and the merge runs them all', async () => {
  const slow = `${HEAD}test('slow', () => require('node:timers/promises').setTimeout(5100));\n`;
  const user = { 'src/add3.js': source(3, "return require('./add1.js').add1(x) + 2;"), 'test/add3.test.js': testOf(3) };
  const move = honest(2, { 'src/add1.js': source(1, 'return 1 + x;') });
  const p = library({ 2: { paths: WIDE, moves: [move] } }, { files: { 'test/slow.test.js': slow, ...user } });
  exits(await p.build(), 0);
  const { results } = p.events('attempt.finished').find(({ loop }) => loop.endsWith('T2'));
  expect(results.find(({ id }) => id === 'tests').tests.passed).toBe(3);
  expect(results.find(({ id }) => id === 'base-tests').notes).toEqual([expect.stringContaining('test/add3.test.js')]);
  expect(p.receipt().facts.find(({ id }) => id === 'tests').tests.passed).toBe(4);
});

test('a Python test that a later one hides, or whose name no longer says test, is not still there', async () => {
  const method = (name, check) => `    def ${name}(self): self.assertEqual(${check})\n`;
  const suite = (...methods) => ({
    'test_sums.py': `import unittest\nclass Sums(unittest.TestCase):\n${methods.join('')}`,
  });
  const [small, large] = [method('test_small', '2 + 3, 5'), method('test_large', '70 + 80, 150')];
  const change = suite(small, large.replace('test_large', 'large'), method('test_small', '1 + 1, 2'));
  const facts = await factsOf(suite(small, large), change, { ...SETTINGS, command: { test: 'python3 -m unittest' } });
  expect(objections(facts['base-tests']).sort()).toEqual([
    'test-lost:test_sums.py > Sums > test_large',
    'test-weakened:test_sums.py > Sums > test_small',
  ]);
});
