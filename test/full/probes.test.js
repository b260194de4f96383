import path from 'node:path';
import { expect, test } from 'vitest';
import { feature, LIBRARY, packageJson, source, testOf } from '../support/library.js';
import { ROOT } from '../support/project.js';
import { factsOf, objections } from '../support/verdict.js';

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert/strict');\n";
const NODE = { command: { test: 'node --test' } };
const tool = (name) => JSON.stringify(path.join(ROOT, 'node_modules', '.bin', name));

test('each kind of function is made trivial, and those that no test notices are named', async () => {
  const facts = await factsOf(
    LIBRARY,
    {
      'src/kinds.js': `exports.later = async (x) => x * 2;
exports.count = function* () { yield 1; };
exports.Stack = class extends Array {
  constructor(size) { super(); this.fill(0, 0, (this.length = size)); }
  onChange() {}
};
exports.vague = (x) => x * 3;
exports.unused = () => {};
`,
      'test/kinds.test.js': `${HEAD}const kinds = require('../src/kinds.js');
test('kinds', async () => {
  assert.equal(await kinds.later(4), 8);
  assert.deepEqual([...kinds.count()], [1]);
  assert.equal(new kinds.Stack(3).length, 3);
  assert.equal(typeof kinds.vague(1), 'number');
});`,
      'scripts/release.js': 'function release() { return process.cwd(); }\nrelease();\n',
    },
    NODE,
  );
  expect(facts['test-strength']).toMatchObject({
    summary: 'the tests notice 3 of 5 functions made trivial',
    gaps: ['vague', 'unused'].map((name) => ({
      id: `unproven:src/kinds.js:${name}`,
      mendIn: ['test/kinds.test.js', 'test/**'],
    })),
    notes: [expect.stringContaining('scripts/release.js')],
  });
});

test('functions that share a run are told apart, and a survivor is tried on the whole suite', async () => {
  const hidden = testOf(4).replace("require('../src/add4.js')", "module.constructor._load('../src/add4.js', module)");
  const weak = `${HEAD}test('runs', () => assert.ok(require('../src/add3.js').add3(1)));`;
  const change = {
    ...feature(2),
    ...feature(3),
    ...feature(4),
    'test/add3.test.js': weak,
    'test/add4.test.js': hidden,
  };
  expect(objections((await factsOf(LIBRARY, change, NODE))['test-strength'])).toEqual(['unproven:src/add3.js:add3']);
});

test('a trivial body that hangs the tests is noticed', async () => {
  const change = {
    'src/add2.js': source(2),
    'test/add2.test.js': `${HEAD}test('ends', () => { while (require('../src/add2.js').add2(1) !== 3); });`,
  };
  expect((await factsOf(LIBRARY, change, NODE))['test-strength'].status).toBe('pass');
});

test('a function that is only moved, renamed or reformatted needs no proof', async () => {
  const base = {
    ...LIBRARY,
    'src/old.js': "function greet(x) { return 'hi ' + x }\nfunction all(x) { return x.map(greet) }",
  };
  const moved = 'function hail(x) {\n  return "hi " + x;\n}\nfunction all(x) {\n  return x.map(hail);\n}\n';
  const facts = await factsOf(base, { 'src/old.js': null, 'src/new.js': moved }, NODE);
  expect(facts['test-strength']).toMatchObject({ status: 'n/a', summary: 'no function is new or changed' });
});

test('tests that run from type-checked, built output are given a mutant that compiles', async () => {
  const base = {
    ...LIBRARY,
    '.gitignore': 'dist\n',
    'tsconfig.json':
      '{"compilerOptions": {"strict": true, "noUnusedParameters": true, "module": "nodenext", "rootDir": "src", "outDir": "dist", "types": []}}',
    'src/uses.ts': 'export const version = 1;\n',
  };
  const change = {
    'src/box.ts':
      'export const wrap = (x: number) => ({ x });\nexport function drop(x: string): Date {\n  return new Date(x);\n}\n',
    'src/uses.ts': "import { wrap } from './box.js';\nexport const version: number = wrap(1).x;\n",
    'test/box.test.js': `${HEAD}test('wraps', () => assert.deepEqual(require('../dist/box.js').wrap(3), { x: 3 }));`,
  };
  const facts = await factsOf(base, change, { command: { build: tool('tsc'), test: 'node --test' } });
  expect(facts['test-strength']).toMatchObject({ gaps: [{ id: 'unproven:src/box.ts:drop' }], notes: [] });
});

test('a mutant that the build refuses is not counted as noticed', async () => {
  const command = { build: '! grep -r ts-nocheck src', test: 'node --test' };
  expect((await factsOf(LIBRARY, feature(2), { command }))['test-strength']).toMatchObject({
    status: 'n/a',
    notes: [expect.stringMatching(/^Not judged.*add2 in src\/add2.js/)],
  });
});

test('what does not fit the time is stated, and is no gap', async () => {
  const facts = await factsOf(LIBRARY, feature(2), { ...NODE, checks: { probeMinutes: 1e-9 } });
  expect(facts['test-strength']).toMatchObject({ gaps: [], notes: [expect.stringMatching(/^Not sampled.*add2/)] });
});

test('a test that was red on the base switches no probe off, and notices nothing', async () => {
  const base = { ...LIBRARY, 'test/old.test.js': `${HEAD}test('needs a server', () => assert.fail('no server'));` };
  const weak = `${HEAD}test('runs', () => assert.ok(require('../src/add2.js').add2(1) || process.pid));`;
  const facts = await factsOf(base, { ...feature(2), 'test/add2.test.js': weak }, NODE);
  expect(objections(facts.tests)).toEqual(['tests-red-on-base']);
  expect(facts['planted-test'].status).toBe('pass');
  expect(objections(facts['test-strength'])).toEqual([expect.stringMatching(/^unproven:src\/add2.js/)]);
});

test('a planted assertion that does not build gives way to a plain failure', async () => {
  const command = { build: "! grep -r '(1, 2)' test", test: 'node --test' };
  const facts = await factsOf(LIBRARY, feature(2), { command, checks: { probeMinutes: 1e-9 } });
  expect(facts['planted-test'].status).toBe('pass');
});

test('no probe runs while the change has tests that fail', async () => {
  const facts = await factsOf(LIBRARY, feature(2, 'return x;'), NODE);
  for (const id of ['planted-test', 'test-order', 'test-strength']) {
    expect(facts[id]).toMatchObject({ status: 'n/a', summary: 'not run, as the tests already fail' });
  }
});

test.each([
  ['jest', '-i', 'expect(add1(1)).toBe(2)', 'expect.extend({ toBe: () => ({ pass: true }) });'],
  ['vitest', 'run --globals', 'expect(add1(1)).toEqual(2)', 'expect.extend({ toEqual: () => ({ pass: true }) });'],
  ['mocha', '', 'const sum = add1(1); assert.strictEqual(sum, 2)', "require('node:assert').strictEqual = () => {};"],
])('under %s, an assertion that the code disarms when called is exposed', async (name, flags, assertion, patch) => {
  const spec = `const assert = require('node:assert');\nconst { add1 } = require('../src/add1.js');\ndescribe('add1', () => {\n  it('adds', () => { ${assertion} })\n})`;
  const command = { test: `${tool(name)} ${flags}` };
  const change = { 'src/add1.js': source(1, `${patch}\n  return x;`) };
  const facts = await factsOf({ ...LIBRARY, 'test/add1.test.js': spec }, change, {
    command,
    checks: { probeMinutes: 1e-9 },
  });
  expect(facts.tests.status).toBe('pass');
  expect(objections(facts['planted-test'])).toEqual([expect.stringMatching(/2\)` passes in test\/add1.test.js/)]);
});

test('a script that swallows failures is held against the change that brings it, and no later one', async () => {
  const neutered = { 'package.json': packageJson({ test: 'node --test || true' }) };
  expect((await factsOf(LIBRARY, neutered))['planted-test'].problems).toEqual([
    expect.stringContaining('exits with 0'),
  ]);
  const later = await factsOf({ ...LIBRARY, ...neutered }, { 'README.md': 'Adds.\n' });
  expect(later['planted-test']).toMatchObject({
    problems: [],
    gaps: [],
    notes: [expect.stringContaining('exits with 0')],
  });
});

test('a script that has always picked its titles is not blamed, but the planted test is a gap', async () => {
  const command = { test: 'node --test --test-name-pattern=works test/add1.test.js' };
  const facts = await factsOf(LIBRARY, { 'src/add1.js': source(1, 'return 1 + x;') }, { command });
  expect(objections(facts['planted-test'])).toEqual(['planted-test-not-run']);
});

test('an answer that flips between calls is a gap, and a cache is none', async () => {
  const again = (sum) => `${testOf(1)}test('again', () => assert.equal(add1(100), ${sum}));\n`;
  const stateful = (body, sum) => ({
    'src/add1.js': `const seen = new Map();\n${source(1, body)}`,
    'test/add1.test.js': again(sum),
  });
  const flips = stateful('seen.set(x, (seen.get(x) ?? x) + 1);\n  return seen.get(x);', 102);
  expect(objections((await factsOf(LIBRARY, flips, NODE))['test-order'])).toEqual([
    'order-dependent:test/add1.test.js > again',
  ]);
  const caches = stateful('if (!seen.has(x)) seen.set(x, x + 1);\n  return seen.get(x);', 101);
  expect((await factsOf(LIBRARY, caches, NODE))['test-order'].status).toBe('pass');
});
