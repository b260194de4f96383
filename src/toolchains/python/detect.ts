import path from 'node:path';
import { shellQuote, unique } from '../../core/text.ts';
import { type Detector, parseToml, type Sources, stringsIn, type Table, valueAt } from '../shared/project-files.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const REQUIREMENTS = /^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements)\.txt$/;
const DEVELOPMENT_GROUPS = ['dev', 'test', 'tests', 'testing', 'lint', 'typing'];
const isTestModule = (file: string): boolean =>
  /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/.test(file) && !/(^|\/)(fixtures|testdata|examples|vendor)\//.test(file);

export const detect: Detector = async (sources) => {
  const { files, has, read } = sources;
  const tests = files.filter(isTestModule);
  const isOfOtherKind = sources.manifests.some((name) => !MANIFESTS.includes(name));
  if (!MANIFESTS.some(has) && (tests.length === 0 || isOfOtherKind)) return null;

  const project = parseToml(await read('pyproject.toml')) ?? {};
  const ini = `${await read('setup.cfg')}\n${await read('tox.ini')}`;
  const configures = (tool: string, ...own: string[]): boolean =>
    valueAt(project, `tool.${tool}`) !== undefined ||
    own.some(has) ||
    new RegExp(`^\\[(tool:)?${tool}]`, 'm').test(ini);
  const hasMypyTargets = ['files', 'packages', 'modules'].some((key) => valueAt(project, `tool.mypy.${key}`));
  const wantsPytest =
    configures('pytest', 'pytest.ini', '.pytest.ini', 'pytest.toml') ||
    files.some((file) => path.basename(file) === 'conftest.py');
  const discover = wantsPytest ? null : await unittestArguments(sources, tests);
  const hasTests = tests.length > 0 || wantsPytest;
  const { setup, run } = installer(sources, project, hasTests && !discover);
  const checks = {
    types: configures('mypy', 'mypy.ini', '.mypy.ini') ? `${run}mypy${hasMypyTargets ? '' : ' .'}` : undefined,
    lint: configures('ruff', 'ruff.toml', '.ruff.toml') ? `${run}ruff check --no-fix .` : undefined,
    test: hasTests ? `${run}python3 -m ${discover ?? 'pytest'}` : undefined,
  };
  // Beside another language, Python that has no checks is only there for docs or scripts.
  return isOfOtherKind && !Object.values(checks).some(Boolean) ? null : { setup, ...checks };
};

/** How to install the dependencies, and what to put before a command that needs them. */
function installer(
  { isRoot, files, has }: Sources,
  project: Table,
  runsPytest: boolean,
): { setup?: string; run: string } {
  const extras = DEVELOPMENT_GROUPS.filter((name) => valueAt(project, `project.optional-dependencies.${name}`));
  if (has('uv.lock')) {
    return { setup: ['uv sync --locked', ...extras].join(' --extra '), run: 'uv run --no-sync ' };
  }
  if (has('poetry.lock') || valueAt(project, 'tool.poetry')) {
    return { setup: 'poetry install --no-interaction', run: 'poetry run ' };
  }
  const lists = DEVELOPMENT_GROUPS.flatMap((name) => [
    `project.optional-dependencies.${name}`,
    `dependency-groups.${name}`,
  ]);
  const wanted = [
    ...files.filter((file) => REQUIREMENTS.test(file)).flatMap((file) => ['-r', file]),
    ...['project.dependencies', ...lists].flatMap((key) => stringsIn(valueAt(project, key))),
  ];
  if (wanted.length === 0) return { run: '' };
  // A new environment hides the user's pytest, which many projects never list.
  const words = unique([...wanted, ...(runsPytest ? ['pytest'] : [])])
    .map(shellQuote)
    .join(' ');
  const own = project['build-system'] ? ' -e .' : '';
  // The root's .venv is on the PATH of every command.
  const run = isRoot ? '' : 'PATH="$PWD/.venv/bin:$PATH" ';
  // The user's environment serves if it has everything, and is never written to.
  const isSatisfied = `python3 -m pip install --quiet --dry-run --no-index ${words}`;
  return { setup: `${isSatisfied} || { python3 -m venv .venv && .venv/bin/pip install ${words}${own}; }`, run };
}

/** Null unless unittest's discovery would find every test: it passes over plain functions and some folders in silence. */
async function unittestArguments({ has, read }: Sources, tests: string[]): Promise<string | null> {
  for (const file of tests) {
    const text = (await read(file)) ?? '';
    if (/^(import pytest|from pytest|(async )?def test|class Test\w*(\(\))?:)/m.test(text)) return null;
    if (!path.basename(file).startsWith('test')) return null;
  }
  const startOf = (folder: string): string =>
    folder !== '.' && has(`${folder}/__init__.py`) ? startOf(path.dirname(folder)) : folder;
  const [start = '.', ...others] = new Set(tests.map((file) => startOf(path.dirname(file))));
  if (others.length > 0) return null;
  return start === '.' ? 'unittest discover' : `unittest discover -s ${shellQuote(start)}`;
}
