import { createHash, generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { signReceipt } from '../../src/app/receipts/file.ts';
import { feature, LIBRARY, library, wrong } from '../support/library.js';
import { exits, isAlive, LOKI, project } from '../support/project.js';

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ id, status }) => [id, status]));
const detail = ({ checks }, wanted) => checks.find(({ id }) => id === wanted).detail;

/** Signs a changed receipt with a key that nobody knows. */
function forge(p, receipt) {
  const envelope = signReceipt(receipt, generateKeyPairSync('ed25519').privateKey);
  const file = path.join(p.root, 'forged.json');
  p.write({ [file]: JSON.stringify(receipt), [path.join(p.root, 'forged.dsse.json')]: JSON.stringify(envelope) });
  return { file, signer: envelope.signatures[0].keyid };
}

test('another clone, under another home, checks a receipt and derives its facts again', async () => {
  const p = library();
  const { receipt: file, branch } = exits(await p.build(), 0);
  const [clone, home, keyFile] = ['a clone', 'other home', 'dev.pub'].map((name) => path.join(p.root, name));
  p.git('clone', '--quiet', p.repo, clone);
  p.write({
    [keyFile]: (await p.loki('receipt', 'key')).stdout.replaceAll('\n', '\r\n'),
    [path.join(home, '.gitconfig')]:
      '[diff]\nnoprefix = true\nalgorithm = patience\n[core]\nabbrev = 5\nautocrlf = true\n',
  });
  const there = (...args) =>
    p.start(process.execPath, [LOKI, 'receipt', 'verify', file, ...args], { cwd: clone, env: { HOME: home } });

  const here = exits(await p.loki('receipt', 'verify', file, '--json'), 0);
  expect(here).toMatchObject({ valid: true, trusted: true, headline: 'VERIFIED' });
  const unknown = exits(await there('--rerun', '--json'), 0);
  expect(unknown).toMatchObject({ trusted: false, signer: here.signer });
  expect(statuses(unknown)).toMatchObject({
    signature: 'pass',
    signer: 'gap',
    diff: 'pass',
    branch: 'pass',
    rerun: 'pass',
  });
  expect(detail(unknown, 'signer')).toContain('Nobody that you know vouches for the rest');
  expect(p.sh('find', home, '-type', 'f')).toBe(path.join(home, '.gitconfig'));
  for (const key of [keyFile, here.signer]) expect(exits(await there('--signer', key, '--json'), 0).trusted).toBe(true);
  expect(exits(await there('--signer', 'spec.md', '--json'), 3).error).toContain('no Ed25519 public key');
  exits(await p.loki('receipt', 'verify', file, '--signer', 'f'.repeat(64)), 2);

  const later = p.git('commit-tree', `${branch}^{tree}`, '-p', branch, '-m', 'Later');
  p.git('update-ref', `refs/heads/${branch}`, later);
  p.git('-C', clone, 'fetch', '--quiet');
  const moved = exits(await there('--rerun', '--json'), 2);
  expect(detail(moved, 'branch')).toContain(`origin/${branch} has moved to ${later.slice(0, 12)}`);
  expect(statuses(moved).rerun).toBe('n/a');
});

test('drift is named, and a branch that was deleted or not yet pushed is none', async () => {
  const p = project({ files: LIBRARY, config: { commands: { test: 'node --test' } } });
  const { receipt: file, base, head } = exits(await p.verify(feature(2)), 0);
  const check = async (code) => statuses(exits(await p.loki('receipt', 'verify', file, '--json'), code));

  p.git('remote', 'add', 'up/stream', p.repo);
  p.git('update-ref', 'refs/remotes/up/stream/change', base);
  expect((await check(0)).branch).toBe('pass');
  const later = p.commit({ 'later.txt': 'unchecked' });
  expect((await check(2)).branch).toBe('fail');
  p.git('checkout', '--quiet', 'main');
  p.git('branch', '-D', 'change');
  p.git('remote', 'remove', 'up/stream');
  expect((await check(0)).branch).toBe('n/a');
  p.git('replace', head, later);
  expect((await check(2)).diff).toBe('fail');
  expect(statuses(exits(await project().loki('receipt', 'verify', file, '--json'), 2)).commits).toBe('fail');

  for (const bad of ['package.json', 'src/add1.js', 'nothing.json', 'src'])
    expect(exits(await p.loki('receipt', 'verify', bad, '--json'), 3).remedy).toContain('receipt.json');
});

test("a stranger's receipt is untrusted, cannot choose what runs, and is refuted by a rerun", async () => {
  const p = project({ files: LIBRARY, config: { commands: { test: 'node --test' } } });
  exits(await p.verify(feature(2, 'return x;')), 2);
  const real = p.receipt();
  const facts = real.facts.map((fact) => (fact.status === 'fail' ? { ...fact, status: 'pass', problems: [] } : fact));
  const green = { ...real, headline: 'VERIFIED', failures: [], facts };

  const { file } = forge(p, green);
  const result = await p.loki('receipt', 'verify', file);
  expect([result.code, result.stdout.split('\n')[0]]).toEqual([2, expect.stringContaining('UNTRUSTED')]);
  expect((await p.loki('receipt', 'show', file)).stderr).toContain('untrusted');
  const refuted = detail(exits(await p.loki('receipt', 'verify', file, '--rerun', '--json'), 2), 'rerun');
  expect(refuted).toContain('tests: the receipt says pass, the rerun fail');
  expect(refuted).toContain('The headline: the receipt says VERIFIED, the rerun NOT VERIFIED');

  const trace = path.join(p.root, 'ran');
  const command = `touch ${trace}`;
  const requirement = {
    id: 'R1',
    text: '',
    lines: [],
    proof: 'command',
    command,
    status: 'pass',
    evidence: [],
    tasks: [],
  };
  for (const [inputs, named] of [
    [{ commands: { test: command } }, command],
    [{ commands: { test: '' } }, 'skip test'],
    [{ commands: {} }, 'skip test'],
    [{ plannedCommands: { lint: command } }, command],
    [{ claims: [{ requirement: 'R1', tests: [], unchanged: false }] }, command],
    [{ checks: { env: ['API_KEY'], copy: [] } }, 'API_KEY'],
    [{ checks: { env: [], copy: ['.env'] } }, '.env'],
    [{ checks: { env: [], copy: [], probeMinutes: 1e-9 } }, 'lower checks.probeMinutes'],
    [{ checks: { env: [], copy: ['../home'] } }, 'outside the repository'],
  ]) {
    forge(p, { ...green, requirements: [requirement], inputs: { ...green.inputs, ...inputs } });
    expect(exits(await p.loki('receipt', 'verify', file, '--rerun', '--json'), 3).error).toContain(named);
  }

  // Nor can it grant itself more through a base of its own making.
  const checks = { env: ['API_KEY'], copy: [] };
  const base = p.commit({ 'loki.yaml': JSON.stringify({ checks }) });
  p.git('reset', '--hard', '--quiet', real.head);
  const commits = { branch: 'theirs', base, head: base, diffSha256: createHash('sha256').digest('hex') };
  forge(p, { ...green, ...commits, inputs: { ...green.inputs, commands: {}, checks } });
  expect(exits(await p.loki('receipt', 'verify', file, '--rerun', '--json'), 3).error).toContain('API_KEY');
  expect(fs.existsSync(trace)).toBe(false);

  const { signer } = forge(p, { ...green, inputs: { ...green.inputs, commands: { test: command } } });
  exits(await p.loki('receipt', 'verify', file, '--rerun', '--signer', signer), 2);
  expect(fs.existsSync(trace)).toBe(true);
});

test('a stranger cannot hide a gap by claiming older rules, nor pass with nothing to rerun', async () => {
  const p = project({ files: LIBRARY, config: { commands: { test: 'node --test' } } });
  exits(await p.verify(feature(2, 'if (x > 1e6) return 0;\n  return x + 2;')), 1);
  const real = p.receipt();
  const facts = real.facts.map((fact) => (fact.status === 'gap' ? { ...fact, status: 'pass', gaps: [] } : fact));
  const rerunOf = async (receipt) =>
    statuses(exits(await p.loki('receipt', 'verify', forge(p, receipt).file, '--rerun', '--json'), 2));

  const green = { ...real, headline: 'VERIFIED', gaps: [], facts, inputs: { ...real.inputs, revision: undefined } };
  expect(await rerunOf(green)).toMatchObject({ signer: 'fail', rerun: 'pass', rules: 'gap' });
  expect(await rerunOf({ ...real, headline: 'NOT VERIFIED', facts: [] })).toMatchObject({ signer: 'fail' });
});

test('a rerun uses no cached pass or dependency, and Ctrl-C leaves nothing behind', async () => {
  const p = project({ files: { ...LIBRARY, '.gitignore': 'node_modules\n' }, config: null });
  const setup =
    'mkdir node_modules && touch node_modules/x && if [ -f "$HOME/hang" ]; then sleep 600 & echo $! > "$HOME/../hung"; wait; fi';
  p.commit({ 'loki.yaml': JSON.stringify({ sandbox: 'off', commands: { setup, test: 'node --test' } }) });
  const { receipt: file } = exits(await p.verify(feature(2)), 0);
  const stored = () => fs.readdirSync(path.join(p.home, '.local/state/loki'), { recursive: true }).sort();
  const before = stored();

  p.write({ [path.join(p.home, 'hang')]: '' });
  const running = p.loki('receipt', 'verify', file, '--rerun', '--json');
  const pid = await p.reached('hung');
  expect(exits(await p.loki('clean', '--json'), 0).kept.map(({ reason }) => reason)).toContain('a rerun is running');
  running.child.kill('SIGINT');
  expect(exits(await running, 4).error).toContain('stopped');
  expect(isAlive(pid)).toBe(false);
  expect(stored()).toEqual(before);
});

test('the receipt of a run with a blocked task holds, and a rerun agrees that it is not verified', async () => {
  const p = library({ 2: {}, 3: { moves: [wrong(3)] } }, { config: { limits: { attempts: 1 } } });
  const { receipt: file } = exits(await p.build(), 2);
  const check = exits(await p.loki('receipt', 'verify', file, '--rerun', '--json'), 0);
  expect([check.headline, statuses(check).rerun]).toEqual(['NOT VERIFIED', 'pass']);
  expect(p.receipt().requirements.map(({ status }) => status)).toEqual(['pass', 'fail']);

  p.write({ [file]: JSON.stringify({ ...p.receipt(), headline: 'VERIFIED' }) });
  const edited = exits(await p.loki('receipt', 'verify', file, '--json'), 2);
  expect(edited).toMatchObject({ valid: false, trusted: false, headline: null });
});
