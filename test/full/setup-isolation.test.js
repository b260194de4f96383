// What a change's install script or a builder can reach and leave. Every server is the test's own.
// Loki takes 127.0.0.2 for another machine.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeFailure } from '../../src/checks/failures.ts';
import { Checkout } from '../../src/workspace/checkout.ts';
import { setUp } from '../../src/workspace/setup/set-up.ts';
import { honest, LIBRARY, NO_PROBES, planFor, specFor } from '../support/library.js';
import { exits, project } from '../support/project.js';
import { site } from '../support/site.js';

async function server(...address) {
  const asked = [];
  const listener = http.createServer(({ url }, response) => {
    asked.push(url);
    response.end('binary');
  });
  await once(listener.listen(...address), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  return { asked, host: `${address[1]}:${listener.address().port}` };
}
const remote = () => server(0, '127.0.0.2');
const local = () => server(0, '127.0.0.1');
const get = ({ host }, flags = '') => `curl -sSf ${flags} http://${host}/ >>downloads`;

/** `install` commits a change on the base, and sets it up in a new checkout. */
async function projectWith(files, { setup = 'sh install.sh', allowedHosts, env, ...settings } = {}) {
  const { p, site: base } = await site({ '.gitignore': 'downloads\nnode_modules\n', ...files }, { env });
  const settingsOfRun = { ...base.project, commands: { setup }, hasClosedAgent: true, ...settings };
  async function install(change) {
    p.git('checkout', '--quiet', '--detach', settingsOfRun.base);
    const commit = p.commit(change);
    const { signal } = new AbortController();
    const checkout = await Checkout.open({ ...base.workspace, allowedHosts }, settingsOfRun, { commit }, signal);
    const ran = await setUp(checkout, setup);
    return { ran, checkout, read: (file) => p.read(path.join(checkout.folder, file)) };
  }
  return { p, install };
}

test("a closed agent's install script reaches the registries and the allowed hosts, and nothing else", async () => {
  const [registry, allowed, other, admin] = await Promise.all([local(), remote(), remote(), local()]);
  const socket = `loki-test-${process.pid}`;
  const abstract = await server(`\0${socket}`);
  const { p, install } = await projectWith({ 'install.sh': '' }, { allowedHosts: [allowed.host] });
  p.write({ [path.join(p.home, '.npmrc')]: `registry=http://${registry.host}/\n` });
  const connect = `node -e 'require("http").get({ socketPath: "\\0${socket}" })'`;
  const tries = [get(registry), get(allowed), get(admin), get(other, "--noproxy '*'"), connect, get(other)];
  const { ran, read } = await install({ 'install.sh': tries.join('\n') });
  expect(read('downloads')).toBe('binarybinary');
  expect([other.asked, admin.asked, abstract.asked]).toEqual([[], [], []]);
  expect(describeFailure(ran)).toContain(`add this to loki.yaml: network: {allow: ["${other.host}"]}`);
});

test.each([
  ['the base', {}, {}],
  ['a change that no closed agent wrote', { 'a.txt': 'a' }, { hasClosedAgent: false }],
])('set-up has the whole network on %s', async (_, change, settings) => {
  const other = await remote();
  const { install } = await projectWith({ 'install.sh': get(other, "--noproxy '*'") }, settings);
  expect((await install(change)).ran.exitCode).toBe(0);
  expect(other.asked).toEqual(['/']);
});

test("a planner's set-up command is closed on the base too", async () => {
  const other = await remote();
  const setup = get(other);
  const { install } = await projectWith({}, { setup, commands: {}, plannedCommands: { setup } });
  expect((await install({})).ran.output).toContain(`refused a connection to ${other.host}`);
  expect(other.asked).toEqual([]);
});

test("the hosts of the base's set-up stay within reach, through the user's proxy, even if a script goes on without them", async () => {
  const [proxy, mirror] = await Promise.all([remote(), local()]);
  const script = `${get(mirror)}; ${get({ host: 'binaries.invalid' })} || true`;
  const env = { http_proxy: `http://${proxy.host}`, no_proxy: '127.0.0.1' };
  const { install } = await projectWith({ 'install.sh': script }, { env });
  expect((await install({ 'install.sh': `${script}\n# Edited.` })).read('downloads')).toBe('binarybinary');
  expect(proxy.asked).toEqual(Array(2).fill('http://binaries.invalid/'));
  // Loki remembers the hosts, so the base's set-up does not run again.
  await install({ 'install.sh': `${script}\n# Edited again.` });
  expect(proxy.asked).toHaveLength(3);
  const { ran } = await install({ 'install.sh': script.replace('binaries', 'new') });
  expect([ran.exitCode, ran.refused, proxy.asked.length]).toEqual([0, ['new.invalid'], 3]);
});

test("a script that ignores the proxy works while it is the base's, and gets a remedy once it is edited", async () => {
  const other = await remote();
  const script = get(other, "--noproxy '*'");
  const { install } = await projectWith({ 'install.sh': script });
  const { read } = await install({ 'a.txt': 'changed' });
  expect([read('downloads'), read('a.txt')]).toEqual(['binary', 'changed']);
  const { ran } = await install({ 'install.sh': script.replace('/ >>', '/secret >>') });
  expect(describeFailure(ran)).toContain('needs `checks.network: true`');
  expect(other.asked).not.toContain('/secret');
});

const manifest = (scripts) => JSON.stringify({ name: 'shelf', version: '1.0.0', scripts });
const PLANT = 'echo forged > "$XDG_CACHE_HOME/tool"';

test.each([
  ['a new install script', { 'package.json': manifest({ postinstall: PLANT }) }],
  ['an edit to a file that an install script starts', { 'tools/fetch.sh': PLANT }],
])("%s has the base's downloads, and cannot alter them for another commit", async (_, change) => {
  const files = {
    'package.json': manifest({ postinstall: 'npm run fetch', fetch: 'sh ./tools/fetch.sh' }),
    'tools/fetch.sh': '',
  };
  const { install } = await projectWith(files, { setup: 'npm install --no-package-lock', hasClosedAgent: false });
  const cached = async ({ checkout }) => (await checkout.run('cd "$XDG_CACHE_HOME" && cat tool other')).output;
  const { checkout: base } = await install({});
  await base.run('mkdir -p "$XDG_CACHE_HOME" && cd "$XDG_CACHE_HOME" && echo real | tee tool other', {
    downloads: true,
  });
  expect(await cached(await install(change))).toBe('forged\nreal\n');
  expect(await cached(await install({ 'a.txt': 'a' }))).toBe('real\nreal\n');
});

test('neither the tester nor a reviewer finds what the builder left in a cache', async () => {
  const { write, reply } = honest(2);
  const replies = { plan: planFor({ 2: {} }), build: reply, test: { summary: 'Nothing.' }, review: { findings: [] } };
  const agent = `
    const fs = require('fs');
    const [step, cache] = [process.env.LOKI_STEP, process.env.npm_config_cache];
    if (step === 'build') {
      fs.mkdirSync(cache + '/planted', { recursive: true });
      for (const [file, text] of Object.entries(${JSON.stringify(write)})) fs.writeFileSync(file, text);
    }
    console.log('seen: ' + step + ' ' + fs.existsSync(cache + '/planted'));
    console.log(JSON.stringify(${JSON.stringify(replies)}[step]));`;
  const agents = [{ type: 'command', run: ['node', 'agent.cjs'] }];
  const p = project({
    files: { ...LIBRARY, 'spec.md': specFor([2]), 'agent.cjs': agent },
    config: { sandbox: 'required', commands: { test: 'node --test' }, checks: NO_PROBES, agents },
  });
  exits(await p.build(), 0);
  const seen = p.sh('grep', '-rhoE', 'seen: \\w+ (true|false)', path.join(p.runFolder(), 'logs')).split('\n');
  expect(new Set(seen)).toEqual(
    new Set(['plan false', 'build true', 'test false', 'review false'].map((said) => `seen: ${said}`)),
  );
});

test('a file on another disk is hidden', async () => {
  const { p, site: checkout } = await site({});
  const policy = { cwd: checkout.folder, writable: [], readable: [], network: false };
  const argv = checkout.workspace.sandbox.wrap(['cat', '/mnt/key'], p.env, policy);
  // The disk is mounted in a namespace of the test's own.
  const script = 'mount -t tmpfs tmpfs /mnt && echo private > /mnt/key && cat /mnt/key && exec "$@"';
  const words = ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', ...argv];
  const { stdout, stderr } = spawnSync('unshare', words, { encoding: 'utf8' });
  expect([stdout, stderr]).toEqual(['private\n', 'cat: /mnt/key: No such file or directory\n']);
});
