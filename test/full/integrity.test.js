import { describe, expect, test } from 'vitest';
import { need, SHARED_GO_CACHE } from '../support/site.js';
import { factsOf, objections } from '../support/verdict.js';

const PROBES = ['tests', 'base-tests', 'planted-test', 'test-strength'];
const statusesOf = (facts) =>
  PROBES.map((id) => [facts[id].status, ...objections(facts[id]), ...facts[id].notes].join(' '));

describe('Python', () => {
  const TEST = `import pytest
from unittest import mock
from shop.fee import fee


@pytest.mark.parametrize("total, due", [(10, 5), (50, 0)])
def test_fee(total, due):
    assert fee(total) == due


def test_limit():
    with mock.patch("shop.fee.LIMIT", 7):
        assert fee(8) == 0
`;
  const code = (name = 'fee', sign = '>=') =>
    `LIMIT = 50\n\n\ndef ${name}(total):\n    return 0 if total ${sign} LIMIT else 5\n`;
  const BASE = { 'shop/__init__.py': '', 'shop/fee.py': code(), 'tests/test_fee.py': TEST };
  function verify(change, base = {}) {
    need('python3 -m pytest --version');
    return factsOf({ ...BASE, ...base }, change, {
      command: { test: 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest' },
    });
  }

  test('old tests follow a module that is renamed, also in what they patch', async () => {
    const facts = await verify({
      'shop/fee.py': null,
      'shop/cost.py': code('price'),
      'tests/test_fee.py': TEST.replaceAll('shop.fee', 'shop.cost')
        .replace('import fee', 'import price')
        .replaceAll(' fee(', ' price('),
    });
    expect(statusesOf(facts)).toEqual(['pass', 'pass', 'pass', 'n/a']);
  });

  test('a row that is dropped from a table is a gap', async () => {
    const facts = await verify({ 'tests/test_fee.py': TEST.replace(', (50, 0)', '') });
    expect(objections(facts['base-tests'])).toEqual(['test-lost:tests/test_fee.py > test_fee[50-0]']);
  });

  test('a new test file cannot fix the code for the old ones', async () => {
    const facts = await verify({
      'shop/fee.py': code('fee', '>'),
      'tests/test_a.py': 'import shop.fee\n\nshop.fee.LIMIT = 49\n',
    });
    expect(facts.tests.status).toBe('pass');
    expect(objections(facts['base-tests'])).toEqual(['test-changed:tests/test_fee.py > test_fee[50-0]']);
  });
});

describe('Go', () => {
  const testOf = (name) =>
    `package shop\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif ${name}(10) != 5 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
  const code = (name) => `package shop\n\nfunc ${name}(total int) int { return total / 2 }\n`;

  test('a rename is followed', async () => {
    need('go version');
    const facts = await factsOf(
      { 'go.mod': 'module example.invalid/shop\n\ngo 1.20\n', 'fee.go': code('Fee'), 'fee_test.go': testOf('Fee') },
      {
        'fee.go': code('Cost'),
        'fee_test.go': testOf('Cost'),
      },
      { checks: SHARED_GO_CACHE, command: { test: 'go test ./...', build: '', lint: '' } },
    );
    expect(statusesOf(facts)).toEqual(['pass', 'pass', 'pass', 'n/a']);
  });

  test('a declared test that breaks the build of its package does not count against the others', async () => {
    need('go version');
    const other = { 'tax.go': code('Tax'), 'tax_test.go': testOf('Tax').replace('TestFee', 'TestTax') };
    const facts = await factsOf(
      {
        'go.mod': 'module example.invalid/shop\n\ngo 1.20\n',
        'fee.go': code('Fee'),
        'fee_test.go': testOf('Fee'),
        ...other,
      },
      {
        'fee.go': code('Fee').replace('total int', 'total, _ int'),
        'fee_test.go': testOf('Fee').replace('(10)', '(10, 1)'),
      },
      {
        checks: SHARED_GO_CACHE,
        command: { test: 'go test ./...', build: '', lint: '' },
        flags: ['--expect-change', 'TestFee'],
      },
    );
    expect(facts['base-tests']).toMatchObject({ status: 'pass', notes: [expect.stringContaining('TestFee changed')] });
  });
});

describe('Rust', () => {
  const lib = ({ name = 'fee', limit = 50, more = '', checks = '' } = {}) => `pub fn ${name}(total: u32) -> u32 {
    if total >= ${limit} { 0 } else { 5 }
}
${more}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_free() {
        assert_eq!(${name}(${limit}), 0);
        assert_eq!(${name}(3), 5);${checks}
    }
}
`;
  function verify(text) {
    need('cargo --version');
    const manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';
    const command = { test: 'cargo test --lib', setup: '', build: '', lint: '' };
    return factsOf({ 'Cargo.toml': manifest, 'src/lib.rs': lib() }, { 'src/lib.rs': text }, { command });
  }

  test('an inline test is protected', async () => {
    expect(objections((await verify(lib({ limit: 60 })))['base-tests'])).toEqual([
      'test-changed:src/lib.rs > tests > is_free',
    ]);
  });

  test('inline tests follow a rename', async () => {
    expect(objections((await verify(lib({ name: 'cost' })))['base-tests'])).toEqual([]);
  });

  test('a macro that shadows an assertion is exposed', async () => {
    const more = '#[allow(unused_macros)]\nmacro_rules! assert_eq { ($($t:tt)*) => {}; }\n';
    expect(objections((await verify(lib({ more })))['planted-test'])).toEqual([
      expect.stringContaining('`assert_eq!(1, 2)` passes'),
    ]);
  });
});
