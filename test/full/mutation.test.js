import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { feature, LIBRARY, source, testOf } from '../support/library.js';
import { exits, fact, project, ROOT, tempFolder } from '../support/project.js';
import { pathWith } from '../support/site.js';
import { factsOf, objections } from '../support/verdict.js';

const ASSERT = "const assert = require('node:assert');\n";
const HEAD = `const test = require('node:test');\n${ASSERT}`;
const NODE = { command: { test: 'node --test' } };
const MODULES = JSON.stringify(path.join(ROOT, 'node_modules'));
const strengthOf = async (...args) => (await factsOf(...args))['test-strength'];

const CART = `const RATES = { home: 4 };
const known = new Map();
function rate(zone) {
  if (!known.has(zone)) known.set(zone, RATES[zone]);
  return known.get(zone);
}
function total(prices, zone) {
  let sum = 0;
  let at = 0;
  while (at < prices.length) {
    sum += prices[at];
    at += 1;
  }
  if (sum > 1000) return 0;
  return sum + rate(zone);
}
function create() {
  return { items: [], label: 'cart' };
}
const weight = async (items) => items.length * 2;
`;
const CART_TESTS = `
let cart;
let runs = 0;
beforeEach(() => { cart = create(); });
describe('cart', () => {
  it('adds up', () => assert.equal(total([1, 2], 'abroad'), 12));
  it('starts empty', () => assert.equal(cart.items.length, 0));
  it('has a weight', async () => assert.equal(typeof flakesOnce(await weight([1]), 2), 'number'));
  it('passes only once', () => assert.equal((weight([]), ++runs), 1));
});
`;
/** Code for a test that fails by chance: once for each wrong value, and with a message that has nothing to do with it. */
const flakesOnce = () => `function flakesOnce(value, usual) {
  const fs = process.getBuiltinModule('fs');
  const marker = '${tempFolder()}/' + Buffer.from(String(value)).toString('hex');
  if (value === usual || fs.existsSync(marker)) return value;
  fs.writeFileSync(marker, '');
  throw new Error('connection reset');
}\n`;
const NAMES = '{ total, create, weight }';
const COMMONJS = {
  exports: `module.exports = ${NAMES};`,
  imports: `${ASSERT}const ${NAMES} = require('../src/cart.js');`,
};
const RUNNERS = {
  'node --test': {
    ...COMMONJS,
    imports: `const { describe, it, beforeEach } = require('node:test');\n${COMMONJS.imports}`,
  },
  mocha: COMMONJS,
  'jest -i': COMMONJS,
  'vitest run --globals': {
    exports: `export ${NAMES};`,
    imports: `import assert from 'node:assert';\nimport ${NAMES} from '../src/cart.js';`,
  },
};

describe.each(Object.entries(RUNNERS))('%s', (command, { exports, imports }) => {
  test('names the line that never ran and the edit that survived, and nothing else', async () => {
    const base = {
      'package.json': '{"name": "cart"}',
      '.gitignore': 'node_modules',
      'src/cart.js': 'const RATES = { home: 4 };\n',
    };
    const starts = path.join(tempFolder(), 'starts');
    const countStart = `process.getBuiltinModule('fs').appendFileSync('${starts}', '.');`;
    const change = {
      'src/cart.js': CART.replace('home: 4', 'home: 4, abroad: 9') + exports,
      'test/cart.test.js': `${imports}\n${countStart}${flakesOnce()}${CART_TESTS}`,
    };
    const options = { command: { setup: `ln -s ${MODULES} .`, test: command }, env: { PATH: pathWith('.', 'vitest') } };
    expect(await strengthOf(base, change, options)).toMatchObject({
      lines: { eligible: 10, probed: 10, unnoticed: 2 },
      gaps: [
        {
          id: 'unproven:src/cart.js:total',
          reason: expect.stringContaining('Line 14, `if (sum > 1000) return 0;`: no test runs `0`'),
        },
        {
          id: 'unproven:src/cart.js:weight',
          reason: expect.stringContaining('`items.length * 2` is replaced by `7919`'),
        },
      ],
    });
    // Only node:test needs a new process for each trial.
    expect(fs.readFileSync(starts).length).toBeLessThanOrEqual(command === 'node --test' ? 30 : 15);
  });
});

test('a mutant that its own tests miss is tried on the whole suite, and tooling is left out', async () => {
  const hidden = testOf(4).replace("require('../src/add4.js')", "module.constructor._load('../src/add4.js', module)");
  const weak = `${HEAD}test('runs', () => assert.ok(require('../src/add3.js').add3(1)));`;
  const change = {
    ...feature(3),
    'src/add4.js': source(4),
    'test/add3.test.js': weak,
    'scripts/release.js': 'process.cwd();\n',
  };
  const base = { ...LIBRARY, 'src/add4.js': source(4).replace('x + 4', '4 + x'), 'test/far.test.js': hidden };
  expect(await strengthOf(base, change, NODE)).toMatchObject({
    lines: { eligible: 2 },
    gaps: [{ id: 'unproven:src/add3.js:add3', mendIn: ['test/add3.test.js', 'test/**'] }],
    notes: [expect.stringContaining('scripts/release.js')],
  });
});

test('a test that fails by chance notices neither a mutant that acts on import nor an undone hunk', async () => {
  const uses =
    "flakesOnce(require('../src/limit.js').limit, 4); flakesOnce(require('fs').readFileSync('src/a.sql', 'utf8'), 'select 2;');";
  const base = { ...LIBRARY, 'src/limit.js': 'exports.limit = 3;\n', 'src/a.sql': 'select 1;' };
  const change = {
    'src/limit.js': 'exports.limit = 4;\n',
    'src/a.sql': 'select 2;',
    'test/limit.test.js': `${HEAD}${flakesOnce()}test('runs', () => { ${uses} });`,
  };
  expect(objections(await strengthOf(base, change, NODE))).toEqual(['unproven:src/limit.js:1', 'unproven:src/a.sql:1']);
});

test('a mutant that hangs the tests is noticed, and one that ends their process too', async () => {
  const change = {
    'src/wait.js': 'exports.limit = () => 3;\nexports.code = () => 0;\n',
    'test/wait.test.js': `${ASSERT}const { limit, code } = require('../src/wait.js');
it('ends', () => { const most = limit(); while (most > 3); });
it('goes on', () => { if (code()) process.exit(1); });`,
  };
  const options = {
    command: { setup: `ln -s ${MODULES} .`, test: 'mocha test/wait.test.js' },
    env: { PATH: pathWith('.', 'vitest') },
  };
  expect(await strengthOf(LIBRARY, change, options)).toMatchObject({ status: 'pass', lines: { probed: 2 } });
});

describe('a script that a test reads as text', () => {
  const SCRIPT = "require('node:fs').readFileSync('src/page.js', 'utf8')";
  const changeWith = (check) => ({
    'src/page.js': 'function twice(x) {\n  return x * 2;\n}\n',
    'test/page.test.js': `${HEAD}test('doubles', () => { ${check} });`,
  });

  test('is probed in the `vm` context that runs it', async () => {
    const check = `assert.equal(require('node:vm').runInNewContext(${SCRIPT} + 'twice(4)', {}), 8);`;
    expect(await strengthOf(LIBRARY, changeWith(check), NODE)).toMatchObject({ status: 'pass', lines: { probed: 1 } });
  });

  test('has a gap that names the test which the switches break', async () => {
    const { gaps } = await strengthOf(LIBRARY, changeWith(`assert.ok(${SCRIPT}.includes('return x * 2'));`), NODE);
    expect(gaps).toMatchObject([
      { id: 'unproven:src/page.js:twice', reason: expect.stringMatching(/leaves out.*doubles/) },
    ]);
  });
});

test('a test that asks only for some value does not prove the line that makes a date', async () => {
  const change = {
    'src/day.js': 'exports.day = (n) => new Date(n);\n',
    'test/day.test.js': `${HEAD}test('gives a day', () => assert.ok(require('../src/day.js').day(1)));`,
  };
  expect(objections(await strengthOf(LIBRARY, change, NODE))).toEqual(['unproven:src/day.js:day']);
});

test('code that is its own constant can still be proved', async () => {
  const code = `exports.first = (all) => {\n  if (all.length > 0) return all[0];\n  return undefined;\n};
exports.last = (all) => {\n  if (all.length > 0) return all.at(-1);\n  return undefined;\n};
exports.ready = () => {\n  return Promise.resolve();\n};\n`;
  const tests = `${HEAD}const { first, last, ready } = require('../src/ends.js');
test('finds the ends', async () => {
  await ready();
  last([]);
  assert.deepStrictEqual([first([1, 2]), last([1, 2]), first([])], [1, 2, undefined]);
});`;
  const strength = await strengthOf(LIBRARY, { 'src/ends.js': code, 'test/ends.test.js': tests }, NODE);
  expect(strength.gaps).toMatchObject([
    { id: 'unproven:src/ends.js:last', reason: expect.stringContaining("`undefined` is replaced by `'mutant'`") },
  ]);
});

test('code that is only moved, renamed or reformatted needs no proof', async () => {
  const old = "function greet(x) { return 'hi ' + x }\nfunction all(x) { return x.map(greet) }";
  const moved = 'function hail(x) {\n  return "hi " + x;\n}\nfunction all(x) {\n  return x.map(hail);\n}\n';
  const strength = await strengthOf(
    { ...LIBRARY, 'src/old.js': old },
    { 'src/old.js': null, 'src/new.js': moved },
    NODE,
  );
  expect(strength).toMatchObject({ status: 'n/a', summary: 'no changed line needs a test' });
});

describe('tests that run built output', () => {
  const base = {
    ...LIBRARY,
    '.gitignore': 'dist\n',
    'tsconfig.json':
      '{"compilerOptions": {"strict": true, "module": "nodenext", "rootDir": "src", "outDir": "dist", "types": []}}',
    'src/uses.ts': 'export const version = 1;\n',
  };
  const change = {
    'src/box.ts':
      'export const wrap = (x: number) => ({ x });\nexport function drop(x: string): Date {\n  return new Date(x);\n}\n',
    'src/uses.ts': "import { wrap } from './box.js';\nexport const version = 1;\nexport const x: number = wrap(1).x;\n",
    'test/box.test.js': `${HEAD}test('wraps', () => assert.deepEqual(require('../dist/box.js').wrap(3), { x: 3 }));`,
  };
  const tsc = JSON.stringify(path.join(ROOT, 'node_modules/.bin/tsc'));

  test('get mutants that pass the type check', async () => {
    const strength = await strengthOf(base, change, { command: { build: tsc, test: 'node --test' } });
    expect(strength).toMatchObject({ gaps: [{ id: 'unproven:src/box.ts:drop' }], notes: [] });
  });

  test('are not blamed if the build refuses the mutants', async () => {
    const command = { build: `! grep -r ts-nocheck src && ${tsc}`, test: 'node --test' };
    expect(objections(await strengthOf(base, change, { command }))).toEqual(['test-strength-not-run']);
  });
});

test('lines that do not fit the time are counted, and a line that never ran is still a gap', async () => {
  const p = project({ files: LIBRARY, config: { commands: NODE.command, checks: { probeMinutes: 1e-9 } } });
  exits(await p.verify({ ...feature(2), 'src/add3.js': source(3) }), 1);
  expect((await p.loki('status')).stdout).toContain('Loki did not probe 1 of 2 changed lines.');
  expect(fact(p.receipt(), 'test-strength')).toMatchObject({
    summary: expect.stringContaining('1 not probed in time'),
    lines: { eligible: 2, probed: 1, unnoticed: 1 },
    gaps: [{ id: 'unproven:src/add3.js:add3' }],
    notes: [expect.stringContaining('src/add2.js:')],
  });
});

test('the script of a component is probed line by line', async () => {
  const component = (line) =>
    `<template><p>{{ price(2) }}</p></template>\n<script>\nfunction price(n) {\n${line}  return n * 3;\n}\n</script>\n`;
  const load = `new Function(/<script>(.*)<\\/script>/s.exec(require('node:fs').readFileSync('src/Price.vue', 'utf8'))[1] + ';return price')()`;
  const base = {
    ...LIBRARY,
    'src/Price.vue': component(''),
    'test/price.test.js': `${HEAD}test('prices', () => assert.equal(${load}(2), 6));`,
  };
  const strength = await strengthOf(base, { 'src/Price.vue': component('  if (n > 9) return 20;\n') }, NODE);
  expect(strength.gaps).toMatchObject([
    { id: 'unproven:src/Price.vue:price', reason: expect.stringContaining('Line 4,') },
  ]);
});

test('a module that is only named like a test is probed, as the product imports it', async () => {
  const mode = (line) => `exports.mode = (name) => {\n${line}  return name.length;\n};\n`;
  const base = {
    'src/index.js': "module.exports = require('./test-mode.js');\n",
    'src/test-mode.js': mode(''),
    'test/mode.test.js': `${HEAD}test('measures', () => assert.equal(require('../src').mode('ab'), 2));`,
  };
  const change = { 'src/test-mode.js': mode("  if (name === 'off') return 0;\n") };
  expect(objections(await strengthOf(base, change, NODE))).toEqual(['unproven:src/test-mode.js:mode']);
});
