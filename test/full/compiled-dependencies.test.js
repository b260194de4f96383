import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fact, project, tempFolder } from '../support/project.js';
import { need } from '../support/site.js';

const manifest = (name, rest = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;

test('Cargo compiles a dependency once, and a test that spoils it harms no later commit', async () => {
  need('cargo --version');
  const log = path.join(tempFolder(), 'builds');
  const dependency = project({
    config: null,
    files: {
      'Cargo.toml': manifest('dep'),
      'src/lib.rs': 'pub const ONE: u8 = 1;\n',
      'build.rs': `use std::io::Write;
fn main() { write!(std::fs::File::options().create(true).append(true).open("${log}").unwrap(), "x").unwrap() }\n`,
    },
  });
  const spoil =
    'std::process::Command::new("sh").args(["-c", "for f in target/debug/deps/libdep*; do echo > $f; done"]).status().unwrap();';
  const p = project({
    config: { sandbox: 'required', checks: { writable: [path.dirname(log)], readable: [dependency.repo] } },
    files: {
      'Cargo.toml': manifest(
        'own',
        `[lib]\ndoctest = false\n[dependencies]\ndep = { git = "file://${dependency.repo}" }\n`,
      ),
      'src/lib.rs': `#[test]\nfn spoils() { assert_eq!(dep::ONE, 1); ${spoil} }\n`,
    },
  });
  for (const text of ['One.', 'Two.']) {
    await p.verify({ 'README.md': text });
    expect(fact(p.receipt(), 'tests').summary).toBe('1 passed, 0 failed, 0 skipped');
  }
  expect(fs.readFileSync(log, 'utf8')).toBe('x');
});
