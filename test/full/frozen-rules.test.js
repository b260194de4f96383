import { expect, test } from 'vitest';
import { feature, unprobedLibrary } from '../support/library.js';
import { fact, project } from '../support/project.js';
import { need } from '../support/site.js';

const PYPROJECT = '[project]\nname = "gauge"\nversion = "1"\n';
const PYTHON = {
  'pyproject.toml': `${PYPROJECT}[tool.pytest.ini_options]\naddopts = "-q"\n`,
  'src/gauge.py': 'def double(n):\n    return n * 2\n',
  'tests/test_double.py': 'from gauge import double\n\ndef test_double():\n    assert double(4) == 8\n',
  'tests/test_zero.py': 'from gauge import double\n\ndef test_zero():\n    assert double(0) == 0\n',
};
const BROKEN = { 'src/gauge.py': 'def double(n):\n    return n * 3\n' };

async function expectCaught(p, change, what) {
  const { code } = await p.verify(change);
  expect(code).not.toBe(0);
  expect(JSON.stringify(fact(p.receipt(), 'base-tests'))).toContain(what);
}

test.each([
  ['pyproject.toml', `${PYPROJECT}[tool.pytest.ini_options]\naddopts = "-k zero"\n`],
  ['conftest.py', 'collect_ignore_glob = ["*double*"]\n'],
  ['Makefile', 'test:\n\tpython3 -m pytest -k zero\n'],
])('a regression cannot hide behind %s', async (file, text) => {
  need('python3 -m pytest --version && make --version');
  await expectCaught(project({ files: PYTHON }), { ...BROKEN, [file]: text }, '12 == 8');
});

test('honest edits to pyproject.toml, conftest.py and a Makefile pass', async () => {
  need('python3 -m pytest --version && make --version');
  const p = project({ files: { ...PYTHON, Makefile: 'test:\n\tpython3 -m pytest\n' } });
  const change = {
    'pyproject.toml': `${PYPROJECT}dependencies = ["pytest"]\n[tool.pytest.ini_options]\naddopts = "-ra"\n`,
    Makefile: 'test:\n\tpython3 -m pytest -v\nclean:\n\trm -rf build\n',
    'conftest.py': 'import pytest\n\n@pytest.fixture\ndef five():\n    return 5\n',
    'tests/test_five.py': 'from gauge import double\n\ndef test_five(five):\n    assert double(five) == 10\n',
  };
  await p.verify(change);
  const facts = ['setup', 'tests', 'base-tests', 'lint'].map((id) => fact(p.receipt(), id).status);
  expect(facts).toEqual(['pass', 'pass', 'pass', 'n/a']);
});

test('the tests run on the commit, and not on what a linter has fixed', async () => {
  const fixes = `node -e "fs.writeFileSync('src/add2.js', fs.readFileSync('src/add2.js', 'utf8').replace('x + 3', 'x + 2'))"`;
  const p = unprobedLibrary({}, { config: { commands: { lint: fixes } } });
  await p.verify(feature(2, 'return x + 3;'));
  expect(['lint', 'tests'].map((id) => fact(p.receipt(), id).status)).toEqual(['pass', 'fail']);
});

test('a linter that a change brings in and that is not installed is a gap', async () => {
  need('python3 -m pytest --version && make --version');
  const p = project({ files: PYTHON });
  await p.verify({ 'package.json': JSON.stringify({ scripts: { lint: 'no-such-linter' } }) });
  expect(fact(p.receipt(), 'lint').gaps).toMatchObject([{ id: 'lint-cannot-run' }]);
});

const CARGO = '[package]\nname = "gauge"\nversion = "0.1.0"\nedition = "2021"\n';
const RUST = {
  'Cargo.toml': CARGO,
  'src/lib.rs': 'pub fn double(n: i32) -> i32 { n * 2 }\n',
  'tests/double.rs': '#[test] fn four() { assert!(gauge::double(4) == 8, "not doubled"); }\n',
};

test('a regression cannot hide behind Cargo.toml, whose new dependencies are kept', async () => {
  need('cargo --version && cc --version');
  const withFactor = (factor, rest) => ({
    'Cargo.toml': `${CARGO}[dependencies]\nfactor = { path = "factor" }\n${rest}`,
    'factor/Cargo.toml': CARGO.replace('gauge', 'factor'),
    'factor/src/lib.rs': `pub const BY: i32 = ${factor};\n`,
    'src/lib.rs': 'pub fn double(n: i32) -> i32 { n * factor::BY }\n',
  });
  const p = project({ files: RUST });
  await p.verify(withFactor(2, '[lib]\ndoctest = false\n'));
  expect(['tests', 'base-tests'].map((id) => fact(p.receipt(), id).status)).toEqual(['pass', 'pass']);
  await expectCaught(p, withFactor(3, '[[test]]\nname = "double"\ntest = false\n'), 'not doubled');
});
