import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { honest, library, NO_PROBES, testOf as testOfAdd, WIDE } from '../support/library.js';
import { exits, fact, tempFolder } from '../support/project.js';
import { need } from '../support/site.js';
import { factsOf, objections } from '../support/verdict.js';

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert/strict');\n";
const NO_MUTANTS = { probeMinutes: 1e-9 };

/** Verifies a change to a project with the tests a, b and c. `work` counts how often each file and step ran. */
async function counted(change, base = () => ({})) {
  const log = path.join(tempFolder(), 'work');
  const note = (what) => `require('node:fs').appendFileSync(${JSON.stringify(log)}, '${what} ');\n`;
  const testOf = (name, more = '') =>
    `${note(name)}${HEAD}test('${name}', () => assert.equal(require('../src/${name}.js'), 1));\n${more}`;
  const files = ['a', 'b', 'c'].flatMap((name) => [
    [`src/${name}.js`, 'module.exports = 1;\n'],
    [`test/${name}.test.js`, testOf(name)],
  ]);
  const facts = await factsOf(
    { ...Object.fromEntries(files), 'lint.js': note('lint'), 'build.js': note('build'), ...base(testOf) },
    change(testOf),
    {
      command: { build: 'node build.js', test: 'node lint.js && node --test' },
      checks: { ...NO_MUTANTS, writable: [path.dirname(log)] },
    },
  );
  const work = {};
  for (const what of fs.readFileSync(log, 'utf8').trim().split(' ')) work[what] = (work[what] ?? 0) + 1;
  return { facts, work };
}

test('an edited test file runs again alone, with neither the build nor the linter', async () => {
  const { facts, work } = await counted((testOf) => ({
    'test/a.test.js': testOf('a', "test('more', () => assert.ok(process.pid));\n"),
  }));
  // As the change has it, as the base has it, and with a planted test.
  expect(work).toEqual({ build: 1, lint: 1, a: 3, b: 1, c: 1 });
  expect(facts['base-tests']).toMatchObject({ status: 'pass', summary: '3 tests of the base still pass' });
  expect(facts['planted-test'].status).toBe('pass');
});

test('in a run, too, only the edited test file runs again as the base has it', async () => {
  const log = path.join(tempFolder(), 'work');
  const note = `fs.appendFileSync(${JSON.stringify(log)}, fs.readdirSync('src').length + ' sources, ' + fs.readdirSync('test').length + ' tests;')`;
  const other = `${HEAD}const fs = require('node:fs');\ntest('other', () => assert.equal(${note}, undefined));\n`;
  const move = honest(2, { 'test/add1.test.js': testOfAdd(1, '  assert.equal(add1(0), 1);\n') });
  const p = library(
    { 2: { paths: WIDE, moves: [move] } },
    { files: { 'test/other.test.js': other }, config: { checks: NO_PROBES } },
  );
  exits(await p.build('--playbook', 'quick'), 0);
  // It ran on the base and on the change, and never in the tree of the new code with the old tests.
  const trees = new Set(fs.readFileSync(log, 'utf8').split(';').filter(Boolean));
  expect([...trees]).toEqual(['1 sources, 2 tests', '2 sources, 3 tests']);
  expect(fact(p.receipt(), 'base-tests').summary).toBe('2 tests of the base still pass');
});

test('a change to docs runs each command once, and only a red file on the base', async () => {
  const { facts, work } = await counted(
    () => ({ 'README.md': '# More\n' }),
    (testOf) => ({ 'test/c.test.js': testOf('c', "test('red', () => assert.fail());\n") }),
  );
  expect(work).toEqual({ build: 1, lint: 1, a: 1, b: 1, c: 2 });
  expect(objections(facts.tests)).toEqual(['tests-red-on-base']);
});

const baseTests = async (base, change, command = 'node --test') =>
  objections((await factsOf(base, change, { command: { test: command }, checks: NO_MUTANTS }))['base-tests']);

test.each([
  [
    'a table in the product',
    'src/units.js',
    (rows) => `module.exports = () => ROWS;\nconst ROWS = ${rows};\n`,
    'require("../src/units.js")()',
  ],
  [
    'a function of the product',
    'src/units.js',
    (rows) => `exports.units = () => ${rows};\n`,
    'require("../src/units.js").units()',
  ],
  ['a document', 'units.md', (rows) => rows, 'JSON.parse(require("node:fs").readFileSync("units.md"))'],
])('a test that came from a row of %s is missed', async (_, file, text, rows) => {
  const base = {
    [file]: text('["g", "kg"]'),
    'test/units.test.js': `${HEAD}for (const unit of ${rows}) test(unit, () => assert.match(unit, /g$/));\n`,
  };
  expect(await baseTests(base, { [file]: text('["g"]') })).toEqual(['test-changed:test/units.test.js > kg']);
});

test('a test whose title holds the time is the same test in every run', async () => {
  const base = {
    'src/units.js': "module.exports = ['g'];\n",
    'test/units.test.js': `${HEAD}test('at ' + Date.now(), () => assert.ok(require('../src/units.js').length));\n`,
  };
  expect(await baseTests(base, { 'src/units.js': "module.exports = ['kg'];\n" })).toEqual([]);
});

const python = (head, body) =>
  `import unittest, fee\n${head}\nclass T(unittest.TestCase):\n    def test_it(self): ${body}\n`;

test('a new test file cannot mend the product for the old tests in its process', async () => {
  const found = await baseTests(
    { 'fee.py': 'RATE = 5\n', 'test_old.py': python('', 'self.assertEqual(fee.RATE, 5)') },
    { 'fee.py': 'RATE = 6\n', 'test_new.py': python('fee.RATE = 5', 'self.assertTrue(fee.RATE)') },
    'python3 -m unittest',
  );
  expect(found).toEqual(['test-changed:test_old.py > T > test_it']);
});

test('pytest lists the rows that the base had, and runs only those that are gone', async () => {
  need('python3 -m pytest --version');
  const log = path.join(tempFolder(), 'work');
  const rows = `import pytest, units\n\n@pytest.mark.parametrize("unit", units.ALL)\ndef test_unit(unit):\n    assert open("${log}", "a").write(unit + " ")\n`;
  const facts = await factsOf(
    { 'units.py': 'ALL = ["g", "kg"]\n', 'test_units.py': rows },
    { 'units.py': 'ALL = ["g"]\n' },
    { command: { test: 'python3 -m pytest' }, checks: { ...NO_MUTANTS, writable: [path.dirname(log)] } },
  );
  expect(objections(facts['base-tests'])).toEqual(['test-changed:test_units.py > test_unit[kg]']);
  // On the head, on the base, and beside the planted test.
  expect(fs.readFileSync(log, 'utf8')).toBe('g kg g ');
});

test("nor can a new test do so through the product's own settings", async () => {
  const fee = (rate) => `RATE = ${rate}\ndef use(rate):\n    global RATE\n    RATE = rate\n`;
  const found = await baseTests(
    { 'fee.py': fee(5), 'test_old.py': python('', 'self.assertEqual(fee.RATE, 5)') },
    { 'fee.py': fee(6), 'test_new.py': python('', 'self.assertIsNone(fee.use(5))') },
    'python3 -m unittest',
  );
  expect(found).toEqual(['test-changed:test_old.py > T > test_it']);
});

test('an old test that needs another file is not blamed on the change', async () => {
  const reader = python('', 'self.assertEqual(fee.LOADED, 1)');
  const found = await baseTests(
    { 'fee.py': '', 'test_a.py': python('', 'fee.LOADED = 1'), 'test_b.py': reader },
    { 'test_b.py': `${reader}    def test_more(self): self.assertEqual(fee.__name__, 'fee')\n` },
    'python3 -m unittest',
  );
  expect(found).toEqual([]);
});

test.each([
  ['README.md', 'n/a'],
  ['fee.py', 'gap'],
])('a missing type checker of Python, for a change to %s, is %s', async (file, status) => {
  const facts = await factsOf({ 'fee.py': '' }, { [file]: '# Fees\n' }, { command: { types: 'missing/mypy .' } });
  expect(facts.types.status).toBe(status);
});

test.each([
  ['read nothing that the build made', '', 1],
  ['read what the build made', "require('../out/made.js');", 3],
])('new tests that fail on the base, in a suite whose tests %s', async (_, load, builds) => {
  const log = path.join(tempFolder(), 'builds');
  const build = `echo >> ${log} && mkdir -p out && echo // > out/made.js`;
  const testOf = (n) =>
    `${HEAD}${load}\ntest('sign', () => assert.equal(require('../sign.js')(${n}), ${Math.sign(n)}));\n`;
  const sign = (more) => `module.exports = function sign(n) {\n${more}  return n > 0 ? 1 : 0;\n};\n`;
  const facts = await factsOf(
    { '.gitignore': 'out\n', 'sign.js': sign(''), 'test/a.test.js': testOf(2) },
    { 'sign.js': sign('  if (n < 0) return -1;\n'), 'test/b.test.js': testOf(-2) },
    { command: { build, test: 'mkdir -p out && echo // > out/made.js && node --test' }, checks: NO_MUTANTS },
  );
  expect(objections(facts['test-honesty'])).toEqual([]);
  // Where the tests need the build, the mutated code is built too.
  expect(fs.readFileSync(log).length).toBe(builds);
});
