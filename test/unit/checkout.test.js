import { expect, test } from 'vitest';
import { judgeNames } from '../../src/checks/static/file-names.ts';
import { sha256 } from '../../src/system/files.ts';
import { diffHash } from '../../src/system/git/diff-hash.ts';
import { readablePatch } from '../../src/system/git/patch.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { checkoutOf, repository } from '../support/checkout.js';

test("a checkout has the user's branches, tags and remotes, without credentials and without a way to push", async () => {
  const p = repository({ 'a.txt': 'a' });
  const base = p.git('rev-parse', 'HEAD');
  p.git('tag', '--annotate', '--message', 'One', 'v1');
  p.git('branch', 'loki/other-run');
  p.git('remote', 'add', 'origin', 'https://me:dummy-login@forge.invalid/a "b".git?token=dummy-login');
  p.git('remote', 'add', 'fork', 'git@forge.invalid:me/a.git');
  p.git('update-ref', 'refs/remotes/origin/main', base);
  p.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  p.git('branch', '--quiet', '--set-upstream-to', 'origin/main');
  const head = p.git('commit-tree', '-p', base, '-m', 'Work', 'HEAD^{tree}');

  const { sh } = await checkoutOf(p, head);
  expect(sh('git merge-base main HEAD && git rev-parse origin/main')).toBe(`${base}\n${base}`);
  expect(sh('git rev-parse --abbrev-ref HEAD origin/HEAD main@{upstream}')).toBe('loki-work\norigin/main\norigin/main');
  expect(sh('git describe')).toMatch(/^v1-1-g/);
  expect(sh('git branch --format="%(refname:short)"')).toBe('loki-work\nmain');
  expect(sh('git remote get-url origin && git remote get-url fork')).toBe(
    'https://forge.invalid/a "b".git\ngit@forge.invalid:me/a.git',
  );
  expect(sh('grep -r dummy-login .git || true')).toBe('');
  expect(() => sh('git push origin HEAD')).toThrow('pushing-from-a-loki-checkout-is-off');
  expect((await checkoutOf(p)).sh('git status --short --branch')).toBe('## main...origin/main');
});

test('a large blob is hashed whole, and never read or shown whole', async () => {
  const p = repository({ 'a.txt': 'a\n' });
  const base = p.git('rev-parse', 'HEAD');
  const large = Buffer.alloc(17 << 20, 'line\n');
  const head = p.commit({ 'a.txt': 'b\n', empty: '', large });
  const repo = await Repo.find(p.repo);
  const records = [
    `100644 ${sha256('a\n')} 100644 ${sha256('b\n')} a.txt`,
    `- - 100644 ${sha256('')} empty`,
    `- - 100644 ${sha256(large)} large`,
  ];
  expect(await diffHash(repo, base, head)).toBe(sha256(`${records.join('\0')}\0`));
  expect((await repo.blob(p.git('rev-parse', 'HEAD:large'))).length).toBe(16 << 20);
  expect(await repo.read(head, 'large')).toBeNull();
  const patch = await readablePatch(repo, base, head, { flags: ['--text'] });
  expect(patch).toMatch(/b\/large\n\(a file of 17 MB, not shown\)\n.*\+b\n/s);
  expect(patch).not.toContain('line');
});

test.each([
  [['README.md'], ['Readme.md'], 'README.md and Readme.md differ only in letter case'],
  [['docs/a.md'], ['Docs/a.md', 'Docs/b.md'], 'Docs and docs differ only in letter case'],
  [[], ['new/A.js', 'new/a.js'], 'new/A.js and new/a.js'],
  [['build'], ['Build/a'], 'Build and build'],
  [['Ü.txt'], ['ü.txt'], 'letter case'],
  [['caf\u00E9.txt'], ['cafe\u0301.txt'], 'Unicode normalisation'],
])('beside %j, the names %j clash', (old, added, words) => {
  expect(judgeNames(old, [...old, ...added]).problems).toEqual([expect.stringContaining(words)]);
});

test("a rename of letter case, the base's own clash and ordinary odd names pass", () => {
  const old = ['A', 'a', 'aux.js'];
  const added = ['guide.md', 'app/[id]/(group)/é x.js', 'console.js', '.env'];
  expect(judgeNames([...old, 'Guide.md'], [...old, ...added])).toEqual({ problems: [], gaps: [] });
});

test.each(['aux.js', 'src/NUL', 'com1/a.js', 'a:b.txt', 'what?', 'a\\b', 'end.', 'end /a', 'a\nb', 'é'.repeat(130)])(
  'the name %j is a gap',
  (name) => expect(judgeNames([], [name]).gaps).toMatchObject([{ id: 'unportable-name' }]),
);
