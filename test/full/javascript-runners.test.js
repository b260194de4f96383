import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/project.js';
import { crlf, pathWith, site, statuses } from '../support/site.js';

const manifest = (script, rest) => JSON.stringify({ name: 'x', scripts: { test: script }, ...rest });
const NODE = "import { describe, it } from 'node:test';\n";
const RUNNERS = {
  'node:test': { line: 'node --test', head: NODE, ending: 'mjs' },
  vitest: { line: 'vitest run', head: "import { describe, it, expect } from 'vitest';\n", ending: 'mjs' },
  jest: { line: 'jest -i', head: '', ending: 'js' },
  mocha: { line: 'mocha --bail --recursive', head: '', ending: 'js' },
};

async function withRunners(files, options) {
  // The sandbox shows the packages behind a program on the PATH, even where they lie below /tmp.
  const s = await site(files, { ...options, env: { PATH: pathWith('.', 'vitest'), ...options?.env } });
  fs.symlinkSync(fs.realpathSync(path.join(ROOT, 'node_modules')), path.join(s.site.folder, 'node_modules'));
  return s;
}

describe.each(Object.entries(RUNNERS))('%s', (name, { line, head, ending }) => {
  const [odd, other, broken] = ['é [a] (b)+', 'other', 'broken'].map((stem) => `test/${stem}.test.${ending}`);
  const todo = name === 'mocha' ? "it('later')" : "it.todo('later')";
  const passing = (title) => `${head}it('${title}', () => {});\n`;

  test('reports suites, failures, skips and a file that does not load, and can run one file', async () => {
    const s = await withRunners({
      'package.json': manifest(`node -e 0 && ${line}`),
      'inner.cjs': "require('node:test')('inner', () => { throw new Error('nested'); });\n",
      [odd]: crlf(passing('odd')),
      [broken]: `${head}throw new Error('cannot load');\n`,
      [other]: `${head}${ending === 'js' ? "const cp = require('node:child_process');" : "import cp from 'node:child_process';"}
describe('outer', () => describe('inner', () => {
  it('good', () => {});
  it('bad', () => { throw new Error('one is not two'); });
  it.skip('skipped', () => {});
  ${todo};
}));
it('nests', function () {
  this?.timeout?.(0);
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  if (cp.spawnSync('node', ['--test', 'inner.cjs'], { env }).status !== 1) throw new Error('it did not run');
}, 200000);
`,
    });
    const ran = await s.test();
    expect(statuses(ran), ran.output).toEqual({
      [`${odd} > odd`]: 'pass',
      [broken]: 'fail',
      [`${other} > outer > inner > good`]: 'pass',
      [`${other} > outer > inner > bad`]: 'fail',
      [`${other} > outer > inner > skipped`]: 'skip',
      [`${other} > outer > inner > later`]: 'skip',
      [`${other} > nests`]: 'pass',
    });
    const messages = ran.tests.map(({ message }) => message).join();
    expect([messages.includes('one is not two'), messages.includes('cannot load')]).toEqual([true, true]);
    const narrow = await s.test(line, [odd]);
    expect([narrow.exitCode, statuses(narrow)], narrow.output).toEqual([0, { [`${odd} > odd`]: 'pass' }]);
  });

  test('reports from each workspace, also after one has failed', async () => {
    const s = await withRunners({
      'package.json': JSON.stringify({ workspaces: ['packages/*'] }),
      'packages/a/package.json': manifest(line, { name: 'a' }),
      [`packages/a/${other}`]: `${head}it('a', () => { throw new Error('no'); });\n`,
      'packages/b b/package.json': manifest(line, { name: 'b' }),
      [`packages/b b/${other}`]: passing('b'),
    });
    const ran = await s.test();
    expect([ran.exitCode, statuses(ran)], ran.output).toEqual([
      1,
      { [`packages/a/${other} > a`]: 'fail', [`packages/b b/${other} > b`]: 'pass' },
    ]);
  });
});

test.each([
  ['node:test', 'node --test --test-reporter=tap > out'],
  ['node:test', 'node --test --test-reporter=tap --test-reporter-destination=out'],
  ['node:test', 'node test/a.test.mjs > out && node --test nothing.mjs'],
  ['vitest', 'vitest run --reporter junit --outputFile out'],
  ['vitest', 'vitest run --reporter=json --outputFile=out'],
  ['jest', 'jest --json --outputFile out'],
  ['mocha', 'mocha --no-warnings --reporter json > out'],
  ['mocha', 'mocha --parallel --jobs 2 > out'],
])('%s keeps the report that `%s` asks for', async (name, script) => {
  const { head, ending } = RUNNERS[name];
  const s = await withRunners({
    'package.json': '{}',
    'nothing.mjs': `${NODE}describe('empty', () => {});`,
    [`test/a.test.${ending}`]: `${head}it('works', () => {});\n`,
  });
  const ran = await s.test(`${script} && grep -q works out`);
  expect(ran.exitCode, ran.output).toBe(0);
  expect(ran.tests.filter((result) => result.path.length > 0)).toMatchObject([{ path: ['works'], status: 'pass' }]);
});

test.each(['vitest', 'jest'])('%s writes no snapshot, and `only` shows the rest as skipped', async (name) => {
  const { line, head, ending } = RUNNERS[name];
  const file = `a.test.${ending}`;
  const body = "it.only('snap', () => { expect(1).toMatchSnapshot(); });\nit('rest', () => {});\n";
  const s = await withRunners({ 'package.json': '{}', [file]: head + body });
  const ran = await s.test(name === 'vitest' ? `${line} --allowOnly` : line);
  expect(statuses(ran), ran.output).toEqual({ [`${file} > snap`]: 'fail', [`${file} > rest`]: 'skip' });
});

test.each(['node:test', 'vitest', 'jest'])('%s with no tests reports none', async (name) => {
  const s = await withRunners({ 'package.json': '{}' });
  expect(await s.test(RUNNERS[name].line)).toMatchObject({ exitCode: 0, tests: [] });
});

test("a test in Jest's own process sees the arguments that the script gave", async () => {
  const body = "it('parses', () => { expect(process.argv.slice(2)).toEqual(['-i']); });\n";
  const s = await withRunners({ 'package.json': '{}', 'a.test.js': body });
  expect(statuses(await s.test('jest -i', ['a.test.js']))).toEqual({ 'a.test.js > parses': 'pass' });
});

test('a test can force colours, and its message comes without them', async () => {
  const body = "it('paints', () => { throw new Error('\\x1b[31m' + process.env.NO_COLOR + '\\x1b[39m'); });\n";
  const s = await withRunners({ 'test/a.js': body });
  expect((await s.test('mocha')).tests).toMatchObject([{ message: 'undefined' }]);
});

test('Mocha that ends early with exit code 0 has failed', async () => {
  const s = await withRunners({ 'test/a.js': "it('leaves', () => process.exit(0));\n" });
  expect(statuses(await s.test('mocha'))).toEqual({ 'test/a.js > leaves': 'fail' });
});

test("a test file's process keeps the options that the project's script adds for Node", async () => {
  const s = await site({
    'loader.cjs': 'globalThis.isLoaded = true;\n',
    'a.test.cjs': "require('node:test')('sees the loader', () => require('node:assert').ok(globalThis.isLoaded));\n",
  });
  const ran = await s.test('NODE_OPTIONS="$NODE_OPTIONS --require ./loader.cjs" node --test');
  expect(statuses(ran), ran.output).toEqual({ 'a.test.cjs > sees the loader': 'pass' });
});
