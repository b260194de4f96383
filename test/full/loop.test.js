import { expect, test } from 'vitest';
import { LIBRARY, packageJson, source } from '../support/library.js';
import { githubToken } from '../support/made-up-secrets.js';
import { exits, project } from '../support/project.js';

const B = 'BLOCKER: broken\n';
const W = 'WARNING: untidy\n';
const TOKEN = githubToken('loop');
const reports = (text, more) => ({ write: { 'report.txt': text }, reply: { summary: 'Better now.' }, ...more });

/** The checker prints report.txt, which each move rewrites. */
const looping = (entry, moves, script) =>
  project({ files: { 'report.txt': entry, 'check.sh': 'cat report.txt\n' }, script: { build: moves, ...script } });
const loop = (p, ...flags) => p.loki('loop', 'Fix it', '--check', 'sh check.sh', ...flags);

test('it goes on while the count falls, ends well on INFO alone, and prints its table', async () => {
  const p = looping(B + B, [reports(B + W + W), reports(B + W), reports(W), reports('INFO: fine\n')]);
  const result = await loop(p, '--max', '4');
  exits(result, 0);
  expect(result.stdout).toMatch(/Entry and exit check: sh check.sh. At most 4 iterations. Locked: .*check.sh/);
  expect(result.stdout).toMatch(/entry .*2 BLOCKER.*\n.*1 .*2 WARNING, 1 BLOCKER.*\n.*\n.*\n +✓ 4 .*1 INFO.*kept/);
  expect(p.calls('build')[0].prompt).toContain('BLOCKER: broken');
  exits(await p.loki('receipt', 'verify', '--rerun'), 0);
  exits(await p.loki('apply'), 0);
  expect(p.read('report.txt')).toBe('INFO: fine\n');
});

test.each([
  ['a regression', [reports(B), reports(B + B), reports('PASSED')], 'got worse', B],
  ['a stall', [reports(B), reports('BLOCKER: another\n'), reports('PASSED')], 'stalled', B],
  ['being worse than at entry', [reports(B.repeat(4)), reports(B.repeat(5))], 'got worse', B.repeat(3)],
])('it stops on %s and keeps the best commit', async (_, moves, why, kept) => {
  const p = looping(B.repeat(3), moves);
  const status = exits(await loop(p, '--max', '9', '--json'), 2);
  expect(status).toMatchObject({
    headline: 'NOT VERIFIED',
    why: [expect.stringContaining(why)],
    tasks: [{ attempts: 2 }],
  });
  expect(p.git('show', `${status.branch}:report.txt`)).toBe(kept.trim());
});

test('at its maximum it stops, and a person can grant more', async () => {
  const p = looping(B.repeat(3), [reports(B + B), reports(B), reports('PASSED')]);
  expect(exits(await loop(p, '--max', '2', '--json'), 2).iterations.map(({ kept }) => kept)).toEqual([
    false,
    false,
    true,
  ]);
  exits(await p.loki('answer', 'retry'), 0);
  expect(exits(await p.loki('resume', '--json'), 0).headline).toBe('VERIFIED');
});

test.each([
  ['test -f done', 0],
  ['test -f done && echo "BLOCKER: 0" && echo "INFO: ok" || echo "BLOCKER: not yet"; exit 1', 0],
  ['test -f done && echo "INFO: from the new code"; exit 1', 2],
  ['echo "[INFO] config loaded"; echo "not ok 1 - adds"; exit 1', 2],
  ['echo "INFO:root:loaded"; exit 1', 2],
  ['echo PASSED; exit 2', 2],
  ['echo "WARNING: untidy"', 2],
  ['echo "PASSED a"; echo "FAILED b"; exit 1', 2],
  ['echo "no BLOCKER here"; test -f done', 0],
  ['echo "BLOCKER: early" >&2; yes "INFO: filler" | head -40000', 2],
  ['echo "INFO: start"; node -e "null.x"', 2],
  ['node never-committed.js', 3],
  ['no-such-checker', 3],
])('with the checker `%s` it exits %i', async (check, code) => {
  const p = looping('', [{ write: { done: 'x' }, reply: { summary: 'Done.' } }]);
  exits(await p.loki('loop', 'Fix it', '--check', check, '--max', '1'), code);
  expect(p.calls()).toHaveLength(code === 3 ? 0 : 1);
});

test('a checker that passes at entry costs nothing and verifies nothing', async () => {
  const p = looping('PASSED\n', []);
  const why = (words) => [expect.stringMatching(new RegExp(`already passes on your last commit.*${words}`))];
  const status = exits(await loop(p, '--json'), 2);
  expect(status).toMatchObject({ headline: 'NOT VERIFIED', tasks: [], next: null, why: why('a command that fails') });
  exits(await p.loki('receipt', 'verify', p.runFolder(), '--rerun'), 0);
  p.write({ 'new.test.js': 'Not committed.' });
  expect(exits(await loop(p, '--json'), 2).why).toEqual(why('uncommitted changes to new.test.js'));
  expect(p.calls()).toEqual([]);
});

test('a change of whitespace alone is not verified, though the checker passes', async () => {
  const p = looping('one  two\n', [reports('one two\n')]);
  const { iterations } = exits(
    await p.loki('loop', 'Fix it', '--check', 'grep -q "e t" report.txt', '--max', '1', '--json'),
    2,
  );
  expect(iterations[1]).toMatchObject({ result: 'only whitespace changed', kept: false });
  exits(await p.loki('receipt', 'verify', p.runFolder(), '--rerun'), 0);
});

const leaks = (text) => reports(text, { write: { 'report.txt': text, 'key.js': `exports.key = '${TOKEN}';\n` } });

test('an iteration that holds a secret is never kept, however well it does', async () => {
  const p = looping(B.repeat(3), [reports(B + B), leaks(B), leaks('PASSED')]);
  const { iterations, branch } = exits(await loop(p, '--json'), 2);
  expect(iterations.map(({ kept }) => kept)).toEqual([false, true, false, false]);
  expect(iterations[3].result).toBe('1 secret added');
  expect(p.calls('build')[2].prompt).toMatch(/"secrets" failed.*key.js:1 holds/s);
  expect(p.git('log', '--patch', branch)).not.toContain(TOKEN);
});

test("a secret that a later iteration removes is not in the branch's history", async () => {
  const p = looping(B, [leaks('PASSED'), reports('PASSED', { write: { 'key.js': null } })]);
  const { branch } = exits(await loop(p, '--json'), 0);
  expect(p.git('log', '--format=', '--name-only', `main..${branch}`)).toBe('report.txt');
});

test.each([
  ['its own script', { 'check.sh': 'echo PASSED' }, ['--check', 'timeout 60 sh -eu ./check.sh']],
  ['a path given with --lock', { 'report.txt': 'PASSED' }, ['--check', 'sh check.sh', '--lock', '*.txt']],
  ['a test', { 'test/add1.test.js': null }, ['--check', 'npm test']],
  ['the test script', { 'package.json': packageJson({ test: 'true' }) }, ['--check', 'npm test']],
])('the checker cannot be satisfied by changing %s', async (_, write, flags) => {
  const files = { ...LIBRARY, 'src/add1.js': source(1, 'return 0;'), 'report.txt': B, 'check.sh': 'cat report.txt\n' };
  const p = project({ files, script: { build: [{ write, reply: { summary: 'It passes.' } }] } });
  const { iterations, branch } = exits(await p.loki('loop', 'Fix it', ...flags, '--max', '1', '--json'), 2);
  expect(iterations[1].result).toBe('1 locked file changed');
  expect(p.git('rev-parse', branch)).toBe(p.git('rev-parse', 'main'));
});

test('an interrupted iteration is redone from its start, and checked', async () => {
  const half = { write: { 'report.txt': 'PASSED', 'half.txt': 'half' }, touch: 'midway', waitFor: 'never' };
  const p = looping(B, [half, reports('PASSED')], { byCall: true });
  const running = loop(p);
  await p.reached('midway');
  running.child.kill('SIGKILL');
  await running;
  const { tasks, branch } = exits(await p.loki('resume', '--json'), 0);
  expect(tasks[0].attempts).toBe(1);
  expect(p.git('diff', '--name-only', 'main', branch)).toBe('report.txt');
});
