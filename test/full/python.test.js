import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { testsNamed } from '../../src/toolchains/shared/test-case.ts';
import { library } from '../support/library.js';
import { exits, fact, LOKI, project } from '../support/project.js';
import { crlf, need, site, statuses } from '../support/site.js';

beforeEach(() => need('python3 -m pytest --version && make --version'));

const unit = (body, head = '') => `import unittest\n${head}\n\nclass T(unittest.TestCase):\n${body}\n`;
const PASSES = unit('    def test_ok(self): pass');
const KINDS = unit(
  `    def test_ok(self): pass
    def test_bad(self): self.assertEqual(1, 2)
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_rows(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertNotEqual(n, 2)
    def test_good_rows(self):
        with self.subTest(n=1): pass
    def test_nested(self):
        self.assertEqual(subprocess.run([sys.executable, "-m", "unittest", "inner"]).returncode, 1)
        self.assertFalse(unittest.main("inner", argv=["x"], exit=False).result.wasSuccessful())`,
  'import subprocess, sys',
);
const MIXED = {
  'inner.py': unit('    def test_inner(self): self.fail()'),
  'tests/__init__.py': '',
  'tests/test_kinds.py': crlf(KINDS),
  'tests/test_broken.py': 'import nowhere_to_be_found\n',
  'tests/test_é.py': PASSES,
};

test.each(['python3 -m unittest discover -f', 'python3 -m pytest -x', 'PYTHONPATH=. pytest'])(
  '`%s` reports every kind of result, and none of a nested run',
  async (line) => {
    const s = await site({ ...MIXED, Makefile: `test:\n\t${line}\n` });
    const ran = await s.test();
    expect(statuses(ran), ran.output).toEqual({
      'tests/test_broken.py': 'fail',
      'tests/test_kinds.py > T > test_ok': 'pass',
      'tests/test_kinds.py > T > test_bad': 'fail',
      'tests/test_kinds.py > T > test_skipped': 'skip',
      'tests/test_kinds.py > T > test_expected': 'skip',
      'tests/test_kinds.py > T > test_rows': 'fail',
      'tests/test_kinds.py > T > test_good_rows': 'pass',
      'tests/test_kinds.py > T > test_nested': 'pass',
      'tests/test_é.py > T > test_ok': 'pass',
    });
    expect(ran.tests[0].message).toMatch(/^ModuleNotFoundError.*nowhere_to_be_found/);
    for (const name of ['tests.test_kinds.T.test_bad', 'tests/test_kinds.py::T::test_bad', 'test_bad'])
      expect(testsNamed(ran.tests, name)).toMatchObject([{ message: expect.stringContaining('1 != 2') }]);

    const narrow = await s.test('make test', ['tests/test_é.py']);
    expect([narrow.exitCode, statuses(narrow)]).toEqual([0, { 'tests/test_é.py > T > test_ok': 'pass' }]);
    expect(await s.test('make test', ['tests/other.py'])).toMatchObject({ exitCode: 0, tests: [] });
    expect((await s.site.worktree.untracked()).join()).not.toContain('__pycache__');
  },
);

test('pytest is chosen for plain functions, with parameters, xfail and fixtures that fail', async () => {
  const s = await site({
    'a [b]/test_it.py': `import pytest
@pytest.mark.parametrize("n", ["a::b", "c"])
def test_rows(n): assert n == "c"
@pytest.mark.xfail
def test_lucky(): pass
@pytest.fixture
def leaky():
    yield
    raise OSError("leak")
def test_leak(leaky): pass
`,
  });
  const ran = await s.test();
  expect(statuses(ran)).toEqual({
    'a [b]/test_it.py > test_rows[a::b]': 'fail',
    'a [b]/test_it.py > test_rows[c]': 'pass',
    'a [b]/test_it.py > test_lucky': 'skip',
    'a [b]/test_it.py > test_leak': 'fail',
  });
  expect(testsNamed(ran.tests, 'test_rows')).toHaveLength(2);
});

test.each(['unittest', 'pytest'])('%s that ends early with exit code 0 has failed', async (runner) => {
  const s = await site({ 'test_a.py': unit('    def test_exit(self): os._exit(0)', 'import os') });
  expect(statuses(await s.test(`python3 -m ${runner}`))).toEqual({ 'test_a.py > T > test_exit': 'fail' });
  fs.writeFileSync(path.join(s.site.folder, 'test_a.py'), 'import os\nos._exit(0)\n');
  expect(statuses(await s.test(`python3 -m ${runner}`))).toEqual({ 'The test run': 'fail' });
});

test("scripts report, and the project's sitecustomize still runs", async () => {
  const s = await site({
    'lib/sitecustomize.py': 'MARK = 1\n',
    'one.py': `${unit('    def test_mark(self): sitecustomize.MARK', 'import sitecustomize')}unittest.main()\n`,
    'two.py': 'import unittest\nunittest.TextTestRunner().run(unittest.defaultTestLoader.discover("checks"))\n',
    'checks/test_b.py': unit('    @classmethod\n    def setUpClass(cls): 1 / 0\n    def test_never(self): pass'),
    'checks/broken.py': 'import nowhere\n',
  });
  const ran = await s.test(
    'export PYTHONPATH=lib; python3 one.py; python3 two.py; python3 -m unittest checks/broken.py',
  );
  expect(statuses(ran)).toEqual({
    'one.py > T > test_mark': 'pass',
    'checks/test_b.py > T > setUpClass': 'fail',
    'checks/broken.py': 'fail',
  });
});

const GAUGE = {
  'pyproject.toml': '[project]\nname = "gauge"\nversion = "1"\n',
  '.gitignore': '.venv\n',
  'lib/gauge.py': 'def double(n):\n    return n * 2\n',
  'tests/test_gauge.py': unit('    def test_double(self): self.assertEqual(gauge.double(4), 8)', 'import gauge'),
};

test("an editable install of the user's copy does not stand in for the checkout", async () => {
  const p = project({ files: GAUGE });
  p.sh('python3', '-m', 'venv', '--without-pip', '.venv');
  const packages = p.sh('.venv/bin/python3', '-c', 'import site; print(site.getsitepackages()[0])');
  p.write({ [`${packages}/gauge.pth`]: `${p.repo}/lib\n` });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit({ 'lib/gauge.py': 'def double(n):\n    return n * 3\n' });
  p.write({ 'lib/gauge.py': GAUGE['lib/gauge.py'] });
  p.env.PATH = `${p.repo}/.venv/bin:${p.env.PATH}`;
  exits(await p.loki('verify', '--base', 'main', '--json'), 2);
  expect(fact(p.receipt(), 'tests').problems).toEqual([expect.stringContaining('12 != 8')]);
});

test('a Python project in a folder of a mixed repository finds its own src', async () => {
  const s = await site({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'a.test.js': `require('node:test')('starts Python', () => {
      require('node:child_process').execSync('python3 -m unittest discover -s tests', { cwd: 'api', stdio: 'pipe' });
    });`,
    'api/pyproject.toml': GAUGE['pyproject.toml'],
    'api/src/gauge.py': GAUGE['lib/gauge.py'],
    'api/tests/test_gauge.py': GAUGE['tests/test_gauge.py'],
  });
  expect((await s.test()).tests).toMatchObject([
    { file: 'a.test.js', status: 'pass' },
    { file: 'api/tests/test_gauge.py', status: 'pass' },
  ]);
});

test('doctor says when the Python that would run the tests lacks pytest', async () => {
  const p = project({ config: null, files: { 'test_a.py': 'def test_a(): pass\n' } });
  const venv = path.join(p.home, 'venv');
  p.sh('python3', '-m', 'venv', '--without-pip', venv);
  const result = await p.start(process.execPath, [LOKI, 'doctor'], { env: { PATH: `${venv}/bin:${p.env.PATH}` } });
  expect(result.stdout).toMatch(/✗ project +python3 cannot import pytest.*\n +Run `python3 -m pip install pytest`/);
});

test('a change to an inner project whose tests the command never reaches is a gap', async () => {
  const inner = { 'services/api/py/pyproject.toml': '', 'services/api/py/test_rate.py': 'def test_it(): pass\n' };
  const p = library(undefined, { files: { ...inner, 'services/api/py/rate.py': 'RATE = 1\n' } });
  exits(await p.verify({ 'services/api/py/README.md': 'Words.\n' }), 0);
  exits(await p.verify({ 'services/api/py/rate.py': 'RATE = 2\n' }), 1);
  expect(p.receipt().gaps.map(({ id }) => id)).toEqual([
    'test-not-run:services/api/py/',
    'unproven:services/api/py/rate.py:1',
  ]);
});
