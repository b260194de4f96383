import { once } from 'node:events';
import http from 'node:http';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { library, NO_PROBES, packageJson } from '../support/library.js';
import { fact } from '../support/project.js';

/** A registry on loopback, whose packages are all at 1.0.0. `severities` says which have an advisory. */
async function registry(severities) {
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const reply = (value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    const name = request.url.slice(1);
    if (request.method === 'GET') {
      return reply({
        name,
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': { name, version: '1.0.0', dist: {} } },
      });
    }
    const asked = Object.keys(JSON.parse(request.headers['content-encoding'] ? gunzipSync(body) : body));
    const advisory = (id, severity) => ({
      id,
      url: `https://advisories.invalid/A-${id}`,
      title: 'Bad',
      severity,
      vulnerable_versions: '*',
    });
    return reply(
      Object.fromEntries(asked.filter((id) => severities[id]).map((id) => [id, [advisory(id, severities[id])]])),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

function depending(...names) {
  const devDependencies = Object.fromEntries(names.map((name) => [name, '1.0.0']));
  const locked = names.map((name) => [`node_modules/${name}`, { version: '1.0.0', dev: true }]);
  return {
    'package.json': packageJson({}, { devDependencies }),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': { devDependencies }, ...Object.fromEntries(locked) },
    }),
  };
}

const using = (url, files, offline = 'false') =>
  library(undefined, {
    files,
    config: { sandbox: 'required', commands: { setup: '', test: 'node --test' }, checks: NO_PROBES },
    env: { npm_config_registry: url, npm_config_offline: offline },
  });

async function auditOf(p, change) {
  await p.verify(change);
  return fact(p.receipt(), 'audit');
}

test("a new serious advisory fails, and the base's and the lesser ones are stated", async () => {
  const { url } = await registry({ old: 'critical', fresh: 'high', mild: 'moderate' });
  const change = { ...depending('old', 'fresh', 'mild'), '.npmrc': 'omit=dev\naudit=false\n' };
  expect(await auditOf(using(url, depending('old')), change)).toMatchObject({
    status: 'fail',
    problems: [expect.stringContaining('A-fresh in fresh (high: Bad)')],
    notes: ['The base has these advisories too: A-old in old.', 'Advisories below high: A-mild in mild.'],
  });
});

test.each([
  ['pnpm-lock.yaml', "lockfileVersion: '9.0'\npackages:\n  fresh@1.0.0:\n  sound@1.0.0:\n"],
  ['yarn.lock', 'fresh@1.0.0:\n  version "1.0.0"\n  resolved "https://r.invalid/fresh/-/fresh-1.0.0.tgz"\n'],
])('npm audits the packages of %s', async (lockfile, text) => {
  const { url } = await registry({ fresh: 'high' });
  expect(await auditOf(using(url, {}), { [lockfile]: text })).toMatchObject({
    problems: [expect.stringContaining('A-fresh in fresh (high: Bad)')],
  });
});

test('a clean audit is not remembered, and needs no lockfile', async () => {
  const severities = {};
  const p = using((await registry(severities)).url, {});
  expect(await auditOf(p, { 'package.json': depending('fresh')['package.json'] })).toMatchObject({ status: 'pass' });
  severities.fresh = 'critical';
  expect(await auditOf(p, {})).toMatchObject({ status: 'fail' });
});

test.each([
  ['false', /ECONNREFUSED|audit endpoint/],
  ['true', /offline/],
])('an audit that cannot ask is a gap (offline: %s)', async (offline, reason) => {
  const { server, url } = await registry({});
  server.close();
  expect(await auditOf(using(url, {}, offline), depending('fresh'))).toMatchObject({
    status: 'gap',
    gaps: [{ id: 'audit-not-run', reason: expect.stringMatching(reason) }],
  });
});

test('a script, a removal and a local package need no audit', async () => {
  const p = using((await registry({ a: 'high' })).url, depending('a', 'b'));
  const manifest = packageJson(
    { start: 'node .' },
    { version: '2.0.0', dependencies: { a: '1.0.0', own: 'file:own' } },
  );
  expect(await auditOf(p, { ...depending('a'), 'package.json': manifest })).toMatchObject({ status: 'n/a' });
});

test('a new line in a lockfile that Loki cannot read is a gap, and a removed line is none', async () => {
  const lock = (...gems) => ({
    'Gemfile.lock': `GEM\n  specs:\n${gems.map((gem) => `    ${gem} (1.0.0)\n`).join('')}`,
  });
  const { url } = await registry({});
  const auditWith = (...gems) => auditOf(using(url, lock('rake', 'rack')), lock(...gems));
  expect(await auditWith('rake', 'rack', 'fresh')).toMatchObject({ status: 'gap', gaps: [{ id: 'audit-not-run' }] });
  expect(await auditWith('rake')).toMatchObject({ status: 'n/a' });
});

test('a dependency that only a manifest names is a gap, if no tool can audit it', async () => {
  const change = { Gemfile: "gem 'rack'\n", 'setup.cfg': '[options]\ninstall_requires = no-such-package-here\n' };
  const { gaps } = await auditOf(using((await registry({})).url, {}), change);
  expect(gaps.map(({ id, reason }) => `${id} ${reason.split(' ')[0]}`)).toEqual([
    'audit-not-run Gemfile',
    'audit-not-run setup.cfg',
  ]);
});
