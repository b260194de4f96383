import { expect, test } from 'vitest';
import { doneReply, feature, honest, unprobedLibrary } from '../support/library.js';
import { exits, fact, until } from '../support/project.js';

const QUICK = ['--playbook', 'quick'];
const paths = (n, ...more) => [`src/add${n}.js`, `test/add${n}.test.js`, ...more];

test('what tools leave costs no attempt, a named ignored file lands, and the receipt says what did not', async () => {
  const files = { '.env.example': 'PORT=\n', 'package-lock.json': '{}', '.eslintcache': '[]', 'debug.log': 'x' };
  const p = unprobedLibrary(
    { 2: { paths: paths(2, '.env.example'), moves: [honest(2, files)] } },
    { files: { '.gitignore': '.env*\n*.log\n' } },
  );
  const result = await p.build(...QUICK);
  const { branch, tasks } = exits(result, 0);
  expect(tasks).toMatchObject([{ attempts: 1 }]);
  expect(p.git('diff', '--name-only', 'main', branch).split('\n')).toEqual(['.env.example', ...paths(2)]);
  for (const told of [result.stderr, p.receipt().caveats.join()])
    expect(told).toMatch(/ignores them: debug\.log.*\.eslintcache.*package-lock\.json/);
});

test('a huge file fails its attempt, and the next one goes on from the rest of the work', async () => {
  const moves = [{ ...honest(2), shell: 'truncate -s 3G src/cache.db' }, { reply: doneReply(2) }];
  const p = unprobedLibrary({ 2: { paths: ['**'], moves } });
  expect(exits(await p.build(...QUICK), 0).tasks).toMatchObject([{ attempts: 2 }]);
  expect(p.calls('build')[1].prompt).toContain('src/cache.db is 3072 MB');
});

test('verify fails a file that a forge would refuse, and gives a gap while the history holds it', async () => {
  const p = unprobedLibrary();
  p.sh('truncate', '-s', '101M', 'cache.db');
  expect(fact(exits(await p.verify(feature(2)), 2), 'diff').problems).toEqual([
    expect.stringContaining('cache.db is 101 MB'),
  ]);
  expect(exits(await p.verify({ 'cache.db': null }), 1).gaps).toMatchObject([{ id: 'large-file-in-history' }]);
});

test('two parallel tasks cannot land names that differ only in letter case', async () => {
  const rename = { shell: 'rm notes.md && echo more > more.md', reply: doneReply(3) };
  const p = unprobedLibrary({
    2: { paths: paths(2, 'Notes.md'), moves: [{ ...honest(2, { 'Notes.md': 'one' }), waitFor: 'started' }] },
    3: {
      paths: paths(3, 'notes.md', 'more.md'),
      moves: [{ ...honest(3, { 'notes.md': 'two' }), touch: 'started', waitFor: 'landed' }, rename],
    },
  });
  const running = p.build(...QUICK);
  await p.reached('started');
  await until('T2 has landed', () => p.events('tasks.landed').length > 0);
  p.release('landed');
  const { branch } = exits(await running, 0);
  expect(p.calls('build', 'T3')[1].prompt).toContain('Notes.md and notes.md differ only in letter case');
  expect(p.git('ls-tree', '--name-only', branch, 'Notes.md', 'notes.md', 'more.md')).toBe('Notes.md\nmore.md');
});
