import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/project.js';
import { pathWith, SHARED_GO_CACHE, site, statuses } from '../support/site.js';

const script = (line) => JSON.stringify({ name: 'x', scripts: { test: line } });
const javascript = (head) => ({
  'test/a.test.js': `${head}\nit('first', () => { throw new Error(process.env.WORDS); });\n`,
  'test/b.test.js': `${head}\nit('second', () => {});\n`,
});
const NODE = "const { it } = require('node:test');";
const unit = (body) => `import os, unittest\nclass T(unittest.TestCase):\n    def ${body}\n`;
const PYTHON = {
  'test_a.py': unit('test_first(self): self.fail(os.environ["WORDS"])'),
  'test_b.py': unit('test_second(self): pass'),
};
const RUNNERS = {
  'node --test --experimental-test-coverage test/*.js': javascript(NODE),
  // Jest starts with the largest file.
  'jest -i --coverage': javascript(''),
  'vitest run --globals --no-file-parallelism': javascript(''),
  mocha: javascript(''),
  'bun test ./test/a.test.js ./test/b.test.js': javascript(''),
  'python3 -m unittest': PYTHON,
  pytest: PYTHON,
  'go test ./...': {
    'go.mod': 'module example.test/m\n\ngo 1.19\n',
    'a_test.go': 'package m\nimport ("os"; "testing")\nfunc TestFirst(t *testing.T) { t.Fatal(os.Getenv("WORDS")) }\n',
    'b_test.go': 'package m\nimport "testing"\nfunc TestSecond(t *testing.T) {}\n',
  },
  'cargo test --offline': {
    'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ntest = false\ndoctest = false\n',
    'src/lib.rs': '',
    'tests/a.rs': '#[test] fn first() { panic!("{}", std::env::var("WORDS").unwrap()) }\n',
    'tests/b.rs': '#[test] fn second() {}\n',
  },
};

test.each(Object.entries(RUNNERS))('`%s` starts again without its script, and can bail', async (line, files) => {
  const PATH = `${pathWith('.', 'vitest')}:${pathWith('test/programs', 'bun')}`;
  const s = await site(
    { ...files, 'package.json': script(`echo linting && WORDS="it's secret" ${line}`) },
    { env: { PATH }, checks: SHARED_GO_CACHE },
  );
  fs.symlinkSync(fs.realpathSync(path.join(ROOT, 'node_modules')), path.join(s.site.folder, 'node_modules'));
  s.site.markBuilt(null);
  const ran = await s.test('npm test');
  expect(ran.runnerCommand, ran.output).toBeDefined();
  expect(ran.runnerCommand).not.toContain(s.site.folder);

  const direct = await s.site.test(ran.runnerCommand, null, { bail: true });
  const ended = direct.tests.filter(({ status }) => status !== 'skip');
  expect(ended, direct.output).toMatchObject([{ status: 'fail', message: expect.stringContaining("it's secret") }]);
  expect(direct.output).not.toMatch(/linting|coverage|% Stmts/);
  expect([direct.command, direct.exitCode > 0]).toEqual(['npm test', true]);
});

describe('the runner command', () => {
  const passing = `${NODE}\nit('works', () => {});\n`;

  test('starts every runner in its own folder, though one fails', async () => {
    const s = await site({ ...javascript(NODE), 'b b/c.test.js': passing });
    const ran = await s.test('node --test test/a.test.js; cd "b b" && node --test');
    const direct = await s.site.test(ran.runnerCommand);
    expect([direct.exitCode, statuses(direct)]).toEqual([1, statuses(ran)]);
    const narrow = await s.site.test(ran.runnerCommand, ['b b/c.test.js']);
    expect([narrow.exitCode, statuses(narrow)]).toEqual([0, { 'b b/c.test.js > works': 'pass' }]);
  });

  test.each([
    ['no runner reports', 'true'],
    ['a step writes code, even if it does so only once', 'test -f b.js || cp a.test.js b.js; node --test'],
    ['a step starts a process', 'sleep 30 >/dev/null 2>&1 & node --test'],
    ['a program of the project starts the runner', 'node run.js'],
    ['a step makes a temporary folder', 'OUT=$(mktemp -d) && OUT=$OUT node --test && rmdir $OUT'],
  ])('is absent if %s', async (_, line) => {
    const s = await site({
      'a.test.js': passing,
      'run.js': "require('node:child_process').execSync('node --test');\n",
    });
    for (const ran of [await s.test(line), await s.test(line)])
      expect([ran.exitCode, ran.runnerCommand]).toEqual([0, undefined]);
  });
});
