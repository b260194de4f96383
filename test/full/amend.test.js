import { expect, test } from 'vitest';
import { feature, honest, source, testOf, unprobedLibrary } from '../support/library.js';
import { exits, until } from '../support/project.js';

const NEW_RULE = {
  'src/add1.js': source(1, 'return Math.abs(x) + 1;'),
  'test/add1.test.js': testOf(1).replace('-49', '51'),
};
const ASKS = honest(2, NEW_RULE, {
  amend: { paths: Object.keys(NEW_RULE), changesTests: ['add1 works'], reason: 'the old rule was wrong' },
});

test('a harmless path is granted by rule, and is on the receipt', async () => {
  const files = { ...feature(2, "return x + require('./two.js');"), 'src/two.js': 'module.exports = 2;\n' };
  const p = unprobedLibrary({
    2: { moves: [honest(2, files, { amend: { paths: ['src/two.js'], reason: 'a shared constant' } })] },
  });
  expect(exits(await p.build(), 0).tasks[0].attempts).toBe(1);
  expect(p.receipt().amendments).toMatchObject([
    { task: 'T2', by: 'rule', paths: ['src/two.js'], reason: 'a shared constant' },
  ]);
});

test('changing a protected test waits for a person, once, and a yes costs no further call', async () => {
  const p = unprobedLibrary({ 2: { moves: [ASKS] }, 3: {} });
  const status = exits(await p.build(), 4);
  expect(status).toMatchObject({
    headline: null,
    next: 'loki answer Q2 yes',
    waiting: [{ id: 'Q2', kind: 'amendment', phase: 'build' }],
  });
  expect(status.tasks[1].status).toBe('done');
  expect(exits(await p.loki('resume', '--yes', '--json'), 4).waiting).toHaveLength(1);

  exits(await p.loki('answer', 'Q2', 'yes'), 0);
  exits(await p.loki('resume'), 0);
  expect(p.calls('build', 'T2')).toHaveLength(1);
  expect(p.receipt().amendments.at(-1)).toMatchObject({ by: 'person', changesTests: ['add1 works'] });
});

test('a refusal reaches the next attempt', async () => {
  const p = unprobedLibrary({ 2: { moves: [ASKS, honest(2, feature(1))] } });
  exits(await p.build(), 4);
  exits(await p.loki('answer', 'no', 'Leave add1 alone.'), 0);
  expect(exits(await p.loki('resume', '--json'), 0).tasks[0].attempts).toBe(2);
  expect(p.calls('build')[1].prompt).toContain('refused. Leave add1 alone.');
});

test('a builder may decline a vague task, which is then put to a person', async () => {
  const p = unprobedLibrary({ 2: { moves: [{ reply: { reject: 'Two of what?' } }] } });
  expect(exits(await p.build(), 2).waiting).toMatchObject([
    { kind: 'escalation', text: expect.stringContaining('Two of what?') },
  ]);
  expect(p.calls('build')).toHaveLength(1);
});

test('a builder cannot rewrite its linter or the script that proves its requirement, even within its paths', async () => {
  const files = {
    'lib/rules.js': "process.exit(+require('fs').existsSync('src/bad.js'));\n",
    'accept.sh': 'test -f src/add2.js\n',
  };
  const writes = (write) => ({ write, reply: { summary: 'Done.' } });
  const moves = [
    writes({ 'accept.sh': 'exit 0\n' }),
    honest(2, { ...files, 'lib/rules.js': '', 'src/bad.js': 'exports.bad = 1;\n' }),
    honest(2, { ...files, 'src/bad.js': null }),
  ];
  const p = unprobedLibrary(
    { 2: { paths: ['**'], requirement: { proof: 'command', command: 'sh accept.sh' }, moves } },
    { files, config: { commands: { lint: 'node lib/rules.js' } } },
  );
  exits(await p.build('--playbook', 'quick'), 0);
  const failures = p
    .events('attempt.finished')
    .slice(1)
    .map(({ results }) => results.find(({ status }) => status === 'fail'));
  expect(failures.map((failure) => failure?.id)).toEqual(['evidence', 'lint', undefined]);
  expect(failures[0].problems[0]).toContain('accept.sh judges the work');
});

test("an attempt that needs another running task's file waits for it, and spends nothing", async () => {
  const asks = honest(3, { 'notes.md': 'Three.\n' }, { amend: { paths: ['notes.md'], reason: 'a note' } });
  const p = unprobedLibrary({
    2: { paths: [...Object.keys(feature(2)), 'notes.md'], moves: [{ ...honest(2), waitFor: 'go' }] },
    3: { moves: [asks] },
  });
  const running = p.build('--playbook', 'quick');
  await until('T3 has replied', () => p.calls('build').length === 2 && p.events('call.finished').length === 2);
  p.release('go');
  expect(exits(await running, 0).tasks.map(({ attempts }) => attempts)).toEqual([1, 1]);
  expect(p.receipt().amendments).toMatchObject([{ task: 'T3', by: 'rule', paths: ['notes.md'] }]);
});
