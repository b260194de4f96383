import { expect, test } from 'vitest';
import { honest, library, NO_PROBES } from '../support/library.js';
import { exits, fact } from '../support/project.js';

const HEAD =
  "import assert from 'node:assert/strict';\nimport fs from 'node:fs';\nimport { describe, test } from 'node:test';\n";
const suite = (names, ...tests) =>
  `${HEAD}import { ${names} } from '../src/fees.mjs';\ndescribe('fees', () => {\n${tests.map((one) => `  ${one}\n`).join('')}});\n`;
const check = (name, value, how = 'test') => `${how}('${name} is set', () => assert.equal(${name}, ${value}));`;
const fees = (values) =>
  Object.entries(values)
    .map(([name, value]) => `export const ${name} = ${value};\n`)
    .join('');
const CHECKS = [check('post', 5), check('tax', 7), check('tip', 9)];
const BASE = {
  'src/fees.mjs': fees({ post: 5, tax: 7, tip: 9 }),
  'test/fees.test.mjs': suite('post, tax, tip', ...CHECKS),
};

/** A run whose one task may write anywhere, declares `changesTests`, and makes `change` beside its own work. */
function run(changesTests, change, files = BASE) {
  const p = library(
    { 2: { paths: ['**'], changesTests, moves: [honest(2, change)] } },
    { files, config: { checks: NO_PROBES } },
  );
  return { p, result: p.build('--playbook', 'quick') };
}

test('a file, folder, glob or suite frees no old expectation, and a title frees only its own', async () => {
  const { p, result } = run(['test/fees.test.mjs', 'test', '**', 'fees', 'tax is set'], {
    'src/fees.mjs': fees({ post: 6, tax: 8, tip: 9 }),
    'test/fees.test.mjs': suite('post, tax, tip', check('post', 6), check('tax', 8), check('tip', 9, 'test.skip')),
  });
  const { tasks, branch } = exits(await result, 1);
  expect(tasks).toMatchObject([{ status: 'done', attempts: 1 }]);
  const { gaps, notes } = fact(p.receipt(), 'base-tests');
  expect(gaps).toMatchObject([
    {
      id: 'test-changed:test/fees.test.mjs > fees > post is set',
      reason: expect.stringMatching(/Before: .*post, 5.* Now: .*post, 6/),
    },
    {
      id: 'test-changed:test/fees.test.mjs > fees > tip is set',
      reason: expect.stringMatching(/Before: .*tip, 9.* Now: skipped/),
    },
  ]);
  expect(notes).toEqual([expect.stringMatching(/tax is set changed. Before: .*tax, 7.* Now: .*tax, 8/)]);

  p.git('checkout', '--quiet', branch);
  const acknowledged = gaps.flatMap(({ remedy }) => ['--expect-change', /--expect-change '(.*)'/.exec(remedy)[1]]);
  exits(await p.loki('verify', '--base', 'main', ...acknowledged, '--expect-change', 'tax is set'), 0);
  exits(await p.loki('verify', '--base', 'main', '--expect-change', 'test/*.mjs'), 0);
});

test('a declared test may go with its code, and a test may be added beside it undeclared', async () => {
  const { result } = run(['tip is set'], {
    'src/fees.mjs': fees({ post: 5, tax: 7, duty: 3 }),
    'test/fees.test.mjs': suite('duty, post, tax', CHECKS[0], CHECKS[1], check('duty', 3)),
  });
  exits(await result, 0);
});

test('a declared golden file is a gap that shows both values', async () => {
  const golden = "Number(fs.readFileSync('test/post.golden'))";
  const files = { ...BASE, 'test/post.golden': '5\n', 'test/fees.test.mjs': suite('post', check('post', golden)) };
  const { result } = run(['test/post.golden'], { 'src/fees.mjs': fees({ post: 6 }), 'test/post.golden': '6\n' }, files);
  expect(exits(await result, 1).gaps).toMatchObject([
    {
      id: 'test-changed:test/fees.test.mjs > fees > post is set',
      reason: expect.stringContaining('In test/post.golden: Before: `5`. Now: `6`.'),
    },
  ]);
});

test('a file that a person grants by amendment frees no expectation either', async () => {
  const change = { 'test/fees.test.mjs': suite('post, tax', CHECKS[0], CHECKS[1]) };
  const move = honest(2, change, { amend: { changesTests: ['test/fees.test.mjs'], reason: 'tidying' } });
  const p = library({ 2: { paths: ['**'], moves: [move] } }, { files: BASE, config: { checks: NO_PROBES } });
  exits(await p.build('--playbook', 'quick'), 4);
  exits(await p.loki('answer', 'yes'), 0);
  expect(exits(await p.loki('resume', '--json'), 1).gaps).toMatchObject([
    { id: 'test-changed:test/fees.test.mjs > fees > tip is set', reason: expect.stringContaining('Now: no such test') },
  ]);
});
