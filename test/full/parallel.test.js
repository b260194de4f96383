import { expect, test } from 'vitest';
import { doneReply, feature, honest, source, testOf, unprobedLibrary, wrong } from '../support/library.js';
import { exits, until } from '../support/project.js';

const QUICK = ['--playbook', 'quick'];
const range = (from, count) => Array.from({ length: count }, (_, index) => from + index);
const tasksOf = (numbers, task) => Object.fromEntries(numbers.map((n) => [n, task(n)]));
const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ id, status }) => [id, status]));

function mostAtOnce(p) {
  let [now, most] = [0, 0];
  for (const { event } of p.agentLog().filter(({ step }) => step === 'build')) {
    now += event === 'start' ? 1 : -1;
    most = Math.max(most, now);
  }
  return most;
}

/** Every commit that the branch has held passes the tests. */
function expectAlwaysGreen(p) {
  for (const { tasks } of p.events('tasks.landed')) {
    p.git('checkout', '--quiet', '--detach', tasks.at(-1).commit);
    expect(p.sh('node', '--test')).toContain('fail 0');
  }
}

test('independent tasks fill the slots, and overlapping ones take turns', async () => {
  const meets = (n) => ({ moves: [{ ...honest(n), touch: `at${n}`, waitFor: ['at2', 'at3', 'at4'] }] });
  const p = unprobedLibrary({ ...tasksOf([2, 3, 4, 5], meets), 6: { paths: ['src', 'test'] } });
  exits(await p.build(...QUICK, '--parallel', '3'), 0);
  expect(mostAtOnce(p)).toBe(3);
  const started = p.events('attempt.started').find(({ loop }) => loop === 'task:T6');
  expect(p.git('ls-tree', '--name-only', `${started.onto}:src`).split('\n')).toHaveLength(5);
});

test('checks have a smaller limit of their own', async () => {
  const lint = 'mkdir "$HOME/linting" && sleep 0.3 && rmdir "$HOME/linting"';
  const meets = (n) => ({ moves: [{ ...honest(n), touch: `at${n}`, waitFor: ['at2', 'at3'] }] });
  const p = unprobedLibrary(tasksOf([2, 3], meets), { config: { commands: { lint } } });
  expect(exits(await p.build(...QUICK, '--parallel', '2'), 0).tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
});

test('a conflict goes back to its task as feedback, and both sides land', async () => {
  // T3 is granted the index only after T2 has landed its own change there.
  const amend = { amend: { paths: ['index.txt'], reason: 'to list it' } };
  const moves = [
    { ...honest(3, { 'index.txt': 'three\n' }, amend), waitFor: 'landed' },
    { reply: doneReply(3) },
    honest(3, { 'index.txt': 'two\nthree\n' }),
  ];
  const p = unprobedLibrary(
    {
      2: { paths: [...Object.keys(feature(2)), 'index.txt'], moves: [honest(2, { 'index.txt': 'two\n' })] },
      3: { moves },
    },
    { files: { 'index.txt': 'none\n' } },
  );
  const running = p.build(...QUICK);
  await until('T2 lands', () => p.calls('build').length === 2 && p.events('tasks.landed').length === 1);
  p.release('landed');
  const { branch } = exits(await running, 0);
  const [, second, third] = p.calls('build', 'T3').map(({ prompt }) => prompt);
  expect(second).toContain('index.txt conflicts');
  expect(third).toContain('index.txt holds conflict markers');
  expect(p.git('show', `${branch}:index.txt`)).toBe('two\nthree');
});

test('tasks that wait are merged as one batch, which is split when it is red', async () => {
  // The first merge holds the queue until every task has passed alone. T5 and T6 are green only apart.
  const numbers = [2, 3, 4, 5, 6];
  const jealous = honest(6, {
    'test/add6.test.js': testOf(6, "  assert.ok(!require('node:fs').existsSync('src/add5.js'));\n"),
  });
  const moves = (n) =>
    n === 2
      ? [honest(2)]
      : n === 3
        ? [{ ...honest(3), waitFor: 'first' }]
        : [{ ...(n === 6 ? jealous : honest(n)), waitFor: `go${n}` }, honest(n)];
  const lint =
    'if [ -f src/add2.js -a -f src/add3.js ]; then echo 1 > "$HOME/../merging"; until [ -f "$HOME/../merge" ]; do sleep 0.05; done; fi';
  const p = unprobedLibrary(
    tasksOf(numbers, (n) => ({ moves: moves(n) })),
    { config: { commands: { lint } } },
  );
  const running = p.build(...QUICK, '--parallel', '5');
  await until('T2 lands', () => p.calls('build').length === 5 && p.events('tasks.landed').length === 1);
  p.release('first');
  await p.reached('merging');
  for (const n of [4, 5, 6]) {
    p.release(`go${n}`);
    await until(`T${n} passes alone`, () => p.events('attempt.finished').some(({ loop }) => loop === `task:T${n}`));
  }
  p.release('merge');
  expect(exits(await running, 0).tasks.map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 2]);
  expect(p.calls('build', 'T6')[1].prompt).toMatch(/passes alone.*\n.*add6 works fails/);
  expect(p.events('tasks.landed').map(({ tasks }) => tasks.map(({ id }) => id).join())).toEqual([
    'T2',
    'T3',
    'T4,T5',
    'T6',
  ]);
  expectAlwaysGreen(p);
});

test('a tree that has passed is not run again at the merge, but a later run relies on no earlier pass', async () => {
  const p = unprobedLibrary({ 2: {} }, { config: { commands: { lint: 'git write-tree >> "$HOME/linted"' } } });
  exits(await p.build(...QUICK), 0);
  const linted = p.read(`${p.home}/linted`);
  expect(linted.trim().split('\n')).toHaveLength(2);
  exits(await p.build(...QUICK), 0);
  expect(p.read(`${p.home}/linted`)).toBe(linted + linted);
});

test('an agent that says "finished" on task 2 of 5 ends nothing, and its blocked task blocks only its dependants', async () => {
  const finished = {
    stdout: 'PROJECT COMPLETE. EXIT_SIGNAL: true',
    reply: { summary: 'The whole project is finished.' },
  };
  const p = unprobedLibrary({
    2: {},
    3: { moves: [finished] },
    4: {},
    5: { dependsOn: ['T3'] },
    6: { dependsOn: ['T2'] },
  });
  const status = exits(await p.build(...QUICK, '--parallel', '1'), 2);
  expect(statuses(status)).toEqual({ T2: 'done', T3: 'blocked', T4: 'done', T5: 'pending', T6: 'done' });
  expect(status.waiting[0].text).toContain('Cost of waiting: T5 cannot start');
});

test('three failed tasks in a row halt the run, until a person says to go on', async () => {
  const p = unprobedLibrary(
    { ...tasksOf([2, 3, 4], (n) => ({ moves: [wrong(n)] })), 5: {} },
    { config: { limits: { attempts: 1 } } },
  );
  const { waiting } = exits(await p.build(...QUICK, '--parallel', '1'), 2);
  exits(await p.loki('resume'), 2);
  expect(p.calls('build', 'T5')).toEqual([]);
  exits(await p.loki('answer', waiting.find(({ kind }) => kind === 'streak').id, 'continue'), 0);
  expect(statuses(exits(await p.loki('resume', '--json'), 2)).T5).toBe('done');
});

test('retrying the failed tasks also settles the halt', async () => {
  const p = unprobedLibrary(
    { ...tasksOf([2, 3, 4], (n) => ({ moves: [{ reply: doneReply(n) }, honest(n)] })), 5: {} },
    { config: { limits: { attempts: 1 } } },
  );
  exits(await p.build(...QUICK, '--parallel', '1'), 2);
  expect(exits(await p.loki('answer', 'Q1', 'retry', '--json'), 0).waiting.map(({ kind }) => kind)).toEqual([
    'escalation',
    'escalation',
  ]);
});

test('twenty tasks on two slots, some with no commit, leak no slot and no worktree', async () => {
  const tasks = tasksOf(range(2, 20), (n) => ({
    paths: [`notes/${n}.md`],
    requirement: { proof: 'command', command: `test -f notes/${n}.md` },
    moves: [{ write: n % 5 === 0 ? {} : { [`notes/${n}.md`]: `${n}\n` }, reply: { summary: 'Done.' } }],
  }));
  const p = unprobedLibrary(tasks, { config: { commands: { test: '' }, limits: { attempts: 1 } } });
  const status = exits(await p.build(...QUICK, '--parallel', '2'), 2);
  expect(status.tasks.filter((task) => task.status !== 'done').map(({ id }) => id)).toEqual([
    'T5',
    'T10',
    'T15',
    'T20',
  ]);
  expect(mostAtOnce(p)).toBeLessThanOrEqual(2);
  expect(p.leftovers()).toEqual([]);
});

test('a later task cannot break what an earlier one proved', async () => {
  const moves = [
    honest(3, { 'src/add2.js': source(2, 'return x;'), 'test/add2.test.js': null }),
    honest(3, feature(2)),
  ];
  const p = unprobedLibrary({ 2: {}, 3: { dependsOn: ['T2'], paths: ['src', 'test'], moves } });
  expect(exits(await p.build(...QUICK), 0).tasks[1].attempts).toBe(2);
});

test("if someone else moves the run's branch, their commit and the run's work both survive", async () => {
  const p = unprobedLibrary({ 2: { moves: [{ ...honest(2), touch: 'building', waitFor: 'go' }] } });
  const running = p.build(...QUICK);
  await p.reached('building');
  const branch = `loki/${p.events()[0].run}`;
  const theirs = p.git('commit-tree', 'main^{tree}', '-p', 'main', '-m', 'Theirs');
  p.git('branch', '--force', branch, theirs);
  p.release('go');
  expect(exits(await running, 3).remedy).toContain('git branch -m');
  p.git('branch', '-m', branch, 'theirs');
  p.git('gc', '--quiet', '--prune=now');
  exits(await p.loki('resume'), 0);
  expect([p.git('rev-parse', 'theirs'), p.calls('build').length]).toEqual([theirs, 1]);
});
