import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { Repo } from '../../src/system/git/repo.ts';
import { detectCommands } from '../../src/toolchains/detect.ts';
import { FREEZERS } from '../../src/toolchains/index.ts';
import { project } from '../support/project.js';

const json = JSON.stringify;
const app = (rest) => ({ 'package.json': json({ scripts: { test: 'x' }, dependencies: { a: '1' }, ...rest }) });
const scripts = (lines) => ({ 'package.json': json({ scripts: lines }) });
const UNITTEST = 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n';
const PYTEST = { 'tests/test_a.py': 'def test_a(): pass\n' };

test.each([
  ['npm', { ...app(), 'package-lock.json': '' }, { setup: 'npm ci', test: 'npm test' }],
  [
    '`packageManager` over a stray lockfile',
    { ...app({ packageManager: 'pnpm@10.0.0' }), 'package-lock.json': '' },
    { setup: 'pnpm install --no-lockfile', test: 'pnpm test' },
  ],
  [
    'Yarn from version 2',
    { ...app(), 'yarn.lock': '__metadata:\n  version: 8\n' },
    { setup: 'yarn install --immutable', test: 'yarn test' },
  ],
  ['Bun without a script', { 'package.json': '{}', 'bun.lock': '', 'a.test.ts': '' }, { test: 'bun test' }],
  [
    'workspaces, built after what they need',
    {
      'package.json': json({ workspaces: ['./p/*', '!p/old'] }),
      'p/a/package.json': json({ name: 'a', scripts: { build: 'x' }, dependencies: { b: '*' } }),
      'p/b/package.json': json({ name: 'b', scripts: { build: 'x' } }),
      'p/old/package.json': json({ name: 'old', scripts: { build: 'x' } }),
    },
    {
      setup: 'npm install --no-package-lock',
      build: '(cd ./p/b && { npm run build; }) && (cd ./p/a && { npm run build; })',
    },
  ],
  [
    'a package whose Makefile and Python are only helpers',
    { ...app({ dependencies: {} }), 'requirements.txt': 'mkdocs', Makefile: 'test:\n\tx\nlint:\n\tx\n' },
    { lint: 'make lint', test: 'npm test' },
  ],
  [
    'a Makefile, and not its variables',
    { Makefile: '.PHONY: lint\r\nbuild := x\r\ninstall:\r\n\tx\r\ncheck types: a\r\n\tx\r\n' },
    { types: 'make types', test: 'make check' },
  ],
  [
    'checks under other names, by what they run',
    scripts({ 'test:types': 'tsc --noEmit', 'check:code': 'NODE_ENV=test eslint .', 'check:fix': 'eslint . --fix' }),
    { types: 'npm run test:types', lint: 'npm run check:code' },
  ],
  [
    'a check that calls others, once',
    scripts({ 'check:a': 'tsc -p a', check: 'npm run check:a && npm run check:b', 'check:b': 'tsd && tsc -p b' }),
    { types: 'npm run check' },
  ],
  [
    'two checks of one kind',
    scripts({ check: 'svelte-kit sync && svelte-check', 'check:node': 'tsc -p node', 'check:same': 'tsc -p node' }),
    { types: 'npm run check && npm run check:node' },
  ],
  [
    'no script that does more than check',
    scripts({
      ...{ test: 'x', compile: 'tsc', 'build:types': 'tsc', 'check:watch': 'tsc --noEmit --watch' },
      ...{ verify: 'tsc --noEmit && npm publish', 'check:loop': 'npm run check:loop' },
    }),
    { build: 'npm run compile', test: 'npm test' },
  ],
  [
    'pyright and flake8, where the project depends on them',
    {
      ...{ ...PYTEST, 'a/b.py': '', 'uv.lock': '', '.flake8': '' },
      'pyproject.toml': '[tool.pyright]\n[dependency-groups]\nqa = ["pyright", "flake8>=7"]\n',
    },
    {
      setup: 'uv sync --locked --group qa',
      types: 'uv run --no-sync pyright',
      lint: 'uv run --no-sync flake8 a tests',
      test: 'uv run --no-sync python3 -m pytest',
    },
  ],
  [
    'neither of them for settings alone',
    { ...PYTEST, '.flake8': '', 'pyproject.toml': '[tool.pyright]\n' },
    { test: 'python3 -m pytest' },
  ],
  ['bare unittest', { 'tests/test_a.py': UNITTEST }, { test: 'python3 -m unittest discover -s tests' }],
  [
    'unittest in a package',
    { 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST },
    { test: 'python3 -m unittest discover' },
  ],
  [
    'tests that discovery would miss',
    { 'tests/test_a.py': UNITTEST, 'tests/deep/test_b.py': UNITTEST },
    { test: 'python3 -m pytest' },
  ],
  [
    'uv, with ruff and mypy',
    { ...PYTEST, 'uv.lock': '', 'pyproject.toml': '[tool.ruff]\n[tool.mypy]\nfiles = ["a"]\n' },
    {
      setup: 'uv sync --locked',
      types: 'uv run --no-sync mypy',
      lint: 'uv run --no-sync ruff check --no-fix .',
      test: 'uv run --no-sync python3 -m pytest',
    },
  ],
  [
    'Poetry',
    { ...PYTEST, 'pyproject.toml': '[tool.poetry]\n' },
    { setup: 'poetry install --no-interaction', test: 'poetry run python3 -m pytest' },
  ],
  [
    'the groups of uv that are for development or bring a tool, and the ruff that pre-commit pins',
    {
      ...PYTEST,
      'uv.lock': '',
      'pyproject.toml':
        '[dependency-groups]\ntest = ["pytest"]\ndocs = ["sphinx"]\nqa = [{include-group = "x"}]\nx = ["mypy>=1"]\n[tool.ruff]\n[tool.mypy]\n',
      'src/a.py': '',
      '.pre-commit-config.yaml':
        'repos:\n- repo: https://h.invalid/other\n  rev: v9.0\n- repo: https://h.invalid/ruff-pre-commit\n  rev: 0a1b # frozen: v0.15.9\n',
    },
    {
      setup: expect.stringMatching(/^uv sync --locked --group test --group qa && uv pip install '?ruff==0.15.9'?$/),
      types: 'uv run --no-sync mypy src',
      lint: 'uv run --no-sync ruff check --no-fix .',
      test: 'uv run --no-sync python3 -m pytest',
    },
  ],
  [
    "Poetry's extras and optional groups",
    {
      ...PYTEST,
      'pyproject.toml':
        '[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["a"]\n[tool.poetry.group.dev]\n[tool.poetry.group.lint]\noptional = true\n',
    },
    { setup: 'poetry install --no-interaction --extras test --with lint', test: 'poetry run python3 -m pytest' },
  ],
  [
    'what tox.ini gives every environment',
    {
      'tests/test_a.py': UNITTEST,
      'setup.py': '',
      'requirements.txt': '',
      'tox.ini':
        '[testenv]\r\ndeps =\r\n  pytest # runs them\r\n\r\n  py27: mock\r\n  -r{toxinidir}/more.txt\r\nExtras = check\r\nsetenv =\r\n  MODE = a b\r\n  OUT = {envtmpdir}\r\n[testenv:docs]\r\ndeps = sphinx\r\n',
    },
    {
      setup: "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest -r more.txt -e '.[check]'",
      test: "MODE='a b' python3 -m pytest",
    },
  ],
  ...[
    [
      'pytest --doctest-modules {env_site_packages_dir}/own {tox_root}/tests {posargs}',
      ' --doctest-modules src/own tests',
    ],
    ['\n  pytest --ignore setup.py --cov own \\\n  --doctest-modules', ' --ignore=setup.py --doctest-modules'],
    ['\n  pytest {posargs:tests/}\n  pytest --doctest-modules --pyargs own', ' tests --doctest-modules src/own'],
    ['\n  pytest\n  pytest --doctest-modules src', ' --doctest-modules src tests'],
    ['pytest -v tests', ''],
  ].map(([commands, more]) => [
    `the doctests of tox's ${JSON.stringify(commands)}`,
    { 'setup.py': '', 'src/own/a.py': '', 'tests/conftest.py': '', 'tox.ini': `[testenv]\ncommands = ${commands}\n` },
    { test: `python3 -m pytest${more}` },
  ]),
  [
    "tox's settings in pyproject.toml, and an extra that names the project itself",
    {
      ...PYTEST,
      'pyproject.toml':
        '[project]\nname = "own"\n[project.optional-dependencies]\ndev = ["own[cli]"]\n[tool.tox.env_run_base]\ndeps = ["a"]\n',
    },
    { setup: "python3 -m venv .venv && .venv/bin/pip install a pytest -e '.[cli]'", test: 'python3 -m pytest' },
  ],
  [
    'the requirements file that alone brings mypy',
    { 'pyproject.toml': '[tool.mypy]\n', 'requirements-docs.txt': 'a\n', 'requirements-qa.txt': 'mypy==1.0\n' },
    { setup: expect.stringMatching(/pip install -r requirements-qa.txt; }$/), types: 'mypy .' },
  ],
  [
    'pip, with the pytest that the project does not list',
    { ...PYTEST, 'requirements.txt': 'a\n' },
    {
      setup: expect.stringMatching(/ pytest \|\| .*pip install -r requirements.txt pytest; }$/),
      test: 'python3 -m pytest',
    },
  ],
  [
    'Cargo with Clippy',
    { 'Cargo.toml': '[workspace]\n[workspace.lints.clippy]\n', 'a/Cargo.toml': '' },
    {
      build: 'cargo build --workspace',
      lint: 'cargo clippy --workspace --all-targets',
      test: 'cargo test --workspace',
    },
  ],
  [
    'a mixed repository, without its examples and fixtures',
    {
      'web/package.json': json({ scripts: { test: 'x' } }),
      'go.mod': '',
      'examples/Cargo.toml': '',
      'test/go.mod': '',
    },
    {
      build: 'go build -o /dev/null ./...',
      test: 'code=0; (cd ./web && { npm test; }) || code=$?; go test ./... || code=$?; (exit $code)',
    },
  ],
  ['files that do not parse', { 'package.json': '{', 'pyproject.toml': '[', 'pnpm-workspace.yaml': '[' }, {}],
])('detects %s', async (_name, files, commands) => {
  const p = project({ files, config: null });
  expect(await detectCommands(await Repo.find(p.repo), p.git('rev-parse', 'HEAD'))).toEqual(commands);
});

test.each([
  [
    'pyproject.toml',
    '[project]\ndependencies = []\n[tool.ruff.lint]\nselect = ["E"]\n',
    '[project]\ndependencies = ["a"]\n[tool.mypy]\nignore_errors = true\n[tool.uv]\npackage = true\n',
    { project: { dependencies: ['a'] }, tool: { ruff: { lint: { select: ['E'] } }, uv: { package: true } } },
  ],
  [
    'Cargo.toml',
    '[lints.rust]\nunsafe_code = "forbid"\n',
    '[dependencies]\na = "1"\n[lib]\ntest = false\n[[test]]\nname = "old"\nharness = false\n[[test]]\nname = "new"\nharness = false\n',
    {
      dependencies: { a: '1' },
      lints: { rust: { unsafe_code: 'forbid' } },
      lib: {},
      test: [{ name: 'old' }, { name: 'new', harness: false }],
    },
  ],
])('%s keeps its new dependencies and its old settings', (name, old, now, merged) => {
  const freeze = (text) => FREEZERS.get(name)(old, text, ['src/lib.rs', 'tests/old.rs']);
  expect(parse(freeze(now))).toEqual(merged);
  expect(freeze(`# Only a comment.\n${old}`)).toBeNull();
});
