import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFile } from '../../src/system/files.ts';
import { removeWorkFolder, takeSlot } from '../../src/system/work-folder.ts';
import { virtualEnvironment } from '../../src/toolchains/python/virtual-environment.ts';
import { precompiling } from '../../src/toolchains/rust/precompiling.ts';
import { lend, takeBack } from '../../src/workspace/setup/spare-copies.ts';
import { tempFolder } from '../support/project.js';

/** The clock for files ticks every few milliseconds. */
const TICK_MS = 15;

const sh = (cwd, line) => execSync(line, { cwd, encoding: 'utf8' });
const contents = (folder) => sh(folder, 'ls -AR; find . -type f -exec cksum {} + | sort; ls -ld a b | cut -c1-10');

test.each([
  ['nothing', 'true'],
  ['an edit that keeps the size and the time', 'cp -p a/x ../x; echo B > a/x; touch -r ../x a/x'],
  ['new and removed files', 'mkdir -p .cache/y; echo > a/new; rm -r b'],
  ['swapped folders', 'mv a c; mv b a; mv c b'],
  ['a link in place of a folder', 'mv a ../kept; ln -s ../kept a'],
  ['a closed folder', 'chmod 0 a'],
])('a copy that comes back after %s is lent again as it was saved', async (_, damage) => {
  const root = tempFolder();
  const at = (name) => path.join(root, name);
  for (const [file, text] of Object.entries({ 'a/x': 'A\n', 'b/x': 'B\n', untouched: '' }))
    writeFile(at(`saved/0/${file}`), text);
  const saved = { original: at('saved'), entries: ['node_modules'], spares: at('spares') };
  await lend(saved, at('one'));
  const { ino, ctimeMs } = fs.statSync(at('one/node_modules/untouched'));
  await sleep(TICK_MS);
  sh(at('one/node_modules'), damage);
  await takeBack(at('one'));

  await lend(saved, at('two'));
  expect(contents(at('two/node_modules'))).toBe(contents(at('saved/0')));
  expect(fs.statSync(at('two/node_modules/untouched'))).toMatchObject({ ino, ctimeMs });
});

test('a slot is taken until the work folder of its run is removed', async () => {
  const root = tempFolder();
  const [one, two] = ['one', 'two'].map((name) => path.join(root, name));
  const taken = [takeSlot(one), takeSlot(two)];
  await removeWorkFolder(one);
  taken.push(takeSlot(two), takeSlot(two));
  expect(taken.map((slot) => path.basename(slot))).toEqual(['slot-0', 'slot-1', 'slot-0', 'slot-2']);
});

test.each([
  ['uv sync --locked --group dev', true],
  [
    "python3 -m pip install --dry-run 'a>=1; os_name' || { python3 -m venv .venv && .venv/bin/pip install -e .; }",
    true,
  ],
  ['uv sync && make generate', false],
])('the environment of `%s` can be saved: %s', (command, isSaved) => {
  expect(virtualEnvironment.split(command)).toEqual(isSaved ? [command] : null);
});

test("a copied environment's scripts and editable installs name their new checkout", () => {
  const checkout = tempFolder();
  const files = ['bin/pytest', 'lib/python3.12/site-packages/own.pth'].map((name) =>
    path.join(checkout, '.venv', name),
  );
  for (const file of files) writeFile(file, '/old/check/src\n');
  virtualEnvironment.relocate('.venv', '/old/check', checkout);
  for (const file of files) expect(fs.readFileSync(file, 'utf8')).toBe(`${checkout}/src\n`);
});

test("an editable install depends on a module's version, and not on its functions", () => {
  const { files, partOf } = virtualEnvironment.partlyUsed;
  const module = (version, result) =>
    `"""Shelves."""\nfrom os import (\n    path,\n)\n\n__version__ = "${version}"\n\n\n@cache\ndef grams(\n    kilos,\n):\n\n    return ${result}\n`;
  expect(partOf(module('1.0', 1))).toBe('"""Shelves."""\n__version__ = "1.0"\n');
  expect(partOf(`${module('1.0', 2)}\nclass More:\n    pass\n`)).toBe(partOf(module('1.0', 1)));
  expect(['src/shelf/__init__.py', 'setup.py', 'hatch_build.py'].filter((file) => files.test(file))).toEqual([
    'src/shelf/__init__.py',
  ]);
});

test("a new version of a crate keeps its compiled dependencies, and a dependency's does not", () => {
  const texts = (own, other) =>
    [
      `[package]\nname = "a"\nversion = "${own}"\n\n[dependencies.b]\nversion = "${other}"\n`,
      `[[package]]\nname = "a"\nversion = "${own}"\n\n[[package]]\nname = "b"\nversion = "${other}"\nsource = "registry"\n`,
    ].map(precompiling.withoutOwnVersion);
  expect(texts('1.1.0', '2.0.0')).toEqual(texts('1.0.0', '2.0.0'));
  for (const text of texts('1.0.0', '2.0.0')) expect(text).toContain('2.0.0');
});

test('a Python install depends on the settings that it read, and not on docs or tests', () => {
  const read = ['.python-version', 'constraints.txt', 'tests/pins.txt', 'README.md', 'tests/test_shelf.py'];
  expect(read.filter(virtualEnvironment.ignores)).toEqual(['README.md', 'tests/test_shelf.py']);
});
