import { createHash, createPublicKey, verify } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { dsse } from '@sigstore/core';
import { expect, test } from 'vitest';
import { RULES_REVISION } from '../../src/core/checks/revision.ts';
import { feature, LIBRARY, library } from '../support/library.js';
import { exits, fact, project } from '../support/project.js';

const FILES = ['receipt.json', 'receipt.dsse.json', 'receipt.md', 'receipt.html'];
const sha256 = (data) => createHash('sha256').update(data).digest('hex');
const contents = (p) => FILES.map((name) => p.read(path.join(p.runFolder(), name)));

test('a run ends with a whole receipt, signed as an in-toto statement, which resume writes again', async () => {
  const p = library({ 2: {} }, { script: { usage: { usd: 0.25, inputTokens: 1200 } } });
  const { receipt: file, branch, run } = exits(await p.build(), 0);
  const receipt = p.receipt();
  const added = Object.entries(feature(2)).map(([name, text]) => `- - 100644 ${sha256(text)} ${name}\0`);
  expect(receipt).toMatchObject({
    base: p.git('rev-parse', 'main'),
    head: p.git('rev-parse', branch),
    diffSha256: sha256(added.join('')),
    journal: { events: p.events().length, hash: p.events().at(-1).hash },
    inputs: { commands: { test: 'node --test' }, claims: [{ requirement: 'R2', tests: ['add2 works'] }] },
  });
  expect(receipt.isolation).toContain('no sandbox');
  expect(receipt.calls[0]).toMatchObject({ step: 'plan', usd: 0.25, inputTokens: 1200, outputTokens: null });

  const key = exits(await p.loki('receipt', 'key', '--json'), 0);
  const { payloadType, payload, signatures } = JSON.parse(contents(p)[1]);
  const bytes = Buffer.from(payload, 'base64');
  const signed = dsse.preAuthEncoding('application/vnd.in-toto+json', bytes);
  expect(verify(null, signed, createPublicKey(key.publicKey), Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
  expect([payloadType, signatures[0].keyid]).toEqual(['application/vnd.in-toto+json', key.fingerprint]);
  expect(JSON.parse(bytes)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ name: branch, digest: { gitCommit: receipt.head } }, { digest: { sha256: receipt.diffSha256 } }],
    predicate: receipt,
  });

  expect(exits(await p.loki('receipt', 'show', '--json'), 0)).toEqual(receipt);
  expect(exits(await p.loki('receipt', 'show', file, '--json'), 0)).toEqual(receipt);
  expect((await p.loki('receipt', 'list')).stdout).toBe(`${run}  VERIFIED  Adders\n`);

  const whole = contents(p);
  exits(await p.loki('apply'), 0);
  for (const lost of [FILES, ['receipt.dsse.json', 'receipt.html']]) {
    for (const name of lost) fs.rmSync(path.join(p.runFolder(), name));
    exits(await p.loki('resume'), 0);
    expect(contents(p)).toEqual(whole);
  }

  p.write({ [file]: JSON.stringify({ ...receipt, title: 'Forged' }) });
  expect(exits(await p.loki('receipt', 'show', run, '--json'), 0)).toEqual({ ...receipt, diffSha256: null });
  expect(exits(await p.loki('receipt', 'show', file, '--json'), 2).error).toContain('differs in title');
  expect(exits(await p.loki('receipt', 'list', '--json'), 0)).toEqual({
    receipts: [],
    unreadable: [expect.stringContaining('was edited')],
  });
  exits(await p.loki('resume'), 0);
  expect(contents(p)).toEqual(whole);
});

test('no local path and no value of a variable reaches a receipt, and a rerun still finds them', async () => {
  const p = project({ files: LIBRARY, config: null, env: { INHERITED: 'from-the-shell' } });
  const tool = path.join(p.root, 'tools', 'lint.sh');
  const commands = { test: 'node --test', lint: `sh ${tool}` };
  p.write({
    [tool]: `[ -f src/add2.js ] && [ "$TOKEN" = s3cret=value ] || exit 0\necho "error: $TOKEN $INHERITED $HOME/x $0 $PWD"; exit 1\n`,
  });
  p.commit({
    'loki.yaml': JSON.stringify({ sandbox: 'off', commands, checks: { env: ['TOKEN=s3cret=value', 'INHERITED'] } }),
  });

  const receipt = exits(await p.verify(feature(2), '--expect-change', 'test/old*'), 2);
  expect(receipt).toMatchObject({
    expectedChanges: ['test/old*'],
    inputs: { revision: RULES_REVISION, checks: { env: ['TOKEN', 'INHERITED'] } },
  });
  expect(fact(receipt, 'lint').problems[0]).toContain('error: <TOKEN> <INHERITED> <local>/x <local>/lint.sh .');
  for (const text of contents(p))
    for (const secret of [p.root, 's3cret', 'from-the-shell']) expect(text).not.toContain(secret);

  const check = exits(await p.loki('receipt', 'verify', receipt.receipt, '--rerun', '--json'), 0);
  expect(check).toMatchObject({ valid: true, headline: 'NOT VERIFIED' });
});

test('processes that start at once agree on one private key, and a damaged key is never replaced', async () => {
  const p = project();
  const keys = await Promise.all([1, 2, 3, 4].map(() => p.loki('receipt', 'key', '--json')));
  expect(new Set(keys.map((result) => exits(result, 0).fingerprint)).size).toBe(1);
  const folder = path.join(p.home, '.local/state/loki/keys');
  const file = path.join(folder, 'receipt.pem');
  expect([fs.readdirSync(folder), fs.statSync(file).mode & 0o777]).toEqual([['receipt.pem'], 0o600]);

  p.write({ [file]: 'half a key' });
  expect(exits(await p.loki('receipt', 'key', '--json'), 3).remedy).toContain('Restore it');
  expect(p.read(file)).toBe('half a key');
  expect((await p.loki('receipt', 'list')).stdout).toContain('no receipt here yet');
});
