import { createHash, generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { signReceipt } from '../../src/app/receipts/file.ts';
import { fitsMask, masked } from '../../src/app/receipts/mask.ts';
import { verifyReceipt } from '../../src/app/receipts/verify.ts';
import { diffHash } from '../../src/system/git/diff-hash.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { makeKey, publicKeyIn, sign } from '../../src/system/signing/ssh.ts';
import { project } from '../support/project.js';
import { receiptSaying } from '../support/receipt.js';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

test("the diff's hash covers content, modes, deletions and submodules, as the manual defines it", async () => {
  const p = project({ files: { 'a é\t.txt': 'old', gone: 'x', run: 'same', untouched: 'u' } });
  const base = p.git('rev-parse', 'HEAD');
  const binary = Buffer.from([0, 255, 10, 13]);
  const many = Array.from({ length: 300 }, (_, n) => `many/${1000 + n}`);
  fs.chmodSync(path.join(p.repo, 'run'), 0o755);
  p.commit({ 'a é\t.txt': binary, gone: null, ...Object.fromEntries(many.map((name) => [name, name])) });
  p.git('update-index', '--add', '--cacheinfo', `160000,${base},sub`);
  p.git('commit', '--quiet', '--message', 'Add a submodule');
  const records = [
    `100644 ${sha256('old')} 100644 ${sha256(binary)} a é\t.txt\0`,
    `100644 ${sha256('x')} - - gone\0`,
    ...many.map((name) => `- - 100644 ${sha256(name)} ${name}\0`),
    `100644 ${sha256('same')} 100755 ${sha256('same')} run\0`,
    `- - 160000 ${base} sub\0`,
  ];
  expect(await diffHash(await Repo.find(p.repo), base, p.git('rev-parse', 'HEAD'))).toBe(sha256(records.join('')));
});

test.each([
  ['at f (/srv/my repo/src/a.js:3:1)', 'at f (<local>/src/a.js:3:1)'],
  ['file:///srv/my%20repo/a.js', '<local>/a.js'],
  ['cc -I/srv/my repo/include', 'cc -I<local>/include'],
  [`PATH=${os.tmpdir()}/gone/bin:/usr/bin/env`, 'PATH=<local>/bin:/usr/bin/env'],
  ['File "/usr/lib/python3/case.py", line 3', 'File "<local>/case.py", line 3'],
  ['GET /api/users/1 at https://a.example/usr/lib/x', 'GET /api/users/1 at https://a.example/usr/lib/x'],
  ['src/usr/lib/a.js **/usr/lib/x 2>/dev/null', 'src/usr/lib/a.js **/usr/lib/x 2>/dev/null'],
  [`echo >${os.tmpdir()}/gone/log`, 'echo ><local>/log'],
])('%s is masked as %s', (text, expected) => {
  expect(masked({ problems: [text] }, '/srv/my repo', { env: [], copy: [] })).toEqual({ problems: [expected] });
  expect(fitsMask(expected, text)).toBe(true);
  expect(fitsMask(expected, `${text}; more`)).toBe(false);
});

test("masking leaves a test's name alone, so that a rerun finds the test", () => {
  const claim = { tests: ['GET /app/users in production', 'reads /usr/lib/x'] };
  expect(masked(claim, '/app', { env: ['MODE=production'], copy: [] })).toEqual(claim);
});

test('an approval holds though it quotes a path, but only for its own phase, veto and key', async () => {
  const p = project();
  const [own, other] = ['own', 'other'].map((name) => makeKey(path.join(p.root, name), { isAttended: false }));
  const statement = `Loki approval, format 1\nrun run\nquestion Q1\nphase S01\nnext "see ${p.repo}/a"\n`;
  const signature = sign(statement, path.join(p.root, 'own'), 'loki-approval', false);
  const judge = async (change, approver = publicKeyIn(own)) => {
    const approvals = [{ question: 'Q1', phase: 'S01', lifts: null, isVoid: false, statement, signature, ...change }];
    const receipt = masked({ ...receiptSaying('word'), approvers: [approver], approvals }, p.repo, {
      env: [`APPROVER_KEY=${approver}`],
      copy: [],
    });
    const envelope = signReceipt(receipt, generateKeyPairSync('ed25519').privateKey);
    p.write({ 'receipt.json': JSON.stringify(receipt), 'receipt.dsse.json': JSON.stringify(envelope) });
    const { checks } = await verifyReceipt(p.repo, '.', { signer: envelope.signatures[0].keyid });
    return checks.find(({ id }) => id === 'approvals').status;
  };
  expect.soft(await judge({})).toBe('pass');
  expect.soft(await judge({ phase: 'S08' })).toBe('fail');
  expect.soft(await judge({ lifts: 'F1' })).toBe('fail');
  expect.soft(await judge({}, `${publicKeyIn(other)}\napprover ${publicKeyIn(own)}`)).toBe('fail');
});
