import { expect, test } from 'vitest';
import { library, wrong } from '../support/library.js';
import { exits } from '../support/project.js';

const everything = (p) => [
  p.git('status', '--porcelain', '--branch'),
  p.git('diff', 'HEAD'),
  p.git('for-each-ref'),
  p.git('stash', 'list'),
];

async function changesNothing(p, code, words, ...flags) {
  const before = everything(p);
  const result = await p.loki('apply', ...flags);
  exits(result, code);
  expect(result.stdout + result.stderr).toContain(words);
  expect(everything(p)).toEqual(before);
}

test('apply merges whole or changes nothing, and the branch always survives', async () => {
  const p = library();
  const { branch } = exits(await p.build(), 0);
  const start = p.git('rev-parse', 'HEAD');

  p.write({ 'src/add2.js': 'mine, not committed' });
  await changesNothing(p, 3, 'overwrite your uncommitted src/add2.js');
  expect(p.read('src/add2.js')).toBe('mine, not committed');
  p.commit({});
  await changesNothing(p, 3, 'conflicts with main in src/add2.js');

  p.git('reset', '--quiet', '--hard', start);
  p.commit({ 'notes.md': 'main moved on' });
  p.write({ 'notes.md': 'and is dirty' });
  p.git('config', 'branch.main.mergeOptions', '--squash');
  expect(exits(await p.loki('apply', '--json'), 0)).toMatchObject({ how: 'merge', into: 'main' });
  expect(p.git('rev-parse', 'HEAD^2')).toBe(p.git('rev-parse', branch));
  expect([p.read('notes.md'), p.git('status', '--porcelain')]).toEqual(['and is dirty', 'M notes.md']);
  await changesNothing(p, 0, 'already');
  expect(p.events('run.applied')).toHaveLength(1);
});

test('an unverified run needs --force', async () => {
  const p = library({ 2: {}, 3: { moves: [wrong(3)] } }, { config: { limits: { attempts: 1 } } });
  exits(await p.build(), 2);
  await changesNothing(p, 2, 'NOT VERIFIED');
  expect(exits(await p.loki('apply', '--force', '--json'), 0).how).toBe('fast-forward');
  expect(p.git('ls-files', 'src')).toBe('src/add1.js\nsrc/add2.js');
});

test('a commit added to the branch after the verdict is not passed off as verified', async () => {
  const p = library();
  const { branch } = exits(await p.build(), 0);
  p.git('checkout', '--quiet', branch);
  p.commit({ 'src/add2.js': 'changed afterwards' });
  p.git('checkout', '--quiet', 'main');
  await changesNothing(p, 2, 'has moved since it was verified');
});

test("apply brings no other branch's commits unasked, and waits for a bisect to end", async () => {
  const p = library();
  p.git('checkout', '--quiet', '-b', 'experiment');
  p.commit({ 'wip.txt': 'Not ready.\n' });
  exits(await p.build('--playbook', 'quick'), 0);
  p.git('bisect', 'start');
  await changesNothing(p, 3, 'A bisect is under way', '--force');
  p.git('bisect', 'reset');
  p.git('checkout', '--quiet', 'main');
  await changesNothing(p, 3, 'main lacks 1 commit that the run started from');
  exits(await p.loki('apply', '--force'), 0);
  expect(p.read('wip.txt')).toBe('Not ready.\n');
});

test('a base that was only reworded is no obstacle', async () => {
  const p = library();
  p.commit({ 'notes.md': 'Words.\n' });
  exits(await p.build('--playbook', 'quick'), 0);
  p.git('commit', '--quiet', '--amend', '--message', 'Reworded');
  expect(exits(await p.loki('apply', '--json'), 0).how).toBe('merge');
});

test('a branch named loki is refused before any call', async () => {
  const p = library();
  p.git('branch', 'loki');
  expect(exits(await p.build(), 3).remedy).toContain('git branch -m loki');
  expect(p.calls()).toEqual([]);
});
