// Loki's checkouts behave like the user's own clone, and a remedy names what they really lack.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { feature, library, packageJson } from '../support/library.js';
import { exits, fact, tempFolder } from '../support/project.js';

const testFile = (title, body, options = '{}') =>
  `const assert = require('node:assert/strict');\nconst fs = require('node:fs');\n` +
  `require('node:test')('${title}', ${options}, async () => {\n  ${body}\n});\n`;
const DOCS = { 'README.md': 'Adders.\n' };
const SANDBOX = { sandbox: 'required' };

test.each(['home', '.hidden/home'])('with HOME in %s, no folder above a checkout starts with a dot', async (home) => {
  const files = { 'test/path.test.js': testFile('plain path', "assert.ok(!process.cwd().includes('/.'));") };
  const HOME = path.join(tempFolder(), home);
  fs.mkdirSync(HOME, { recursive: true });
  const p = library(undefined, {
    files,
    config: SANDBOX,
    env: { HOME, GIT_AUTHOR_NAME: 'dev', GIT_COMMITTER_NAME: 'dev', EMAIL: 'dev@example.invalid' },
  });
  exits(await p.verify(DOCS), 0);
  expect(fs.readdirSync(HOME)).toEqual(['.local']);
  expect(fs.readdirSync(`${HOME}/.local/state/loki/keys`)).toEqual(['receipt.pem']);
});

function withHelper(folder, name) {
  const body = `assert.equal(require('helper'), 7);
  assert.ok(!fs.existsSync('node_modules/helper/.env'));
  assert.throws(() => fs.writeFileSync('node_modules/helper/index.js', ''));`;
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': packageJson({}, { dependencies: { helper: `file:${folder}` } }),
    'test/helper.test.js': testFile('the helper loads', body),
  };
  const p = library(undefined, { files, config: SANDBOX, name });
  p.write({
    [`${folder}/package.json`]: '{"name": "helper", "version": "1.0.0"}',
    [`${folder}/index.js`]: 'module.exports = 7;\n',
    [`${folder}/.env`]: 'PRIVATE=1\n',
  });
  p.sh('npm', 'install');
  p.commit({});
  return p;
}

test('a dependency beside the repository resolves, without its secrets, and tests cannot change it', async () => {
  const p = withHelper('../libs/helper');
  exits(await p.verify(DOCS), 0);
  p.write({ '../libs/helper/index.js': 'module.exports = 8;\n' });
  expect(fact((await p.loki('verify', '--base', 'main', '--json')).json, 'tests').tests.failed).toBe(1);
});

test('a dependency that lies higher up is refused before any agent is paid', async () => {
  const p = withHelper('../../helper', 'apps/repo');
  const result = await p.build();
  exits(result, 3);
  expect(result.stderr).toMatch(/dependency \.\.\/\.\.\/helper is missing[\s\S]*Move helper/);
  expect(p.calls()).toEqual([]);
});

test('checks that share the ports of this machine take turns', async () => {
  // Like a fixed port, this file can have one owner at a time. Unlike one, it gives no hint to try again.
  const held = JSON.stringify(path.join(tempFolder(), 'held'));
  const body = `fs.mkdirSync(${held}); await new Promise((done) => setTimeout(done, 700)); fs.rmdirSync(${held});`;
  const p = library({ 2: {}, 3: {} }, { files: { 'test/port.test.js': testFile('holds the port', body) } });
  const { tasks } = exits(await p.build('--playbook', 'quick'), 0);
  expect(tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
});

test('a test that skips itself for want of an ignored file is a gap, until checks.copy names the file', async () => {
  const files = {
    '.gitignore': 'corpus/\ndist/\nloki.yaml\n',
    'corpus/letter.txt': 'Ab',
    'dist/old.js': '',
    'test/real.test.js': testFile('real input', 'assert.ok(true);', "{ skip: !fs.existsSync('corpus/letter.txt') }"),
    'test/later.test.js': testFile('later', "require('../dist/old.js');", '{ skip: true }'),
  };
  const p = library(undefined, { files, config: { commands: {} } });
  expect(exits(await p.verify(DOCS), 1).gaps).toMatchObject([
    {
      id: 'skipped-without-ignored-files',
      reason: expect.stringMatching(/^1 test .*: test\/real.test.js > real input\.$/),
      remedy: expect.stringMatching(/checks.copy: \["corpus"/),
    },
  ]);
  p.write({ 'loki.yaml': JSON.stringify({ ...JSON.parse(p.read('loki.yaml')), checks: { copy: ['corpus'] } }) });
  exits(await p.loki('verify', '--base', 'main'), 0);
});

test('each remedy follows from what failed, and not from the titles of tests that passed', async () => {
  const p = library(undefined, { files: { '.gitignore': 'seed.json\n', 'seed.json': '{}' }, config: SANDBOX });
  p.write({ [`${p.home}/data/rates.csv`]: '' });
  const config = {
    ...SANDBOX,
    commands: {
      build: 'echo "ModuleNotFoundError: No module named \'shelf\'"; false',
      types: 'cat seed.json',
      lint: 'sh lint.sh',
      test: 'node --test',
    },
  };
  p.commit({
    'loki.yaml': JSON.stringify(config),
    'lint.sh': `cat ${p.home}/data/rates.csv\n`,
    'test/a.test.js': testFile('survives ECONNREFUSED', 'assert.ok(true);'),
    'test/b.test.js': testFile('is red', "assert.fail('FileNotFoundError');"),
  });
  const remedies = Object.fromEntries(exits(await p.verify(DOCS), 1).gaps.map(({ id, remedy }) => [id, remedy]));
  expect(remedies).toEqual({
    'build-red-on-base': expect.stringContaining('cannot import shelf'),
    'types-red-on-base': expect.stringMatching(/seed.json, which git ignores.*checks.copy/),
    'lint-red-on-base': expect.stringMatching(/~\/data\/rates.csv.*checks.readable/),
    'tests-red-on-base': expect.not.stringContaining('network'),
  });
});

test("a pass does not outlast a tool's upgrade, and what tests cache reaches no other commit", async () => {
  const bin = tempFolder();
  const greet = (word) => fs.writeFileSync(`${bin}/greet`, `#!/bin/sh\necho ${word}\n`, { mode: 0o755 });
  const cached = `const file = process.env.XDG_CACHE_HOME + '/table';
  fs.mkdirSync(process.env.XDG_CACHE_HOME, { recursive: true });
  if (!fs.existsSync(file)) fs.copyFileSync('table.txt', file);
  assert.equal(fs.readFileSync(file, 'utf8'), 'one');`;
  const files = {
    'table.txt': 'one',
    'test/cached.test.js': testFile('cached', cached),
    'test/tool.test.js': testFile(
      'tool',
      "assert.equal(String(require('child_process').execSync('greet')), 'hello\\n');",
    ),
  };
  const p = library(undefined, { files, config: SANDBOX, env: { PATH: `${bin}:${process.env.LOKI_TEST_PATH}` } });
  greet('hello');
  exits(await p.verify(DOCS), 0);
  greet('hi');
  expect(fact((await p.loki('verify', '--base', 'main', '--json')).json, 'tests').tests.failed).toBe(1);
  greet('hello');
  const { problems } = fact(exits(await p.verify({ 'table.txt': 'two', ...feature(2) }), 2), 'tests');
  expect(problems).toEqual([expect.stringContaining('cached fails')]);
});
