import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readIfExists } from '../../src/system/files.ts';
import { processTable } from '../../src/system/process/table.ts';
import { feature, honest, library, testOf } from '../support/library.js';
import { githubToken, noise } from '../support/made-up-secrets.js';
import { exits, fact, LOKI, pathsIn, ROOT, tempFolder, until } from '../support/project.js';

/** A PATH on which `bwrap` is this script. */
function withBwrap(script) {
  const bin = tempFolder();
  fs.writeFileSync(path.join(bin, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${bin}:${process.env.LOKI_TEST_PATH}` };
}

test('a sandbox that does not hold is not trusted: `required` refuses, and `auto` warns', async () => {
  const env = withBwrap('while [ "$1" != -- ]; do shift; done; shift; exec "$@"');
  const p = library(undefined, { env, config: { sandbox: 'required' } });
  const refused = await p.build();
  expect(exits(refused, 3).remedy).toBeTruthy();
  expect(refused.stderr).toMatch(/requires a sandbox.*let a write outside through/);
  expect(p.calls()).toEqual([]);

  p.commit({ 'loki.yaml': p.read('loki.yaml').replace('required', 'auto') });
  expect((await p.loki('doctor')).stdout).toContain('let a write outside through');
  expect((await p.verify({ 'README.md': 'Adders.\n' })).stderr).toMatch(/There is no sandbox.*let a write outside/);
});

test.each(['.git/hooks', '~'])('checks.writable cannot name %s', async (folder) => {
  const p = library(undefined, { config: { sandbox: 'auto', checks: { writable: [folder] } } });
  fs.mkdirSync(`${p.home}/.local/state/loki`, { recursive: true });
  const result = await p.build();
  exits(result, 3);
  expect(result.stderr).toContain(`checks.writable names ${folder}`);
  expect(fs.existsSync(path.join(p.repo, '.loki'))).toBe(false);
});

test('a test that passed without the sandbox runs again in it, and the gap names the setting that it needs', async () => {
  const server = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const database = `require('node:test')('reaches the database', () =>
    require('node:events').once(require('node:net').connect(${server.address().port}, '127.0.0.1').resume(), 'close'));\n`;
  const p = library(undefined, { files: { 'test/db.test.js': database, '.gitignore': 'loki.yaml\n' } });
  const change = { 'README.md': 'Adders.\n' };
  expect(fact((await p.verify(change)).json, 'tests').status).toBe('pass');

  p.write({ 'loki.yaml': p.read('loki.yaml').replace('"off"', '"required"') });
  const { gaps } = fact((await p.loki('verify', '--base', 'main', '--json')).json, 'tests');
  expect(gaps).toMatchObject([{ id: 'tests-red-on-base', remedy: expect.stringContaining('`checks.network: true`') }]);
});

test('secrets reach no prompt, log, journal or receipt', async () => {
  const [secret, token] = [noise(24, 'value'), githubToken()];
  const leak = '  assert.fail(process.env.SERVICE_TOKEN);\n';
  const moves = [
    { ...honest(2, { 'test/add2.test.js': testOf(2, leak) }, { summary: `Used ${token}` }), stdout: secret },
    honest(2),
  ];
  const p = library(
    { 2: { moves } },
    { env: { SERVICE_TOKEN: secret }, config: { checks: { env: ['SERVICE_TOKEN'] } } },
  );
  const result = await p.build();
  exits(result, 0);
  expect(p.calls('build')[1].prompt).toContain('<SERVICE_TOKEN>');
  const files = fs.readdirSync(p.runFolder(), { recursive: true }).map((name) => path.join(p.runFolder(), name));
  const kept = files.filter((file) => fs.statSync(file).isFile()).map(p.read);
  const all = [...kept, result.stdout, result.stderr].join('\n');
  expect(all).toContain('Used <secret>');
  expect([all.includes(secret), all.includes(token)]).toEqual([false, false]);
});

test('for an ordinary user too, a test cannot read keys, and does not outlive a killed Loki', async () => {
  const mark = noise(16, String(process.pid));
  const p = library(undefined, { config: { sandbox: 'required', checks: { env: [`MARK=${mark}`] } } });
  // Loki's own folder and the tests' PATH may be closed to that user.
  for (const part of ['dist', 'kit', 'package.json'])
    fs.cpSync(path.join(ROOT, part), path.join(p.root, 'loki', part), { recursive: true });
  const waits = `const fs = require('node:fs');
    require('node:test')('waits', () => {
      fs.writeFileSync('seen', String(fs.existsSync(${JSON.stringify(`${p.home}/.ssh/id`)})) + process.getuid() + /^Max processes +\\d/m.test(fs.readFileSync('/proc/self/limits', 'utf8')));
      return new Promise(() => setInterval(() => {}, 1000));
    });\n`;
  p.write({ [`${p.home}/.ssh/id`]: 'private' });
  p.git('checkout', '--quiet', '-b', 'change');
  p.commit({ ...feature(2), 'test/waits.test.js': waits });
  const PATH = path.join(p.root, 'bin');
  fs.mkdirSync(PATH);
  for (const name of ['git', 'node', 'bwrap', 'flock', 'prlimit'])
    fs.symlinkSync(fs.realpathSync(path.join(p.env.PATH, name)), path.join(PATH, name));
  const uid = process.getuid() || 54321;
  if (process.getuid() === 0) p.sh('chown', '-hR', `${uid}:${uid}`, p.root);
  const loki = path.join(p.root, 'loki', path.relative(ROOT, LOKI));
  const asUser = { env: { PATH }, ...(process.getuid() === 0 && { uid, gid: uid }) };
  const run = p.start(process.execPath, [loki, 'verify', '--base', 'main'], asUser);

  const worktrees = () => p.workFolders().flatMap(pathsIn);
  const seen = () =>
    worktrees()
      .map((folder) => readIfExists(path.join(folder, 'seen')))
      .join('');
  const alive = () => processTable().filter((row) => row.environment().includes(`MARK=${mark}`)).length;
  await until('the test runs', () => run.child.exitCode !== null || seen());
  expect(seen() || (await run).stderr).toBe(`false${uid}true`);
  expect(alive()).toBeGreaterThan(0);
  run.child.kill('SIGKILL');
  await until('the test has ended', () => alive() === 0);
});
