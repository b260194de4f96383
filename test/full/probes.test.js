import path from 'node:path';
import { expect, test } from 'vitest';
import { feature, LIBRARY, packageJson, source, testOf } from '../support/library.js';
import { ROOT } from '../support/project.js';
import { factsOf, objections } from '../support/verdict.js';

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert/strict');\n";
const NODE = { command: { test: 'node --test' } };
const tool = (name) => JSON.stringify(path.join(ROOT, 'node_modules', '.bin', name));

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
  const later = await factsOf({ ...LIBRARY, ...neutered }, feature(2));
  expect(later['planted-test'].status).toBe('pass');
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
