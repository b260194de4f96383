import { expect, test } from 'vitest';
import { honest, unprobedLibrary, wrong } from '../support/library.js';
import { exits, fact } from '../support/project.js';

const CI = { '.github/workflows/ci.yml': 'on: push\n' };
const QUICK = ['--playbook', 'quick'];
const paths = (n, ...more) => [`src/add${n}.js`, `test/add${n}.test.js`, ...more];

test('an unnamed risk parks only its task, once it passes; a yes costs no call and holds for later tasks', async () => {
  const p = unprobedLibrary({
    2: { paths: paths(2, '.github/**'), moves: [{ ...wrong(2), write: { ...wrong(2).write, ...CI } }, honest(2)] },
    3: { paths: paths(3, 'Dockerfile'), moves: [honest(3, { Dockerfile: 'FROM scratch\n' })] },
    4: {
      paths: paths(4, '.github/**'),
      dependsOn: ['T2'],
      moves: [honest(4, { '.github/workflows/ci.yml': 'on: fork\n' })],
    },
  });
  const { waiting, tasks } = exits(await p.build(...QUICK), 4);
  expect(waiting).toMatchObject([{ kind: 'risk' }]);
  expect(tasks[1].status).toBe('done');
  exits(await p.loki('answer', waiting[0].id, 'yes'), 0);
  exits(await p.loki('resume'), 0);
  expect(p.calls('build', 'T2')).toHaveLength(2);
  expect(p.receipt().risks).toMatchObject([
    { task: 'T2', kind: 'ci', allowedBy: 'person', question: waiting[0].id },
    { task: 'T3', kind: 'deployment', allowedBy: 'plan' },
    { task: 'T4', kind: 'ci', allowedBy: 'person' },
  ]);
});

test('a halt starts nothing more, outlasts a resume, and a no holds until the change is undone', async () => {
  const moves = [{ ...honest(2), shell: 'ln -s ../outside out' }, honest(2), honest(2, {})];
  moves[2].shell = 'rm out';
  const p = unprobedLibrary({ 2: { paths: paths(2, 'out'), moves }, 3: {} });
  const { waiting } = exits(await p.build(...QUICK, '--parallel', '1'), 4);
  expect(exits(await p.loki('resume', '--yes', '--json'), 4).waiting).toHaveLength(1);
  expect(p.calls('build')).toHaveLength(1);
  exits(await p.loki('answer', waiting[0].id, 'no keep it inside'), 0);
  const { branch } = exits(await p.loki('resume', '--json'), 0);
  expect(p.calls('build', 'T2')[1].prompt).toMatch(/refused that, so undo it\. keep it inside/);
  expect(p.events('question.asked').filter(({ kind }) => kind === 'risk')).toHaveLength(1);
  expect(p.git('ls-tree', branch, 'out')).toBe('');
});

test('a halt that the plan names still needs a yes, which a rerun honours', async () => {
  const move = { ...honest(2, { 'loki/skills/a/notes.md': 'Be brief.\n' }), shell: 'ln -s /dev/null out' };
  const p = unprobedLibrary({ 2: { paths: paths(2, 'out', 'loki/skills/**'), moves: [move] } });
  const { waiting } = exits(await p.build(...QUICK), 4);
  exits(await p.loki('answer', waiting[0].id, 'yes'), 0);
  const { receipt } = exits(await p.loki('resume', '--json'), 0);
  expect(p.receipt().risks).toMatchObject(['symlink', 'rules'].map((kind) => ({ kind, allowedBy: 'person' })));
  exits(await p.loki('receipt', 'verify', receipt, '--rerun'), 0);
});

test('verify notes risks, and fails only a symlink that leads out', async () => {
  const p = unprobedLibrary();
  const noted = exits(await p.verify({ ...CI, 'open.sh': 'chmod 777 data\n' }), 1);
  expect(fact(noted, 'risks').notes).toHaveLength(2);
  p.sh('ln', '-s', '../outside', 'out');
  expect(fact(exits(await p.verify({}), 2), 'risks').problems).toEqual([expect.stringContaining('symlink out')]);
});

test('a loop asks too', async () => {
  const p = unprobedLibrary(
    {},
    { script: { build: { T1: [{ write: { done: 'x', ...CI }, reply: { summary: 'Done.' } }] } } },
  );
  const { waiting } = exits(await p.loki('loop', 'Finish it', '--check', 'test -f done', '--json'), 4);
  exits(await p.loki('answer', waiting[0].id, 'yes'), 0);
  exits(await p.loki('resume'), 0);
  expect(p.calls()).toHaveLength(1);
});
