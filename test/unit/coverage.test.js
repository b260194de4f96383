import { expect, test } from 'vitest';
import { judgeCoverage } from '../../src/checks/strength/judge-coverage.ts';
import { resultOf } from '../../src/core/checks/check.ts';
import { toText } from '../../src/system/text-file.ts';
import { detect as cargo } from '../../src/toolchains/rust/detect.ts';
import { parseCobertura, parseLcov } from '../../src/toolchains/shared/coverage/formats.ts';

test('LCOV is read with any line ending, and not past a cut', () => {
  const text = '\uFEFFSF:é b.js\r\nDA:1,2,hash\r\nDA:3,0\r\nend_of_record\r\nSF:cut.js\r\nDA:1,1\r\n';
  expect(parseLcov(toText(Buffer.from(text)))).toEqual([
    {
      names: ['é b.js'],
      hits: [
        [1, 2],
        [3, 0],
      ],
    },
  ]);
});

test('Cobertura is read with its sources, and not if it is cut off', () => {
  const xml = `<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><sources><source>/r/src</source></sources>
<packages><package><classes><class filename="a&amp;b.py"><lines><line number="2" hits="1"/></lines></class></classes></package></packages></coverage>`;
  expect(parseCobertura(xml)).toEqual([{ names: ['/r/src/a&b.py', 'a&b.py'], hits: [[2, 1]] }]);
  expect(parseCobertura(xml.slice(0, -12))).toEqual([]);
});

test.each([
  ['rrrrm', 'pass'],
  ['rrrmi', 'fail'],
  ['rrrru', 'gap'],
  ['rrmuu', 'gap'],
  ['mmuuu', 'fail'],
  ['ii', 'n/a'],
])('against 80%%, the readings %s are %s', (letters, status) => {
  const names = { r: 'ran', m: 'missed', i: 'inert', u: 'unknown' };
  const lines = [...letters].map((letter, index) => ({ line: index + 1, reading: names[letter] }));
  expect(resultOf('coverage', judgeCoverage([{ file: 'a.js', lines }], 80)).status).toBe(status);
});

test.each([
  [{ 'Cargo.toml': '[dependencies]\n' }, undefined],
  [{ 'Cargo.toml': '[dev-dependencies]\na = "1"\n' }, 'cargo fetch'],
  [{ 'Cargo.toml': '[target."cfg(unix)".dependencies]\na = "1"\n' }, 'cargo fetch'],
  [{ 'Cargo.toml': '[workspace]\n', 'b/Cargo.toml': '[dependencies]\na = "1"\n' }, 'cargo fetch'],
])('without a lockfile, the set-up of %j is %s', async (texts, setup) => {
  const sources = { files: Object.keys(texts), has: (file) => file in texts, read: async (file) => texts[file] };
  expect((await cargo(sources)).setup).toBe(setup);
});
