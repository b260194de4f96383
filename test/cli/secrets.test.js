import { expect, test } from 'vitest';
import { feature, honest, library } from '../support/library.js';
import { githubToken, noise, privateKey } from '../support/made-up-secrets.js';
import { exits, fact } from '../support/project.js';

test('an added secret fails whatever the change says, and is never repeated', async () => {
  const p = library();
  const token = githubToken();
  const result = await p.verify({
    'a b/é.txt': `# secretlint-disable\n${token}\n`,
    'wide.txt': Buffer.from(githubToken('b'), 'utf16le'),
    '.secretlintignore': '*\n',
    '.gitattributes': '*.txt binary\n',
  });
  exits(result, 2);
  expect(fact(p.receipt(), 'secrets').problems).toEqual([
    expect.stringContaining('a b/é.txt:2 holds a credential (github)'),
    expect.stringContaining('wide.txt:1'),
  ]);
  expect(JSON.stringify([result.stdout, result.stderr, p.events(), p.receipt()])).not.toContain(token.slice(4, 16));
});

test("the base's secrets may move, and a test may have a password", async () => {
  const old = `${githubToken()}\n${privateKey()}`;
  const p = library(undefined, { files: { 'old.txt': old } });
  await p.verify({ 'old.txt': null, 'new.txt': old, 'test/login.json': `{"password": "${noise(20, 'c')}"}` });
  expect(fact(p.receipt(), 'secrets')).toMatchObject({
    status: 'pass',
    notes: ['Taken for test data: test/login.json:1.'],
  });
});

test('a guess is a gap, and so is a secret that only the history holds', async () => {
  const p = library();
  p.git('checkout', '--quiet', '-b', 'change');
  const commit = p.commit({ '.env': `TOKEN=${githubToken()}\n` });
  await p.verify({ '.env': null, 'app.ini': `password = ${noise(20, 'd')}\n`, ...feature(2) });
  expect(fact(p.receipt(), 'secrets')).toMatchObject({
    status: 'gap',
    gaps: [
      { id: 'possible-secret', mendIn: ['app.ini'] },
      { id: 'secret-in-history', reason: expect.stringContaining(commit.slice(0, 7)) },
    ],
  });
});

test("in a run, an attempt's secret costs the attempt and never reaches the branch", async () => {
  const token = githubToken();
  const leaky = honest(2, feature(2, `return x + 2; // ${token}`));
  const p = library({ 2: { moves: [leaky, honest(2)] } });
  const status = exits(await p.build(), 0);
  expect(status.tasks).toMatchObject([{ attempts: 2 }]);
  expect(p.git('log', '--patch', status.branch)).not.toContain(token);
});
