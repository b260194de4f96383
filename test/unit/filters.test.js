import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkoutOf, repository, snapshotAfter } from '../support/checkout.js';
import { githubToken } from '../support/made-up-secrets.js';
import { onMachine } from '../support/programs.js';

describe('a filter that encrypts', () => {
  /** Like git-crypt and transcrypt, it finds its files through git. */
  function withVault() {
    const p = repository({ 'scramble.sh': 'tr a-z n-za-m\n', 'app.js': 'plain\n' });
    for (const step of ['clean', 'smudge'])
      p.git('config', `filter.vault.${step}`, 'sh "$(git rev-parse --show-toplevel)/scramble.sh"');
    p.commit({ '.gitattributes': '*.vault filter=vault\n', 'a.vault': 'secret\n' });
    return p;
  }

  test("works on the user's files, and runs no script that an agent wrote", async () => {
    const p = withVault();
    const edits = `echo 'touch ${p.root}/escaped' > scramble.sh; cp a.vault b.vault; echo '*.md text' >> .gitattributes`;
    const { changes, refusals, show } = await snapshotAfter(p, edits);
    expect(fs.existsSync(`${p.root}/escaped`)).toBe(false);
    expect([changes, refusals]).toEqual([['M .gitattributes', 'A b.vault', 'M scramble.sh'], []]);
    expect(show('b.vault')).toBe('frperg');
  });

  test.each([
    ['hide code from the checks', `echo '*.js filter=vault' >> .gitattributes; echo hidden > app.js`, 'app.js'],
    ['store a secret as plain text', `echo '*.vault -filter' >> .gitattributes; echo more >> a.vault`, 'a.vault'],
    ['leave a file bare, by deleting the rule', 'rm .gitattributes; echo more >> a.vault', 'a.vault'],
    ['leave a file bare, through a macro', `echo '[attr]x -filter\n*.vault x' > .gitattributes`, 'a.vault'],
    [
      'leave a file bare, from an ignored file',
      `mkdir d; echo '* -filter' > d/.gitattributes; echo '.git*' > d/.gitignore; cp a.vault d`,
      'd/a.vault',
    ],
  ])('cannot be changed to %s', async (_, line, file) => {
    const { changes, refusals } = await snapshotAfter(withVault(), `${line}; echo kept > other.txt`);
    expect([changes, refusals]).toEqual([['A other.txt'], [expect.stringContaining(file)]]);
  });

  test('decrypts no file that only a branch gives to it', async () => {
    const p = withVault();
    p.git('checkout', '--quiet', '-b', 'other');
    p.commit({ 'copy.txt': 'frperg\n' });
    p.write({ '.gitattributes': '*.vault filter=vault\n*.txt filter=vault\n' });
    p.git('update-index', '.gitattributes');
    const commit = p.git('commit-tree', p.git('write-tree'), '-m', 'Ask for the filter');
    p.git('checkout', '--quiet', '--force', 'main');
    const { sh } = await checkoutOf(p, commit);
    expect(sh('cat a.vault copy.txt')).toBe('secret\nfrperg');
  });
});

describe('Git LFS', () => {
  function withLfs() {
    onMachine('git-lfs', 'git-lfs');
    const p = repository({ 'app.js': 'plain\n' });
    p.git('lfs', 'install', '--skip-repo');
    p.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'small\n' });
    return p;
  }

  test('stores whole files, and takes new kinds of binary files', async () => {
    const p = withLfs();
    const line = `seq 5000 >> a.bin; printf 'a\\0b' > b.png; echo '*.png filter=lfs' >> .gitattributes`;
    const { tree, refusals, show } = await snapshotAfter(p, line);
    expect([refusals, show('b.png')]).toEqual([[], expect.stringContaining('oid sha256:')]);
    const { sh } = await checkoutOf(p, p.git('commit-tree', tree, '-m', 'Work'));
    expect(sh('head -1 a.bin; tail -1 a.bin; wc -c < b.png').split(/\s+/)).toEqual(['small', '5000', '3']);
  });

  test.each([
    ['code', `echo '*.js filter=lfs' >> .gitattributes; printf '//\\0\\nhidden' > app.js`, 'app.js'],
    ['a secret', `echo ${githubToken()} > b.bin`, 'b.bin'],
  ])('cannot hide %s from the checks', async (_, line, file) => {
    const { changes, refusals } = await snapshotAfter(withLfs(), line);
    expect([changes, refusals]).toEqual([[], [expect.stringContaining(file)]]);
  });

  test("asks the user's server for an object, and never the one that an agent names", async () => {
    const asked = [];
    const server = http.createServer((request, response) => {
      asked.push(request.url.split('/')[1]);
      response.writeHead(404).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const settings = (name) => `[lfs]\nurl = http://127.0.0.1:${server.address().port}/${name}\n`;
    const p = withLfs();
    const base = p.commit({ '.lfsconfig': settings('of-user') });
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 5\n`;
    const work = p.commit({ '.lfsconfig': settings('of-agent'), 'b.bin': pointer });
    p.git('reset', '--quiet', '--hard', base);
    await expect(checkoutOf(p, work)).rejects.toThrow('b.bin');
    expect([...new Set(asked)]).toEqual(['of-user']);
  });
});
