import fs from 'node:fs';
import { expect, test } from 'vitest';
import { asksForLockfile } from '../../src/core/checks/lockfiles.ts';
import { repository, snapshotAfter } from '../support/checkout.js';
import { githubToken, noise, privateKey } from '../support/made-up-secrets.js';
import { project } from '../support/project.js';

const put = (...files) => files.map((file) => `mkdir -p "$(dirname '${file}')" && echo new > '${file}'`).join(' && ');
const allObjects = (p) => p.git('cat-file', '--batch-all-objects', '--batch');

test("settings for the user's file system lose no rename, executable bit or link", async () => {
  const p = repository({ 'Guide.md': 'a', 'Docs/a.md': 'b', 'old.sh': 'c', 'staged.sh': 'd', plain: 'e' });
  for (const setting of ['ignorecase true', 'fileMode false', 'symlinks false'])
    p.git('config', ...`core.${setting}`.split(' '));
  const { changes, tree } = await snapshotAfter(
    p,
    `mv Guide.md guide.md && git mv Docs docs && ${put('new.sh')} && chmod +x old.sh new.sh &&
     git update-index --chmod=+x staged.sh && ln -sf guide.md plain`,
  );
  expect(changes).toEqual([
    'D Docs/a.md',
    'D Guide.md',
    'A docs/a.md',
    'A guide.md',
    'A new.sh',
    'M old.sh',
    'T plain',
    'M staged.sh',
  ]);
  expect(p.git('ls-tree', '--format=%(objectmode)', tree, 'new.sh', 'old.sh', 'staged.sh')).toBe(
    '100755\n100755\n100755',
  );
});

test('an ignored file lands if it is named or forced, and the others are listed', async () => {
  const p = repository({ '.gitignore': '.env*\n*.log\nlib/\ndist/\n' });
  p.write({ '.git/info/exclude': '*.sql\n', [`${p.home}/.config/git/ignore`]: '*.bak\n*.idea\n' });
  const files = [
    '.env.example',
    'data/a.log',
    'debug.log',
    'src/lib/a.js',
    'dist/a.js',
    'dist/kept.js',
    'seed.sql',
    'a.bak',
    'a.idea',
  ];
  const { changes, ignored } = await snapshotAfter(
    p,
    `${put(...files, 'node_modules/a/index.js')} && git add --all && git add --force a.bak dist/kept.js node_modules`,
    { paths: ['**', '.env.example', 'data/*.log', 'src/lib/**', 'dist/**', 'seed.sql'] },
  );
  expect(changes).toEqual(
    ['.env.example', 'a.bak', 'data/a.log', 'dist/kept.js', 'seed.sql', 'src/lib/a.js'].map((file) => `A ${file}`),
  );
  expect(ignored).toEqual(['a.idea', 'debug.log', 'dist/a.js']);
});

test('no copied file and no secret lands by force', async () => {
  const p = repository({ '.gitignore': '.env*\n*.txt\n', '.env.test': 'MODE=test\n', '.env.local': 'MINE=1\n' });
  const { changes, notes } = await snapshotAfter(
    p,
    `echo MODE=x > .env.test; echo DB_PASSWORD=Tr0ub4dor > .env; echo A=1 > .env.local; echo ${githubToken()} > a.txt; git add --force .`,
    { copy: ['.env.test'] },
  );
  expect(changes).toEqual([]);
  expect(notes).toEqual([expect.stringMatching(/may hold secrets: .env, a.txt, .env.local\./)]);
});

test('a file that the builder takes out of git and ignores is removed', async () => {
  const p = repository({ 'out.js': 'a', 'in.js': 'b' });
  const { changes } = await snapshotAfter(p, 'git rm --quiet --cached out.js && echo out.js > .gitignore');
  expect(changes).toEqual(['A .gitignore', 'D out.js']);
});

test.each(['*.bat text eol=crlf', '* text eol=lf', '* text', '* text=auto'])(
  'line endings that disagree with "%s" are no change',
  async (attributes) => {
    const p = repository({
      'a.bat': 'a\r\nb\r\n',
      'mixed.bat': 'a\r\nb\n',
      'touched.bat': 'a\r\n',
      'real.bat': 'a\r\n',
    });
    p.write({ '.gitattributes': `${attributes}\n` });
    p.git('add', '.gitattributes');
    p.git('commit', '--quiet', '--message', 'Attributes');
    const line =
      'rm a.bat mixed.bat && git checkout -- a.bat mixed.bat && touch touched.bat && echo c >> real.bat && git add --all';
    expect((await snapshotAfter(p, line)).changes).toEqual(['M real.bat']);
  },
);

test("a builder converts line endings within its paths, and a tool's conversion elsewhere is left out", async () => {
  const p = repository({ 'bin/go': 'a\r\n', 'other.txt': 'a\r\n' });
  const { changes, notes } = await snapshotAfter(p, 'echo a | tee bin/go other.txt', { paths: ['bin/**'] });
  expect(changes).toEqual(['M bin/go']);
  expect(notes).toEqual(['Not committed, as only their line endings differ: other.txt.']);
});

test("tools' state is left out and named, and real work beside it is not", async () => {
  const p = repository({ 'a.js': 'a', 'old.tsbuildinfo': 'a' });
  const state = [
    '.eslintcache',
    'src/app.tsbuildinfo',
    'old.tsbuildinfo',
    '.coverage',
    '.ruff_cache/0/a',
    '.ruff_cache/0/b',
    'src/x.egg-info/PKG-INFO',
    '.aider.chat.history.md',
    '.claude/settings.local.json',
    '.newtool/state.json',
    '.newtool-state.json',
    'coverage/lcov.info',
    'src/env/pyvenv.cfg',
    'src/made/CACHEDIR.TAG',
  ];
  const work = [
    '.claude/commands/a.md',
    '.coveragerc',
    '.github/workflows/ci.yml',
    'named.tsbuildinfo',
    'src/.well-known/a',
    'src/forced/.coverage',
  ];
  const { changes, notes, ignored } = await snapshotAfter(
    p,
    `${put(...state, ...work)} && ln -s /tmp .venv && ln -s /tmp node_modules && git add --all && git add --force src/forced`,
    { paths: ['src/**', 'named.tsbuildinfo'] },
  );
  expect(changes).toEqual(work.map((file) => `A ${file}`));
  expect(notes).toEqual([
    expect.stringMatching(/a tool's state.*: .aider.chat.history.md, .*\.eslintcache.* and 8 more/),
  ]);
  expect(ignored).toEqual(['.venv', 'node_modules']);
});

test.each([
  ['rewritten by an install', ['a.js', 'package-lock.json', 'uv.lock', 'api/Cargo.lock'], {}, ['M a.js']],
  [
    'with its manifest',
    ['package.json', 'package-lock.json', 'uv.lock'],
    { paths: ['package.json'] },
    ['M package-lock.json', 'M package.json'],
  ],
  ['of another package manager', ['package.json', 'yarn.lock'], {}, ['M package.json']],
  [
    'that the task names',
    ['a.js', 'package-lock.json'],
    { paths: ['a.js', 'package-lock.json'] },
    ['M a.js', 'M package-lock.json'],
  ],
  [
    'that the task asks for',
    ['a.js', 'package-lock.json'],
    { asksForLockfile: true },
    ['M a.js', 'M package-lock.json'],
  ],
  ['that is the whole change', ['package-lock.json'], {}, ['M package-lock.json']],
])('a lockfile %s', async (_, files, task, expected) => {
  const p = repository({ 'a.js': 'a', 'package.json': '{}', 'package-lock.json': '{}' });
  const { changes, notes } = await snapshotAfter(p, put(...files), task);
  expect(changes).toEqual(expected);
  expect(notes).toHaveLength(files.length > expected.length ? 1 : 0);
});

test('a lockfile follows the manifest of an earlier attempt', async () => {
  const p = repository({ 'a.js': 'a', 'package.json': '{}', 'package-lock.json': '{}' });
  const onto = p.git('rev-parse', 'HEAD');
  p.commit({ 'package.json': '{"dependencies": {}}' });
  expect((await snapshotAfter(p, put('a.js', 'package-lock.json'), { onto })).changes).toHaveLength(2);
});

test.each([
  ['Bump lodash', true],
  ['Update serde to 1.0.200', true],
  ['Regenerate the lock file', true],
  ['Update the greeting in a dependency-free way and unlock the door', false],
])('whether "%s" asks for a lockfile', (text, expected) => {
  expect(asksForLockfile(text)).toBe(expected);
});

test('a huge file and a name that is not UTF-8 are refused, and never stored', async () => {
  const p = repository({ 'a.js': 'a' });
  const { changes, refusals } = await snapshotAfter(
    p,
    `${put('b.js')} && truncate -s 5G big.db && touch "$(printf 'caf\\351')"`,
  );
  expect(changes).toEqual(['A b.js']);
  expect(refusals).toEqual([expect.stringContaining('big.db is 5120 MB'), expect.stringContaining('not in UTF-8')]);
});

test('secrets become markers on their own lines, in any encoding and at any depth of a file', async () => {
  const [token, wide, deep, key, password] = [
    githubToken(),
    githubToken('w'),
    githubToken('d'),
    privateKey('ec', { namedCurve: 'P-256' }),
    noise(20, 'p'),
  ];
  const p = repository({ 'a.js': 'a' });
  p.write({
    '../new/run.sh': `# é\n${token}\npg://app:${password}@db.corp.io/x\n${key}end\n`,
    '../new/test/a.js': `'pg://app:${password}@db.corp.io/x'`,
    '../new/wide.txt': Buffer.from(`a ${wide} b`, 'utf16le'),
    '../new/long.txt': `${`${'word '.repeat(20)}\n`.repeat(45_000)}${deep}\n`,
  });
  const { show, tree } = await snapshotAfter(p, 'cp -r ../../new/. . && chmod +x run.sh');
  expect(show('run.sh').split('\n')).toEqual([
    '# é',
    '<<removed by Loki: a credential (github)>>',
    'pg://app:<<removed by Loki: a password in a URL>>@db.corp.io/x',
    '<<removed by Loki: a private key>>',
    ...key
      .trim()
      .split('\n')
      .slice(1)
      .map(() => ''),
    'end',
  ]);
  expect(p.git('ls-tree', tree, 'run.sh')).toMatch(/^100755/);
  expect(Buffer.from(show('wide.txt')).toString('utf16le')).toBe('a <<removed by Loki: a credential (github)>> b');
  expect(p.git('grep', '-n', 'removed by', tree, '--', 'long.txt')).toContain(':45001:');
  expect(show('test/a.js')).not.toContain(password);
});

test("a secret that the user's filter keeps out of the blob is left alone", async () => {
  const p = repository({ '.gitattributes': '*.vault filter=scramble\n' });
  p.git('config', 'filter.scramble.clean', 'base64');
  const { show } = await snapshotAfter(p, `echo ${githubToken()} > a.vault`);
  expect(Buffer.from(show('a.vault'), 'base64').toString().trim()).toBe(githubToken());
});

function withSubmodule() {
  const shared = project({ config: null, files: { 'a.js': 'one\n' } });
  const first = shared.git('rev-parse', 'HEAD');
  shared.commit({ 'a.js': 'two\n' });
  const p = repository({ 'b.js': 'b' });
  p.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', shared.repo, 'shared');
  p.commit({});
  return { p, first };
}

test("a submodule may move to a commit that the user has, and a tool's state in it is no edit", async () => {
  const { p, first } = withSubmodule();
  const { tree, refusals } = await snapshotAfter(
    p,
    `git -C shared checkout --quiet ${first} && touch shared/.eslintcache`,
  );
  expect([p.git('rev-parse', `${tree}:shared`), refusals]).toEqual([first, []]);
});

test('a commit made in a submodule is refused, and saved as a patch without its secrets', async () => {
  const { p } = withSubmodule();
  const line = `cd shared && echo three > a.js && echo ${githubToken()} > key && git add . && git commit --quiet --message Mine`;
  const { changes, refusals, patch } = await snapshotAfter(p, line);
  expect(changes).toEqual([]);
  expect(refusals).toEqual([
    expect.stringContaining('which your clone of it lacks'),
    expect.stringContaining('shared/a.js, shared/key'),
  ]);
  expect(fs.readFileSync(patch, 'utf8') + allObjects(p)).not.toContain(githubToken());
  p.git('apply', patch);
  expect(p.read('shared/a.js')).toBe('three\n');
});

test.each([
  ['fetching it is no edit', 'git -c protocol.file.allow=always submodule --quiet update --init', []],
  [
    'an edit after fetching it is refused',
    'git -c protocol.file.allow=always submodule --quiet update --init && echo x > shared/a.js',
    ['shared/a.js'],
  ],
  ['a file in its empty folder is refused', put('shared/new.js'), ['shared/new.js']],
])('in a submodule that the user has not fetched, %s', async (_, line, files) => {
  const { p } = withSubmodule();
  p.git('submodule', '--quiet', 'deinit', '--all');
  const { changes, refusals } = await snapshotAfter(p, line);
  expect(changes).toEqual([]);
  expect(refusals).toEqual(files.map((file) => expect.stringContaining(`submodule: ${file}.`)));
});
