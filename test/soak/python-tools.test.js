import { expect, test } from 'vitest';
import { fact } from '../support/project.js';
import { expectVerified, problemsOf, unconfigured } from '../support/real-tools.js';

const TESTS = 'import six\n\nfrom shelf import grams\n\n\ndef test_grams():\n    assert six.PY3 and grams(2) == 2000\n';
const ANOTHER = { 'tests/test_shelf.py': `${TESTS}\n\ndef test_zero():\n    assert grams(0) == 0\n` };

const shelf = (settings) => ({
  '.gitignore': '.venv\n.tox\n',
  'pyproject.toml': `[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"
[project]\nname = "shelf"\nversion = "1.0"\ndescription = ""\nrequires-python = ">=3.11"\n${settings}`,
  'src/shelf/__init__.py': 'def grams(kilos: int) -> int:\n    return kilos * 1000\n',
  'tests/test_shelf.py': TESTS,
});

test('uv installs the groups for tests and for mypy, and the ruff that pre-commit pins', async () => {
  const groups =
    '[dependency-groups]\ntest = ["pytest", "six"]\nqa = ["mypy"]\n[tool.mypy]\nstrict = true\n[tool.ruff]\n';
  const hooks = 'repos:\n  - repo: https://github.com/astral-sh/ruff-pre-commit\n    rev: v0.15.9\n';
  const p = unconfigured({ ...shelf(groups), '.pre-commit-config.yaml': hooks }, ['uv']);
  p.sh('uv', 'lock');
  p.commit({});
  await expectVerified(p, ANOTHER, 2);
  const problems = await problemsOf(p, { 'src/shelf/more.py': 'import os\n\nLIMIT: int = "high"\n' });
  expect(problems).toMatchObject({
    types: expect.stringContaining('[assignment]'),
    lint: expect.stringContaining('F401'),
  });
});

test('Poetry installs the extra for tests', async () => {
  const p = unconfigured(shelf('[project.optional-dependencies]\ntest = ["pytest", "six"]\n'), ['poetry']);
  p.sh('poetry', 'lock');
  p.commit({});
  await expectVerified(p, ANOTHER, 2);
});

const TOX_INI = { 'tox.ini': '[testenv]\nskip_install = true\ndeps =\n  pytest\n  six\ncommands = pytest\n' };

test('the tests get what tox.ini lists, without tox', async () => {
  await expectVerified(unconfigured({ ...shelf(''), ...TOX_INI }), ANOTHER, 2);
});

test("pip's environment serves the next commit, though the build read the module that it edits", async () => {
  const p = unconfigured(shelf('dependencies = ["six", "cowsay"]\n'));
  await expectVerified(p, ANOTHER, 2);
  const isOld = `import os, cowsay\n\n\ndef test_is_old():\n    assert os.path.getmtime(cowsay.__file__) < ${Date.now() / 1000}\n`;
  const reordered = 'def grams(kilos: int) -> int:\n    return 1000 * kilos\n';
  await p.verify({ 'src/shelf/__init__.py': reordered, 'tests/test_install.py': isOld });
  expect(fact(p.receipt(), 'tests').tests).toMatchObject({ passed: 3, failed: 0 });
});

test('Loki reads the runner that tox starts', async () => {
  const settings = { 'loki.yaml': 'commands: {setup: tox -e py --notest, test: tox -e py}\n' };
  const receipt = await expectVerified(unconfigured({ ...shelf(''), ...TOX_INI, ...settings }, ['tox']), ANOTHER, 2);
  expect(fact(receipt, 'planted-test').status).toBe('pass');
});
