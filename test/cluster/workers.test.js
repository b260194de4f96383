import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { cluster, otherLoki, SECRET } from '../support/cluster.js';
import { browseDashboard } from '../support/dashboard.js';
import { onMachine } from '../support/programs.js';
import { AGENT, exits, isAlive, LOKI, project, until } from '../support/project.js';
import { freeAddress, notes, startTemporal } from '../support/temporal.js';

let temporal;
beforeAll(async () => {
  temporal = await startTemporal();
});
afterAll(() => temporal?.stop());

const tree = (p) => p.git('rev-parse', `${p.receipt().head}^{tree}`);

test('twelve tasks come to the tree of a local run, though two workers and the conductor fail', async () => {
  const task = (n) => ({ dependsOn: n > 3 ? ['T1', 'T2', 'T3'] : [] });
  const held = (more = () => ({})) =>
    notes(12, { task, move: (n) => (n > 3 ? { waitFor: 'rest' } : { waitFor: 'first', ...more(n) }) });
  const p = cluster(temporal.address, held());
  const late = held((n) => ({ write: { [`notes/${n}.txt`]: 'From a lost worker\n' } })).script;
  const [killed, frozen, sound] = await Promise.all([
    p.worker('killed'),
    p.worker('frozen', { moves: late }),
    p.worker('sound'),
  ]);

  const first = p.run();
  await until('each worker is building', () => [killed, frozen, sound].every((worker) => worker.builds().length === 1));
  killed.child.kill('SIGKILL');
  frozen.child.kill('SIGSTOP');
  first.child.kill('SIGKILL');
  await first;
  frozen.release('first');
  await until("the frozen worker's agent has finished", () => frozen.builds('end').length === 1);

  const resumed = p.loki('resume', '--json');
  await until('the run has resumed', () => p.events('run.resumed').length === 1);
  sound.release('first');
  await until('the first three tasks have replies', () => p.events('call.finished').length >= 4);
  const handedIn = p.events('call.finished').slice(1);
  expect(handedIn, frozen.said()).toMatchObject(Array(3).fill({ outcome: 'replied', worker: 'sound' }));
  frozen.child.kill('SIGCONT');
  await until('the late worker is done', () => /call-[234]: (dropped|handed in)/.test(frozen.said()));
  const [orphan] = killed.builds();
  const back = await p.worker('killed');
  expect(isAlive(orphan.pid)).toBe(false);
  await until('all three build again', () => frozen.builds().length > 1 && back.builds().length > 0);
  for (const worker of [back, frozen, sound]) worker.release('rest');
  const { code } = await resumed;

  const { spec, script } = notes(12, { task });
  const local = project({ files: { 'spec.md': spec }, script, config: null });
  const agents = [{ type: 'command', run: ['node', AGENT, path.join(local.root, 'script.json')] }];
  local.write({ 'loki.yaml': JSON.stringify({ agents, commands: { test: '' }, sandbox: 'off' }) });
  exits(await local.build('--playbook', 'quick'), code);
  const notesOf = (run) => run.git('grep', '--no-color', '-h', '', tree(run), '--', 'notes');
  expect(notesOf(p), JSON.stringify(p.receipt().calls)).toBe(notesOf(local));
  expect(tree(p)).toBe(tree(local));
  expect(p.git('ls-tree', '--name-only', `${tree(p)}:notes`).split('\n')).toHaveLength(12);

  const receipt = p.receipt();
  expect(receipt.headline).toBe(local.receipt().headline);
  expect(receipt.failures).toEqual([]);
  expect(receipt.tasks.map(({ status, attempts }) => [status, attempts])).toEqual(Array(12).fill(['done', 1]));
  expect(receipt.calls.map(({ outcome }) => outcome)).toEqual(Array(13).fill('replied'));
  const moved = receipt.calls.slice(1, 4);
  expect(moved.map(({ worker }) => worker)).toEqual(['sound', 'sound', 'sound']);
  expect(moved.filter(({ lost }) => lost)).toHaveLength(2);
  expect(receipt.caveats.join()).toContain('2 calls began again');
  const built = [...sound.builds(), ...back.builds(), ...frozen.builds().slice(1)].map((call) => call.task);
  expect(built.sort()).toEqual(receipt.tasks.map(({ id }) => id).sort());

  expect(new Set(receipt.facts.map(({ worker }) => worker))).toEqual(new Set(['conductor']));
  for (const { checkedBy } of receipt.tasks) expect(['killed', 'frozen', 'sound']).toContain(checkedBy);
  expect(p.read(path.join(p.runFolder(), 'receipt.md'))).toContain('command on sound');
  exits(await p.loki('receipt', 'verify', path.join(p.runFolder(), 'receipt.json'), '--rerun', '--json'), 0);

  expect(p.remoteRefs()).toEqual(['refs/heads/main']);
  expect(p.leftovers()).toEqual([]);
  const everSent = p.sh('sh', '-c', 'git -C "$0" cat-file --batch --batch-all-objects | grep -a \'^{"\'', p.remote);
  expect(everSent).toContain('Write note 12');
  for (const own of [SECRET, '_TOKEN', '/only/on/the/conductor']) expect(everSent).not.toContain(own);
  const job = await temporal.client.activity.getHandle(`loki/${receipt.run}/call-2`).describe({ includeInput: true });
  expect(await job.getInput()).toEqual([{ run: receipt.run, parcel: expect.stringMatching(/^[0-9a-f]{40}$/) }]);
});

test('stop reaches a worker with or without a conductor, and an agent that no worker has fails over', async () => {
  const move = () => ({ shell: `echo '{"usage": {"costUsd": 1}}'`, touch: '../writing', waitFor: 'go' });
  const p = cluster(temporal.address, notes(1, { move }), {
    agents: [{ type: 'claude' }, { type: 'command', run: ['elsewhere'] }],
    workers: { waitSeconds: 0 },
  });
  const worker = await p.worker('only');
  const doctor = async () => (await p.loki('doctor', '--json')).json.checks.find(({ name }) => name === 'workers');
  await until('the doctor sees the worker', async () => (await doctor()).status === 'warning');
  expect((await doctor()).detail).toMatch(/^only: Loki .*; no sandbox; command\nNo worker has the agent claude\.$/);

  for (const isKilled of [false, true]) {
    const run = isKilled ? p.loki('resume', '--json') : p.run();
    const agent = await p.reached('writing');
    fs.rmSync(path.join(p.root, 'writing'));
    if (isKilled) await (run.child.kill('SIGKILL') && run);
    exits(await p.loki('stop'), 0);
    await run;
    expect(isAlive(agent)).toBe(false);
    const { outcome, work, worker: by } = p.events('call.finished').at(-1);
    expect([outcome, by]).toEqual(['interrupted', 'only']);
    expect(p.git('show', `${work.commit}:notes/1.txt`)).toBe('Note 1');
    expect(p.remoteRefs()).toEqual(['refs/heads/main']);
  }
  expect(p.events('call.finished')[0]).toMatchObject({
    outcome: 'unusable',
    detail: expect.stringContaining('No worker has the agent claude'),
  });

  // A worker that is told to end hands its job on.
  const last = p.loki('resume', '--json');
  const agent = await p.reached('writing');
  const next = await p.worker('next');
  next.release('go');
  worker.child.kill('SIGTERM');
  exits(await worker.done, 0);
  expect(isAlive(agent)).toBe(false);
  await last;
  expect(p.receipt().tasks).toMatchObject([{ status: 'done', attempts: 1, checkedBy: 'next' }]);
  // Two calls were stopped, and the third was tried twice.
  expect(p.receipt().cost.usd).toBe(4);
});

test('a run that requires the sandbox is served only in one, and the receipt says what held', async () => {
  const { spec, script } = notes(1);
  const p = cluster(temporal.address, { spec, script }, { sandbox: 'required', workers: { waitSeconds: 0 } });
  const bare = await p.worker('bare');
  const doctor = async () => (await p.loki('doctor')).stdout;
  await until('the doctor sees the worker', async () => (await doctor()).includes('requires a sandbox'));
  expect(exits(await p.run(), 3).error).toBe('This run requires a sandbox, and no worker has one.');

  const answer = `cat >/dev/null; if [ "$LOKI_STEP" = plan ]; then echo "$PLAN"; else mkdir notes; echo Note >notes/1.txt; echo '{"summary":"Written."}'; fi`;
  const agents = [
    { type: 'command', run: ['sh', '-c', answer], env: [`PLAN=${JSON.stringify(script.plan[0].reply)}`] },
  ];
  await p.worker('boxed', { own: { agents, sandbox: 'required' } });
  await until('the doctor sees the second worker', async () => (await doctor()).includes('boxed'));
  await p.run();
  expect(p.receipt().tasks).toMatchObject([{ status: 'done', checkedBy: 'boxed' }]);
  expect(p.receipt().isolation).not.toMatch(/none|partial/);
  expect(bare.said()).not.toContain('started');
  const { audit, sees, follow } = await browseDashboard(p);
  await follow('Notes');
  await follow(/^T1: pass/);
  await sees('by the worker boxed', '.call');
  await sees('notes/1.txt', '.file');
  await audit('worker');

  const config = JSON.parse(p.read('loki.yaml'));
  p.write({ 'loki.yaml': JSON.stringify({ ...config, sandbox: 'auto', agents: [{ ...agents[0], name: 'open' }] }) });
  await p.worker('unboxed', { own: { agents: [{ ...agents[0], name: 'open' }] } });
  await until('the doctor sees the third worker', async () => (await doctor()).includes('unboxed'));
  await p.run();
  expect(p.receipt().isolation).toMatch(/^partial/);
});

test('a worker and a conductor reach the server through mutual TLS', async () => {
  const p = cluster(temporal.address, notes(1));
  const [key, cert] = ['key.pem', 'cert.pem'].map((file) => path.join(p.root, file));
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=temporal.test';
  const extensions = ['subjectAltName=DNS:temporal.test', 'basicConstraints=CA:FALSE'].flatMap((one) => [
    '-addext',
    one,
  ]);
  p.sh(onMachine('openssl', 'openssl'), ...request.split(' '), ...extensions, '-keyout', key, '-out', cert);
  const [host, port] = temporal.address.split(':');
  const terms = { key: p.read(key), cert: p.read(cert), ca: p.read(cert), requestCert: true, ALPNProtocols: ['h2'] };
  const proxy = tls.createServer(terms, (socket) =>
    pipeline(socket, net.connect(port, host), socket, () => socket.destroy()),
  );
  await once(proxy.listen(0, host), 'listening');
  onTestFinished(() => void proxy.close());
  Object.assign(p.env, {
    TEMPORAL_ADDRESS: `${host}:${proxy.address().port}`,
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_CERT_PATH: cert,
    TEMPORAL_TLS_CLIENT_KEY_DATA: p.read(key),
  });
  await p.worker('far');
  await until('the doctor sees the worker', async () => (await p.loki('doctor')).stdout.includes('far: Loki'));
  expect((await p.loki('doctor')).stdout).toMatch(/✓ workers +far: Loki/);
});

test('what is missing is named, and no run is begun', async () => {
  const p = cluster(temporal.address, notes(1), { workers: { waitSeconds: 0 } });
  const START = ['start', 'spec.md', '--yes', '--json'];
  const error = async (args, { loki = LOKI, env } = {}) =>
    exits(await p.start(process.execPath, [loki, ...args], { env }), 3).error;
  const nowhere = await freeAddress();
  const loki = otherLoki();
  await Promise.all(
    [START, ['worker', '--json']].map(async (args) => {
      expect(await error(args, { loki })).toBe("Workers need Temporal's SDK, which is not installed.");
      expect(await error(args, { env: { TEMPORAL_ADDRESS: nowhere } })).toContain(`Temporal at ${nowhere}`);
    }),
  );
  expect(await error(START, { env: { TEMPORAL_NAMESPACE: 'absent' } })).toMatch(/Namespace absent is not found/);
  expect(await error(START)).toMatch(/^No worker serves the queue/);

  await p.worker('old', { loki: otherLoki('0.0.1') });
  await until('the old worker is named', async () =>
    /^No worker runs Loki .*: old runs 0\.0\.1/.test(await error(START)),
  );
  p.git('remote', 'remove', 'origin');
  expect(await error(START)).toContain('failed on the remote "origin"');
  expect(fs.existsSync(path.join(p.repo, '.loki/runs'))).toBe(false);
});
