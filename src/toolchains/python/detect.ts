import path from 'node:path';
import { shellQuote, unique } from '../../core/text.ts';
import { type Detector, parseToml, type Sources, valueAt } from '../shared/project-files.ts';
import { installer, listsTool } from './installer.ts';
import { packageName } from './requirement.ts';
import { toxNeeds } from './tox.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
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
  const mypyIni = await Promise.all(['mypy.ini', '.mypy.ini', 'setup.cfg'].map(read));
  const hasMypyTargets =
    ['files', 'packages', 'modules'].some((key) => valueAt(project, `tool.mypy.${key}`)) ||
    mypyIni.some((text) => /^\[mypy]\s*\n([^[\n].*\r?\n|\n)*(files|packages|modules)\s*[=:]/m.test(text ?? ''));
  const tox = await toxNeeds(sources, project);
  const wantsPytest =
    configures('pytest', 'pytest.ini', '.pytest.ini', 'pytest.toml') ||
    files.some((file) => path.basename(file) === 'conftest.py') ||
    tox.doctestArguments.length > 0 ||
    (tests.length > 0 && tox.deps.some((line) => packageName(line) === 'pytest'));
  const discover = wantsPytest ? null : await unittestArguments(sources, tests);
  const hasTests = tests.length > 0 || wantsPytest;
  const mypy = configures('mypy', 'mypy.ini', '.mypy.ini');
  const ruff = configures('ruff', 'ruff.toml', '.ruff.toml');
  // The settings of these two are often there only for an editor, so the project must also depend on the tool.
  const uses = {
    ...{ pytest: hasTests && !discover, mypy, ruff },
    pyright: !mypy && configures('pyright', 'pyrightconfig.json') && (await listsTool(sources, project, 'pyright')),
    flake8: !ruff && configures('flake8', '.flake8') && (await listsTool(sources, project, 'flake8')),
  };
  const tools = Object.entries(uses).flatMap(([tool, isUsed]) => (isUsed ? tool : []));
  const { setup, run } = await installer(sources, project, tools, tox);
  const variables = tox.variables.map(([name, value]) => `${name}=${shellQuote(value)} `).join('');
  // Strict settings are seldom meant for the tests and scripts around a package.
  const mypyTarget = files.some((file) => /^src\/.*\.py$/.test(file)) ? ' src' : ' .';
  const pytest = ['pytest', ...tox.doctestArguments.map(shellQuote)].join(' ');
  const checks = {
    types: uses.mypy ? `${run}mypy${hasMypyTargets ? '' : mypyTarget}` : uses.pyright ? `${run}pyright` : undefined,
    lint: uses.ruff ? `${run}ruff check --no-fix .` : uses.flake8 ? `${run}flake8 ${codePlaces(files)}` : undefined,
    test: hasTests ? `${variables}${run}python3 -m ${discover ?? pytest}` : undefined,
  };
  // Beside another language, Python that has no checks is only there for docs or scripts.
  return isOfOtherKind && !Object.values(checks).some(Boolean) ? null : { setup, ...checks };
};

/** The top folders and files that hold Python. In the whole folder, flake8 would also read `.venv`. */
const codePlaces = (files: readonly string[]): string =>
  unique(files.filter((file) => /^[^.-].*\.py$/.test(file)).map((file) => file.split('/')[0] ?? file))
    .map(shellQuote)
    .join(' ');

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
