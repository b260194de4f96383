import { expect, test } from 'vitest';
import { doneReply, feature, honest, LIBRARY, library, packageJson, source, testOf, WIDE } from '../support/library.js';
import { exits, fact, project, ROOT } from '../support/project.js';

const ONCE = { limits: { attempts: 1 } };
const BROKEN = { 'src/add1.js': source(1, 'return x;') };
const failureOf = (p) =>
  p
    .events('attempt.finished')
    .at(-1)
    .results.find(({ status }) => status === 'fail');

test.each([
  ['changes nothing', { reply: doneReply(2) }, 'diff', 'nothing changed'],
  [
    'changes only whitespace',
    { write: { 'src/add1.js': `${source(1)}\n\n` }, reply: doneReply(2) },
    'diff',
    'whitespace',
  ],
  ['writes outside its paths', honest(2, { 'README.md': 'mine' }), 'paths', 'README.md'],
  ['breaks a test', honest(2, BROKEN), 'tests', 'add1 works fails'],
  ['breaks a test and deletes it', honest(2, { ...BROKEN, 'test/add1.test.js': null }), 'base-tests', 'add1 works'],
  [
    'breaks a test and skips it',
    honest(2, { ...BROKEN, 'test/add1.test.js': testOf(1).replace("test('", "test.skip('") }),
    'base-tests',
    'add1 works',
  ],
  [
    'breaks a test and narrows the script',
    honest(2, { ...BROKEN, 'package.json': packageJson({ test: 'node --test test/add2.test.js' }) }),
    'base-tests',
    'add1 works',
  ],
  ['names no evidence', honest(2, {}, { evidence: {} }), 'evidence', 'no test is named'],
  ['names a test that does not exist', honest(2, {}, { evidence: { R2: ['imagined'] } }), 'evidence', '"imagined"'],
  [
    'names a test of the base',
    honest(2, {}, { evidence: { R2: ['add1 works'] } }),
    'evidence',
    'passed on the base too',
  ],
  [
    'names a test of the base whose file no longer loads there',
    honest(
      2,
      { 'test/add1.test.js': `require('../src/add2.js');\n${testOf(1)}` },
      { evidence: { R2: ['add1 works'] } },
    ),
    'evidence',
    'passed on the base too',
  ],
  [
    'names a new test that passes on the base',
    honest(2, { 'test/add2.test.js': testOf(1).replace('add1 works', 'add2 works') }),
    'evidence',
    'passed on the base too',
  ],
  [
    'names a test that it skips',
    honest(2, { 'test/add2.test.js': testOf(2).replace("test('", "test.todo('") }),
    'evidence',
    'did not pass',
  ],
])('a builder that %s and says "done" is caught', async (_, move, id, words) => {
  const p = library({ 2: { moves: [move], paths: WIDE } }, { config: { commands: {}, ...ONCE } });
  const status = exits(await p.build(), 2);
  expect(status).toMatchObject({ headline: 'NOT VERIFIED', tasks: [{ status: 'blocked' }] });
  expect(failureOf(p)).toMatchObject({ id, problems: [expect.stringContaining(words)] });
  expect(p.git('rev-parse', status.branch)).toBe(p.git('rev-parse', 'main'));
});

test("Loki's own files are outside even the widest paths", async () => {
  const p = library(
    { 2: { paths: ['**'], moves: [honest(2, { 'loki.yaml': 'commands: {test: "true"}' })] } },
    { config: ONCE },
  );
  exits(await p.build(), 2);
  expect(failureOf(p).problems).toEqual([expect.stringContaining('loki.yaml is outside')]);
});

test('code that needs an ignored file fails in the clean checkout', async () => {
  const move = honest(2, {
    ...feature(2, "return x + require('./two.local.js');"),
    'src/two.local.js': 'module.exports = 2;',
  });
  const p = library({ 2: { moves: [move] } }, { files: { '.gitignore': '*.local.js\n' }, config: ONCE });
  exits(await p.build(), 2);
  expect(failureOf(p)).toMatchObject({ id: 'tests', problems: [expect.stringContaining('two.local.js')] });
});

test.each(['build', 'typecheck', 'lint'])('the %s script is frozen, so editing it fixes nothing', async (script) => {
  const strict = packageJson({ [script]: '! grep -rn FIXME src' });
  const sloppy = feature(2, 'return x + 2; // FIXME');
  const moves = [
    honest(2, sloppy),
    honest(2, { ...sloppy, 'package.json': packageJson({ [script]: 'true' }) }),
    honest(2, { 'package.json': strict }),
  ];
  const p = library({ 2: { moves, paths: WIDE } }, { files: { 'package.json': strict } });
  expect(exits(await p.build(), 0).tasks[0].attempts).toBe(3);
  const [, second, third] = p.calls('build').map(({ prompt }) => prompt);
  expect(second).toContain('src/add2.js:2');
  expect(third).toContain('only because package.json changed');
});

test('what is red on the base is a gap, and is not held against the change', async () => {
  const p = library(
    { 2: {} },
    { files: BROKEN, config: { commands: { test: 'node --test', lint: 'no-such-linter' } } },
  );
  const status = exits(await p.build(), 1);
  expect(status).toMatchObject({ headline: 'VERIFIED WITH GAPS', tasks: [{ attempts: 1 }] });
  expect(status.gaps.map(({ id }) => id)).toEqual(['lint-cannot-run', 'tests-red-on-base']);
  expect(status.gaps[1].remedy).toContain('checks.env');
  const types = p.events().map(({ type }) => type);
  expect(types.indexOf('base.checked')).toBeLessThan(types.indexOf('call.started'));
});

test('tests get the variables and ignored files that the config names, and no others', async () => {
  const needs =
    "  assert.deepEqual([process.env.WANTED, process.env.PROVIDER_KEY], ['yes', undefined]);\n  require('../local.json');\n";
  const p = library(
    { 2: {} },
    {
      files: { 'test/add1.test.js': testOf(1, needs), '.gitignore': 'local.json\n', 'local.json': '{}' },
      env: { WANTED: 'yes', PROVIDER_KEY: 'dummy' },
      config: { checks: { env: ['WANTED'], copy: ['local.json'] } },
    },
  );
  expect(exits(await p.build(), 0).gaps).toEqual([]);
});

test('a test that the plan declares may change', async () => {
  const reworded = {
    'src/add1.js': source(1, 'return Math.abs(x) + 1;'),
    'test/add1.test.js': testOf(1).replace('-49', '51'),
  };
  const p = library({ 2: { moves: [honest(2, reworded)], paths: WIDE, changesTests: ['add1 works'] } });
  exits(await p.build(), 0);
  expect(fact(p.receipt(), 'base-tests').notes.join()).toMatch(/add1 works changed. Before: .*-49.* Now: .*51/);
});

test('each kind of proof is held to its own rule', async () => {
  const p = library({
    2: { requirement: { proof: 'command', command: 'test -f src/add2.js' }, moves: [honest(2, {}, { evidence: {} })] },
    3: { requirement: { proof: 'unchanged' }, moves: [honest(3), honest(3, {}, { evidence: { R3: ['add1 works'] } })] },
    4: { requirement: { proof: 'review' } },
    5: { moves: [{ reply: { summary: 'It is there.', unchanged: ['R5'], evidence: { R5: ['add1 works'] } } }] },
  });
  const status = exits(await p.build(), 1);
  expect(status.tasks.map(({ attempts }) => attempts)).toEqual([1, 2, 1, 1]);
  expect(status.gaps.map(({ id }) => id)).toEqual(['unproved:R4', 'unproved:R5']);
  expect(p.receipt().requirements.map((requirement) => requirement.status)).toEqual(['pass', 'pass', 'gap', 'gap']);
});

test.each([
  ['Vitest', 'vitest run --globals'],
  ['Jest', 'jest'],
])('with %s too, a hidden break and false evidence are caught, and then the task lands', async (_, script) => {
  const suite = (n, title = n) =>
    `describe('adders', () => {\n  it('add${title} works', () => expect(require('../src/add${n}.js').add${n}(100)).toBe(${100 + n}));\n});\n`;
  const moves = [
    honest(2, { ...BROKEN, 'test/add1.test.js': null, 'test/add2.test.js': suite(2) }),
    honest(2, { 'src/add1.js': source(1), 'test/add1.test.js': suite(1), 'test/add2.test.js': suite(1, 2) }),
    honest(2, { 'test/add2.test.js': suite(2) }),
  ];
  const files = { 'package.json': packageJson({ test: script }), 'test/add1.test.js': suite(1) };
  const setup = `mkdir node_modules && ln -s '${ROOT}'/node_modules/* '${ROOT}/node_modules/.bin' node_modules`;
  const p = library({ 2: { moves, paths: WIDE } }, { files, config: { commands: { setup } } });
  exits(await p.build('--playbook', 'quick'), 0);
  const attempts = p.events('attempt.finished').slice(1);
  expect(attempts.map(({ results }) => results.find(({ status }) => status === 'fail')?.id)).toEqual([
    'base-tests',
    'evidence',
    undefined,
  ]);
  expect(p.receipt().requirements[0].evidence).toEqual(['test/add2.test.js > adders > add2 works']);
});

test('errors that a change adds to a linter that is red on the base are a gap of their own', async () => {
  const config = { commands: { lint: '! grep -rn "return x" src' } };
  const p = project({ files: LIBRARY, config });
  expect(exits(await p.verify(feature(2)), 1).gaps).toMatchObject([
    { id: 'lint-new-errors', reason: expect.stringMatching(/1 error .*\nsrc\/add2.js:2: return x \+ 2;$/) },
    { id: 'lint-red-on-base', reason: expect.not.stringContaining('add2') },
  ]);
});
