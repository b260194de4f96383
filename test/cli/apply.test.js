import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { honest, source, testOf, unprobedLibrary, wrong } from '../support/library.js';
import { onMachine } from '../support/programs.js';
import { exits, LOKI, project } from '../support/project.js';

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
  const p = unprobedLibrary();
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
  const p = unprobedLibrary({ 2: {}, 3: { moves: [wrong(3)] } }, { config: { limits: { attempts: 1 } } });
  exits(await p.build(), 2);
  await changesNothing(p, 2, 'NOT VERIFIED');
  expect(exits(await p.loki('apply', '--force', '--json'), 0).how).toBe('fast-forward');
  expect(p.git('ls-files', 'src')).toBe('src/add1.js\nsrc/add2.js');
});

test('a commit added to the branch after the verdict is not passed off as verified', async () => {
  const p = unprobedLibrary();
  const { branch } = exits(await p.build(), 0);
  p.git('checkout', '--quiet', branch);
  p.commit({ 'src/add2.js': 'changed afterwards' });
  p.git('checkout', '--quiet', 'main');
  await changesNothing(p, 2, 'has moved since it was verified');
});

test("apply brings no other branch's commits unasked, and waits for a bisect to end", async () => {
  const p = unprobedLibrary();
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
  const p = unprobedLibrary();
  p.commit({ 'notes.md': 'Words.\n' });
  exits(await p.build('--playbook', 'quick'), 0);
  p.git('commit', '--quiet', '--amend', '--message', 'Reworded');
  expect(exits(await p.loki('apply', '--json'), 0).how).toBe('merge');
});

test('a branch named loki is refused before any call', async () => {
  const p = unprobedLibrary();
  p.git('branch', 'loki');
  expect(exits(await p.build(), 3).remedy).toContain('git branch -m loki');
  expect(p.calls()).toEqual([]);
});

test("a merge with newer commits is checked first, and what is red on the user's branch is not held against it", async () => {
  const usesAdd1 = { 'src/add2.js': source(2, "return require('./add1.js').add1(x) + 1;") };
  const p = unprobedLibrary({ 2: { moves: [honest(2, usesAdd1)] } });
  exits(await p.build('--playbook', 'quick'), 0);
  const start = p.git('rev-parse', 'HEAD');
  const move = (files) => {
    p.git('reset', '--quiet', '--hard', start);
    p.commit(files);
  };

  move({ 'src/add1.js': null, 'test/add1.test.js': null });
  await changesNothing(p, 2, 'Merged with main, the run fails the check "tests". Nothing was changed.');
  expect((await p.loki('apply', '--force')).stderr).toContain('the merge is not checked');
  expect(p.read('src/add2.js')).toBe(usesAdd1['src/add2.js']);

  move({ 'loki.yaml': 'sandbox: "off"\ncommands: {test: node --test test/add1.test.js}\n' });
  await changesNothing(p, 2, 'no test named "add2 works" ran');

  move({ 'test/mine.test.js': testOf(1, '  assert.fail();\n') });
  const applied = await p.loki('apply', '--json');
  expect(exits(applied, 0).how).toBe('merge');
  expect(applied.stderr).toContain('1 test failed on the base and still fails');
  expect(p.leftovers()).toEqual([]);
});

/** A finished loop whose agent made this move. It is the quickest run that can be applied. */
async function looped(move, { check = 'test -f done', ...options } = {}) {
  const build = [{ ...move, write: { done: 'x', ...move.write }, reply: { summary: 'Done.' } }];
  const p = project({ script: { build }, ...options });
  exits(await p.loki('loop', 'Finish', '--check', check), 0);
  return p;
}

test("a loop's checker must pass on the merge, which can be stopped, and lands only on the commit that was checked", async () => {
  const waits =
    'if test -f slow; then echo $$ > "$HOME/../checking"; until test -f "$HOME/../go"; do sleep 0.05; done; fi';
  const p = await looped({}, { check: `${waits}; test -f done && test ! -f spoiler` });
  p.commit({ spoiler: 'x' });
  await changesNothing(p, 2, 'fails the check "checker"');

  p.commit({ spoiler: null, slow: 'x' });
  const before = everything(p);
  const stopped = p.loki('apply');
  await p.reached('checking');
  stopped.child.kill('SIGINT');
  exits(await stopped, 4);
  expect([everything(p), p.leftovers()]).toEqual([before, []]);

  p.write({ '../checking': null });
  const overtaken = p.loki('apply', '--json');
  await p.reached('checking');
  p.git('reset', '--quiet', '--hard', 'HEAD~1');
  p.release('go');
  expect(exits(await overtaken, 3).error).toContain('main moved while');
  expect(p.git('ls-files', 'done')).toBe('');
});

/** It edits, deletes and adds files, and turns a file into a folder and a folder into a link. */
const RESHAPING = {
  shell:
    'rm -r gone.txt file locked/old.txt folder && mkdir -p file new/deep && echo 1 > file/in && echo 2 > new/deep/in && ln -s new folder && seq 60000 > z.big',
  write: { 'a.sh': 'changed' },
};
const OLD_FILES = Object.fromEntries(
  ['a.sh', 'gone.txt', 'file', 'folder/deep/in', 'locked/old.txt', 'locked/kept.txt', 'staged.txt', 'edited.txt'].map(
    (file) => [file, 'old\n'],
  ),
);
const STATE =
  'git rev-parse HEAD; git ls-files --stage; git status --short; git diff; ls .git | grep -i "lock\\|loki"; find . -name .git -prune -o -name .loki -prune -o -printf "%p %y %m\\n" | sort';

test('a checkout that fails halfway is undone, with uncommitted edits intact', async () => {
  const p = await looped(RESHAPING, { files: OLD_FILES });
  fs.chmodSync(path.join(p.repo, 'a.sh'), 0o600);
  p.write({ 'staged.txt': 'mine', 'edited.txt': 'mine', 'new/mine.txt': 'mine' });
  p.git('add', 'staged.txt');
  const before = p.sh('sh', '-c', STATE);
  const apply = `node '${LOKI}' apply`;
  const failures = [
    [
      'smudge filter',
      `echo 'z.big filter=broken' > .git/info/attributes; git config filter.broken.smudge false; git config filter.broken.required true; ${apply}; rm .git/info/attributes`,
    ],
    ['cannot lock ref', `touch .git/refs/heads/main.lock; ${apply}; rm .git/refs/heads/main.lock`],
    ['Read-only file system', `mount --bind -o ro locked locked; ${apply}`],
    ['git ended with a signal', `ulimit -f 200; ${apply}`],
  ];
  const unshare = [onMachine('unshare', 'util-linux'), process.getuid() === 0 ? '-m' : '-rm'];
  for (const [cause, script] of failures) {
    const { stderr } = await p.start(unshare[0], [unshare[1], 'sh', '-c', script]);
    expect(stderr).toMatch(new RegExp(`could not be updated: .*${cause}.*Nothing was changed`));
    expect(p.sh('sh', '-c', STATE)).toBe(before);
  }

  const onFullDisk = `mkdir ../disk && mount -t tmpfs -o size=8m tmpfs ../disk && cp -a . ../disk/repo && cd ../disk/repo &&
    head -c 100k /dev/zero > ../spare && ! cat /dev/zero > ../filler && rm ../spare && ! ${apply} && ${STATE}`;
  const { stdout, stderr } = await p.start(unshare[0], [unshare[1], 'sh', '-c', onFullDisk]);
  expect(stderr).toContain('Free some space');
  expect(stdout.trim()).toBe(before);
  exits(await p.loki('apply'), 0);
  expect(p.git('status', '--short')).toBe('M edited.txt\nM  staged.txt\n?? new/mine.txt');
});
