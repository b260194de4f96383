import { expect, test } from 'vitest';
import { NO_PROBES } from '../support/library.js';
import { need } from '../support/site.js';
import { factsOf, objections } from '../support/verdict.js';

const FENCE = '```';
const example = (code, flags = '') => `/// ${FENCE}${flags}\n/// ${code}\n/// ${FENCE}\n`;
const CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';

const baseTestsOf = async (base, change, test) =>
  (await factsOf(base, change, { command: { setup: '', build: '', lint: '', test }, checks: NO_PROBES }))['base-tests'];

test("Rust's doc tests are protected, and tests may follow a rename or lose their feature flag", async () => {
  need('cargo --version && cc --version');
  const version = ({ fee, name, flags, gate }) => ({
    'Cargo.toml':
      CARGO +
      (gate
        ? '[features]\ndefault = ["std"]\nstd = ["alloc"]\nalloc = []\n[[test]]\nname = "whole"\nrequired-features = ["alloc"]\n'
        : ''),
    'README.md': `${FENCE}\nassert_eq!(shop::fee() * 2, ${fee * 2});\n${FENCE}\n`,
    'tests/whole.rs': '#[test] fn pays() { assert!(shop::fee() > 0); }\n',
    'src/lib.rs': `#![doc = include_str!("../README.md")]
${example(`assert_eq!(shop::fee(), ${fee});`)}pub fn fee() -> u32 { ${fee} }
${example(`assert_eq!(shop::${name}(2), 4${gate ? '' : ', "doubled"'});`)}pub fn ${name}(n: u32) -> u32 { n * 2 }
${example('assert_eq!(shop::tax(), 19);', flags)}pub fn tax() -> u32 { 19 }
#[cfg(all(test${gate ? ', feature = "alloc"' : ''}))]
mod tests { #[test] fn taxes() { assert_eq!(super::tax(), 19); } }
`,
  });
  const base = version({ fee: 4, name: 'double', flags: '', gate: true });
  const change = version({ fee: 5, name: 'twice', flags: 'no_run', gate: false });
  const found = await baseTestsOf({ ...base, '.gitignore': 'target\nCargo.lock\n' }, change, 'cargo test');
  expect(objections(found).sort()).toEqual([
    'test-changed:src/lib.rs > crate > doc test',
    'test-changed:src/lib.rs > fee > doc test',
    'test-weakened:src/lib.rs > tax > doc test',
  ]);
  expect(found.gaps.find(({ id }) => id.includes('fee')).reason).toMatch(/Before: .*fee\(\), 4.*Now: .*fee\(\), 5/);
});

test("Python's doctests are protected, and may grow", async () => {
  need('python3 -m pytest --version');
  const version = (fee, more) => ({
    'shop.py': `def fee():\n    """\n    >>> fee()\n    ${fee}\n    """\n    return ${fee}\n
def double(n):\n    """\n    >>> double(2)${more}\n    4\n    """\n    return n * 2\n`,
  });
  const command = 'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest --doctest-modules';
  const found = await baseTestsOf(version(4, ''), version(5, ' + double(0)'), command);
  expect(objections(found)).toEqual(['test-changed:shop.py > shop.fee']);
});
