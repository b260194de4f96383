// An agent's closed network. Every server here is the test's own, on loopback. Loki takes 127.0.0.2 for another machine.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { github } from '../support/github.js';
import { honest, LIBRARY, NO_PROBES, planFor, specFor } from '../support/library.js';
import { exits, project } from '../support/project.js';

/** It answers a request or a tunnel with its name. With `passesOn`, it opens the tunnel as a proxy does. */
async function server(name, address = '127.0.0.2', passesOn = false) {
  const asked = [];
  const listener = http.createServer(({ url }, response) => {
    asked.push(url);
    response.end(name);
  });
  listener.on('connect', ({ url }, socket) => {
    asked.push(url);
    const [host, port] = url.split(':');
    if (passesOn) socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => socket.destroy())
      .pipe(net.connect(Number(port), host))
      .pipe(socket);
  });
  await once(listener.listen(0, address), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  return { asked, host: `${address}:${listener.address().port}` };
}

/** An agent whose builder first runs this shell script, and puts what it prints into its summary. */
function projectWhere(script, config, env) {
  const { write, reply } = honest(2);
  const agent = `
    const [fs, { execSync }] = [require('fs'), require('child_process')];
    if (process.env.LOKI_STEP === 'plan') return console.log(${JSON.stringify(JSON.stringify(planFor({ 2: { paths: ['**'] } })))});
    const summary = execSync(${JSON.stringify(script)}, { encoding: 'utf8' });
    for (const [file, text] of Object.entries(${JSON.stringify(write)})) fs.writeFileSync(file, text);
    console.log(JSON.stringify({ ...${JSON.stringify(reply)}, summary }));`;
  const guarded = `try { (() => {${agent}})(); } catch { process.exit(75); }`;
  return project({
    env,
    files: { ...LIBRARY, 'spec.md': specFor([2]), 'agent.cjs': guarded },
    config: {
      ...{ sandbox: 'required', commands: { test: 'node --test' }, checks: NO_PROBES },
      agents: [{ type: 'command', run: ['node', 'agent.cjs'], network: 'closed' }],
      ...config,
    },
  });
}

const get = (host, flags = '') => `curl -sf ${flags} http://${host}/ || printf refused; echo`;
const said = (p) => p.events('attempt.finished').at(-1).report.summary.split('\n');

test('an agent reaches the allowed hosts and the registries, and nothing else', async () => {
  const [docs, registry, other] = await Promise.all(['docs', 'registry', 'other'].map((name) => server(name)));
  const [database, admin] = await Promise.all(['database', 'admin'].map((name) => server(name, '127.0.0.1')));
  const tries = [
    ...[get(docs.host), get(docs.host, '--proxytunnel'), get(registry.host), get(database.host)],
    ...[get(other.host), get(other.host, '--proxytunnel'), get(other.host, "--noproxy '*'")],
    ...[get(admin.host), get(admin.host, "--noproxy ''"), `curl -s http://${other.host}/`],
  ];
  const allow = [docs.host, database.host.replace('127.0.0.1', 'localhost')];
  const p = projectWhere(tries.join('\n'), { network: { allow } });
  p.write({ [path.join(p.home, '.npmrc')]: `registry=http://${registry.host}/\n` });
  const result = await p.build('--playbook', 'quick');
  exits(result, 0);
  expect(said(p)).toEqual([
    'docs',
    'docs',
    'registry',
    'database',
    ...Array(5).fill('refused'),
    expect.stringContaining('add this to loki.yaml'),
  ]);
  expect([other.asked, admin.asked]).toEqual([[], []]);
  expect(result.stderr).toContain(`add this to loki.yaml: network: {allow: ["${other.host}","${admin.host}"]}`);
});

test("an agent's install script has its closed network, and the run goes on once the host is allowed", async () => {
  const other = await server('other');
  const p = projectWhere(`echo 'curl -sSf http://${other.host}/' > install.sh`, {
    commands: { setup: 'sh install.sh', test: 'node --test' },
    limits: { attempts: 1 },
  });
  p.commit({ 'install.sh': '' });
  exits(await p.build('--playbook', 'quick'), 2);
  expect((await p.loki('why')).stdout).toContain(`network: {allow: ["${other.host}"]}`);
  expect(other.asked).toEqual([]);
  p.write({ 'loki.yaml': JSON.stringify({ ...JSON.parse(p.read('loki.yaml')), network: { allow: [other.host] } }) });
  exits(await p.loki('answer', 'retry'), 0);
  exits(await p.loki('resume', '--json'), 0);
  expect(other.asked).toContain('/');
});

test("an agent's journeys run without its proxy, as the checks do", async () => {
  const start = 'echo "proxy=$HTTPS_PROXY"; exit 1';
  const p = projectWhere('echo "$HTTPS_PROXY"; "$LOKI_JOURNEYS" || true', { app: { start }, limits: { calls: 2 } });
  p.commit({ 'loki/journeys/none.journey.mjs': '' });
  await p.build('--playbook', 'quick');
  expect(said(p)[0]).toMatch(/^http:/);
  expect(said(p)).toContain('proxy=');
});

test("a refused provider stops the run at once, and once it is allowed the run resumes through the user's proxy", async () => {
  const [provider, proxy] = await Promise.all([server('provider'), server('proxy')]);
  const p = projectWhere(`curl -sf http://${provider.host}/`, {}, { http_proxy: `http://${proxy.host}` });
  const refused = await p.build('--playbook', 'quick');
  exits(refused, 3);
  expect(refused.stdout).toContain(`cannot reach its provider. The sandbox refused a connection to ${provider.host}`);
  const settings = JSON.parse(p.read('loki.yaml'));
  p.write({ 'loki.yaml': 'network: [' });
  const again = await p.loki('resume', '--json');
  expect(again.stderr).toContain('keeps the `network.allow` that it began with');
  expect(again.stdout).toContain('cannot reach its provider');
  p.write({ 'loki.yaml': JSON.stringify({ ...settings, network: { allow: [provider.host] } }) });
  exits(await p.loki('resume', '--json'), 0);
  expect([said(p), proxy.asked]).toEqual([['proxy'], [`http://${provider.host}/`]]);
});

test('a sandbox in which a shell cannot work is found before any call, by a run and by doctor', async () => {
  const p = projectWhere('true');
  const bin = path.join(p.home, 'bin');
  p.write({ [path.join(bin, 'mktemp')]: '#!/bin/sh\necho "mktemp: Operation not permitted" >&2; exit 1\n' });
  fs.chmodSync(path.join(bin, 'mktemp'), 0o755);
  p.env.PATH = `${bin}:${p.env.PATH}`;
  const words = 'an agent could not make a temporary file: mktemp: Operation not permitted';
  expect(exits(await p.build(), 3).error).toContain(words);
  const { checks } = exits(await p.loki('doctor', '--json'), 3);
  expect(checks.find(({ name }) => name === 'sandbox').detail).toContain(words);
  expect(p.leftovers()).toEqual([]);
});

test("Loki itself reaches GitHub through the user's proxy", async () => {
  const [hub, proxy] = await Promise.all([
    github({ issue: { body: '- add2 adds 2' } }),
    server('proxy', '127.0.0.1', true),
  ]);
  const p = project({ env: { ...hub.env, HTTP_PROXY: `http://${proxy.host}` } });
  exits(await p.loki('spec', 'show', 'acme/adders#7', '--json'), 0);
  expect(proxy.asked[0]).toContain(new URL(hub.env.GITHUB_API_URL).host);
});
