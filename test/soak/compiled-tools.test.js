import { expect, test } from 'vitest';
import { fact } from '../support/project.js';
import { expectVerified, problemsOf, unconfigured } from '../support/real-tools.js';

const rustTest = (name, x) => `#[test]\nfn ${name}() {\n    assert_eq!(shelf::grams(${x}), ${x * 1000});\n}\n`;

test('cargo-nextest gives a result for each test, and Clippy judges the change', async () => {
  const files = {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml':
      '[package]\nname = "shelf"\nversion = "1.0.0"\nedition = "2021"\n[lints.clippy]\nneedless_return = "deny"\n',
    Makefile: 'test:\n\tcargo nextest run\n',
    'src/lib.rs': 'pub fn grams(kilos: u32) -> u32 {\n    kilos * 1000\n}\n',
    'tests/it.rs': rustTest('two', 2),
  };
  const p = unconfigured(files, ['cargo-nextest']);
  const receipt = await expectVerified(p, { 'tests/it.rs': rustTest('two', 2) + rustTest('zero', 0) }, 2);
  expect(fact(receipt, 'planted-test').status).toBe('pass');
  expect(
    await problemsOf(p, { 'src/lib.rs': 'pub fn grams(kilos: u32) -> u32 {\n    return kilos;\n}\n' }),
  ).toMatchObject({
    lint: expect.stringContaining('unneeded `return`'),
    tests: expect.stringContaining('tests/it.rs > two'),
  });
});

test('golangci-lint judges the change', async () => {
  const files = {
    'go.mod': 'module shelf.invalid/shelf\n\ngo 1.19\n',
    '.golangci.yml': 'version: "2"\nlinters:\n  default: none\n  enable: [ineffassign]\n',
    'shelf.go': 'package shelf\n\nfunc Grams(kilos int) int { return kilos * 1000 }\n',
  };
  const p = unconfigured(files, ['golangci-lint']);
  const change = {
    'shelf.go': 'package shelf\n\nfunc Grams(kilos int) int {\n\tn := 1\n\tn = 1000\n\treturn kilos * n\n}\n',
  };
  expect((await problemsOf(p, change)).lint).toContain('ineffectual assignment');
});
