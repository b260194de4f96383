// The tester, on a library. journeys.test.js has it on a running product.
import { expect, test } from 'vitest';
import { honest, planFor, source, unprobedLibrary } from '../support/library.js';
import { exits, fact } from '../support/project.js';

const HEADER =
  "const test = require('node:test');\nconst assert = require('node:assert/strict');\nconst { add2 } = require('../src/add2.js');\n";
const check = (title, x, sum) => `\ntest('${title}', () => {\n  assert.equal(add2(${x}), ${sum});\n});\n`;
const GOOD = check('adds two to a half', 0.5, 2.5);
const WRONG = check('joins text', "'1'", 3);
const FILE = 'test/tried.test.js';
const tries = (text, more) => ({
  write: { [FILE]: HEADER + text, ...more },
  reply: { summary: 'Tried.', evidence: { R2: ['adds two to a half'] } },
});
const ROUNDS = source(2, 'return Math.round(x) + 2;');
const fixes = (write, reply) => ({ write, reply: { summary: 'Fixed.', ...reply } });

const tested = (
  testMoves,
  { first = honest(2, {}, { summary: 'MY STORY' }), fix = [fixes({})], script, ...rest } = {},
) => unprobedLibrary({ 2: {} }, { script: { test: testMoves, build: { T2: [first], '*': fix }, ...script }, ...rest });

test("a tester's failing test goes to a builder, who cannot edit it, and then counts as evidence", async () => {
  const p = tested([tries(GOOD, { 'src/add2.js': source(2), 'package.json': '{}' })], {
    first: honest(2, { 'src/add2.js': ROUNDS }, { summary: 'MY STORY' }),
    fix: [
      fixes({ [FILE]: HEADER + check('adds two to a half', 0.5, 3) }),
      fixes({ [FILE]: HEADER + GOOD, 'src/add2.js': `${ROUNDS}// Looked at.\n` }),
      fixes({ 'src/add2.js': source(2, 'return 2 + x;') }),
    ],
    script: { plan: [{ reply: planFor({ 2: { paths: ['src/**', 'test/**'] } }) }] },
  });
  const { branch, tasks } = exits(await p.build(), 0);
  expect(tasks.map(({ id, attempts }) => [id, attempts])).toEqual([
    ['T2', 1],
    ['fix-F1', 3],
  ]);
  expect(p.calls('test')[0].prompt).not.toContain('MY STORY');
  const prompts = p.calls('build', 'fix-F1').map(({ prompt }) => prompt);
  expect(prompts[0]).toMatch(/adds two to a half.*3 !== 2\.5/s);
  expect(prompts[1]).toContain("holds the tester's tests");
  expect(prompts[2]).toContain('The check "tester-tests" failed');
  expect(p.git('show', `${branch}:src/add2.js`)).toContain('2 + x');
  expect(p.git('diff', '--name-only', 'main', branch)).not.toContain('package.json');
  expect(p.receipt().requirements[0].evidence).toEqual([
    'test/add2.test.js > add2 works',
    `${FILE} > adds two to a half`,
  ]);
  expect(fact(p.receipt(), 'tester')).toMatchObject({ status: 'pass', summary: `added 1 test in ${FILE}` });
  exits(await p.loki('receipt', 'verify', p.runFolder(), '--rerun', '--json'), 0);
});

test('an upheld dispute removes the wrong test and keeps the others', async () => {
  const dispute = fixes(
    { 'why.md': 'The spec speaks of numbers.' },
    { dispute: { evidence: 'why.md', reason: 'Text is no number.' } },
  );
  const p = tested([tries(WRONG + GOOD)], {
    fix: [dispute],
    script: { vote: [{ reply: { vote: 'overturn', reason: 'Not asked for.' } }] },
  });
  const { branch } = exits(await p.build(), 0);
  expect(p.git('show', `${branch}:${FILE}`)).toBe((HEADER + GOOD).trim());
  expect(fact(p.receipt(), 'tester').notes).toEqual([
    expect.stringMatching(/^Removed, as F1 was overturned \(3 of 3.*: test\/tried.test.js > joins text\.$/),
  ]);
});

test('a test that still fails makes the run NOT VERIFIED, until a person waives it', async () => {
  const p = tested([tries(WRONG)], { config: { limits: { attempts: 1 } } });
  const blocked = exits(await p.build(), 2);
  expect(blocked).toMatchObject({
    headline: 'NOT VERIFIED',
    waiting: [{ kind: 'finding', text: expect.stringContaining('joins text') }],
  });
  expect(p.calls('review')).toEqual([]);
  exits(await p.loki('answer', 'waive Text is out of scope', '--json'), 0);
  const { branch } = exits(await p.loki('resume', '--json'), 0);
  expect(p.git('ls-tree', '--name-only', branch, FILE)).toBe('');
  expect(fact(p.receipt(), 'tester')).toMatchObject({
    summary: 'all of its tests were removed',
    notes: [expect.stringContaining('waived by a person (Text is out of scope)')],
  });
  expect(p.calls('test')).toHaveLength(1);
});

test("tests that fail the project's lint, or do not load, go back to the tester, and are a gap in the end", async () => {
  const p = tested(
    [
      tries(`${GOOD}// shouting!!\n`),
      tries(`require('no-such-package');\n${GOOD}`),
      tries(GOOD.replace('test(', 'test.skip(')),
    ],
    {
      config: { commands: { lint: "! grep -r '!!' test", test: 'node --test' } },
    },
  );
  const { gaps, branch } = exits(await p.build(), 1);
  const prompts = p.calls('test').map(({ prompt }) => prompt);
  expect(prompts[1]).toContain('The check "lint" failed');
  expect(prompts[2]).toContain('no-such-package');
  expect(gaps).toMatchObject([{ id: 'tester-not-run' }]);
  expect(p.git('ls-tree', '--name-only', branch, FILE)).toBe('');
});

test.each([
  ['fails', { exit: 1 }],
  ['builds again', fixes({ 'src/add2.js': ROUNDS })],
])('a `command` agent that %s at the new step goes on working', async (_, move) => {
  const p = tested([move]);
  const { branch } = exits(await p.build(), 0);
  expect(p.calls('test')).toHaveLength(1);
  expect(fact(p.receipt(), 'tester')).toMatchObject({
    status: 'n/a',
    summary: 'wrote no test, so the agent may not know the step `test`',
  });
  expect(p.git('show', `${branch}:src/add2.js`)).toBe(source(2).trim());
});

test('a `command` tester that crashes after it has begun gets another attempt, and its error is named', async () => {
  const crash = `node -e "console.error('at start\\n'.repeat(3) + 'TypeError: no socket\\n' + '    at later\\n'.repeat(60))"`;
  const p = tested([{ ...tries(GOOD), shell: crash, exit: 1 }, tries(GOOD)]);
  const result = await p.build();
  expect(p.git('show', `${exits(result, 0).branch}:${FILE}`)).toContain('adds two to a half');
  expect(result.stderr).toContain('node exited with 1. TypeError: no socket');
});

test('a `command` tester that runs out of time before it writes gets another attempt', async () => {
  const p = tested([{ waitFor: 'never' }, tries(GOOD)], { config: { limits: { callMinutes: 0.1 } } });
  const { branch } = exits(await p.build(), 0);
  expect(p.git('show', `${branch}:${FILE}`)).toContain('adds two to a half');
});

test('a run that is killed during the test step pays for the tester only once more', async () => {
  const p = tested([{ ...tries(GOOD), touch: 'testing', waitFor: 'go' }]);
  const first = p.loki('start', 'spec.md', '--yes', '--json');
  await p.reached('testing');
  first.child.kill('SIGKILL');
  await first;
  p.release('go');
  const { branch } = exits(await p.loki('resume', '--json'), 0);
  expect([p.calls('build').length, p.calls('test').length]).toEqual([1, 2]);
  expect(p.git('show', `${branch}:${FILE}`)).toContain('adds two to a half');
});

test('a lasting proof guards later changes, is told to later planners, and can be retired', async () => {
  const requirement = {
    proof: 'command',
    command: 'grep -q "x + 2" src/add2.js',
    lasting: true,
    text: 'add2 is written plainly',
  };
  const p = unprobedLibrary({ 2: { requirement } });
  exits(await p.build('--playbook', 'quick'), 0);
  exits(await p.loki('apply', '--json'), 0);
  expect(p.read('loki/promises.yaml')).toContain('add2 is written plainly');

  const reworded = { 'src/add2.js': source(2, 'return 2 + x;') };
  expect(fact(exits(await p.verify(reworded), 2), 'promises').problems[0]).toContain(
    "--expect-change 'add2 is written plainly'",
  );
  exits(await p.verify({}, '--expect-change', 'loki/promises.yaml'), 2);
  expect(exits(await p.verify({ 'loki/promises.yaml': null }), 1).gaps).toMatchObject([
    { id: 'test-lost:add2 is written plainly' },
  ]);
  exits(await p.verify({}, '--expect-change', 'add2 is written plainly'), 0);

  p.git('checkout', '--quiet', 'main');
  p.commit({ 'spec.md': '# Adders\n\n- add3(x) adds 3 to x.\n' });
  const task = { changesTests: ['add2 is written plainly'], paths: ['src/**', 'test/add3.test.js'] };
  p.setScript({ plan: [{ reply: planFor({ 3: task }) }], build: [honest(3, reworded)] });
  const { branch } = exits(await p.build('--playbook', 'quick'), 0);
  expect(p.calls('plan').at(-1).prompt).toMatch(/already promises.*add2 is written plainly/s);
  expect(p.git('show', `${branch}:loki/promises.yaml`)).not.toContain('plainly');
});
