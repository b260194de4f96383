import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { copyOfLoki } from '../support/copy-of-loki.js';
import { bareOrigin, loopback } from '../support/github.js';
import { NPM_ENV } from '../support/npm.js';
import { exits, project, ROOT, tempFolder } from '../support/project.js';

const HOME_PAGE = 'https://git.example.invalid/acme/loki';
const own = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const { name, version } = JSON.parse(own('package.json'));

function linter(program) {
  const file = path.join(ROOT, 'test/programs/conda/bin', program);
  if (!fs.existsSync(file)) throw new Error(`${program} is not installed for the tests. Run: .ci/install-toolchains`);
  return file;
}

const script = (p, file, ...args) =>
  p.start(file.endsWith('.sh') ? 'bash' : 'node', [path.join(ROOT, 'packaging/release', file), ...args]);

function tarballOf(p, manifest, files = {}) {
  const folder = tempFolder();
  const entries = Object.entries({ 'package.json': JSON.stringify({ name, ...manifest }), ...files });
  p.write(Object.fromEntries(entries.map(([file, text]) => [path.join(folder, 'package', file), text])));
  const tarball = path.join(folder, `${name}-${manifest.version}.tgz`);
  p.sh('tar', '-czf', tarball, '-C', folder, 'package');
  return tarball;
}

test('the workflow, the documented use of the action and the Compose file pass their linters', async () => {
  const example = /```yaml\n(.*?)```/s
    .exec(own('docs/guides/check-your-work.md'))[1]
    .replace('OWNER/REPO@VERSION', './');
  const workflow = own('.github/workflows/release.yml');
  const files = { '.github/workflows/release.yml': workflow, '.github/workflows/example.yml': example };
  const p = project({ config: null, files: { ...files, 'action.yml': own('action.yml') } });
  exits(await p.start(linter('actionlint'), []), 0);

  const commands = Object.values(parse(workflow).jobs).flatMap(({ steps }) => steps.map(({ run = '' }) => run));
  expect(commands.join('\n')).not.toContain('${{');
  for (const [file] of commands.join('\n').matchAll(/packaging\/\S+\.sh/g)) {
    fs.accessSync(path.join(ROOT, file), fs.constants.X_OK);
    exits(await p.start('bash', ['-n', path.join(ROOT, file)]), 0);
  }

  const config = (env) =>
    p.start(linter('docker-compose'), ['-f', path.join(ROOT, 'packaging/compose.yaml'), 'config'], { env });
  expect((await config({ LOKI_AGENTS: 'an-agent' })).stderr).toContain('PROJECT_URL');
  const result = await config({ LOKI_AGENTS: 'an-agent', PROJECT_URL: `${HOME_PAGE}.git`, GIT_TOKEN: 'dummy' });
  exits(result, 0);
  const { services } = parse(result.stdout.replaceAll('$$', () => '$'));
  expect(Object.keys(services)).toEqual(['temporal', 'worker-1', 'worker-2']);

  const env = Object.fromEntries(Object.entries(services['worker-1'].environment).filter(([, value]) => value));
  const loginFor = (url) =>
    p.start('sh', ['-c', 'echo "url=$0" | git credential fill', url], { env: { ...env, GIT_TERMINAL_PROMPT: '0' } });
  expect((await loginFor(env.PROJECT_URL)).stdout).toContain('password=dummy');
  expect((await loginFor('https://other.example.invalid/acme/loki.git')).stdout).toBe('');
});

test('the real tarball passes inspection and runs when installed fresh, and a bad one is refused', async () => {
  const p = project({ config: null });
  exits(await p.start('npm', ['pack', '--pack-destination', p.root], { cwd: copyOfLoki() }), 0);
  const tarball = path.join(p.root, `${name}-${version}.tgz`);
  exits(await script(p, 'inspect.mjs', tarball, version), 0);
  const tried = await p.start('bash', [path.join(ROOT, 'packaging/release/try.sh'), tarball, version], {
    env: { ...NPM_ENV, npm_config_offline: 'false', PATH: p.env.PATH },
  });
  exits(tried, 0);
  expect(tried.stdout).toMatch(/^VERIFIED /m);

  const manifest = { version: '1.0.0', files: ['kit'], dependencies: { a: '1' }, scripts: { postinstall: 'b' } };
  const bad = tarballOf(p, manifest, { 'kit/.env': `A=ghp_${'a'.repeat(36)}`, 'notes.txt': '' });
  const refused = await script(p, 'inspect.mjs', bad, '2.0.0');
  exits(refused, 1);
  for (const words of ['not 2.0.0', 'lacks dist/loki.js', 'kit/.env', 'notes.txt', 'on a,', 'postinstall', 'a token'])
    expect(refused.stderr).toContain(words);
});

test('tagging and updating the tap can be repeated, and neither goes back', async () => {
  const p = project({ config: null });
  const origin = bareOrigin(p);
  exits(await script(p, 'tag.sh', 'check', '1.10.0'), 0);
  expect(origin('tag')).toBe('');
  for (const _ of [1, 2]) exits(await script(p, 'tag.sh', 'push', '1.10.0'), 0);
  const tagged = p.git('rev-parse', 'HEAD');
  p.commit({});
  exits(await script(p, 'tag.sh', 'push', '1.10.0'), 1);
  expect(origin('rev-parse', 'v1.10.0')).toBe(tagged);

  const [older, newer] = [tarballOf(p, { version: '1.9.0', license: 'A#{b}' }), tarballOf(p, { version: '1.10.0' })];
  const tap = async (tarball, number) => {
    exits(await script(p, 'tap.sh', tarball, name, number, HOME_PAGE, '.'), 0);
    return origin('show', `main:Formula/${name}.rb`);
  };
  expect(await tap(older, '1.9.0')).toContain('license "A\\#{b}"');
  const formula = await tap(newer, '1.10.0');
  expect(formula).toMatch(/^class LokiOrchestrator < Formula/);
  expect(formula).toContain(`url "${HOME_PAGE}/releases/download/v1.10.0/${name}-1.10.0.tgz"`);
  expect(formula).toContain(`sha256 "${p.sh('sha256sum', newer).split(' ')[0]}"`);
  expect(formula).not.toMatch(/license|\{\{/);
  const tip = origin('rev-parse', 'main');
  await tap(newer, '1.10.0');
  await tap(older, '1.9.0');
  expect(origin('rev-parse', 'main')).toBe(tip);
});

test('a version goes to a registry once, without moving `latest` back, and other bytes under its number are refused', async () => {
  let held = null;
  const { origin, requests } = await loopback(({ method, body }) => {
    if (method === 'PUT') held = body;
    return held ? [200, held] : [404, { error: 'Not found' }];
  });
  const p = project({ config: null, env: { npm_config_offline: 'false', npm_config_update_notifier: 'false' } });
  p.write({
    [path.join(p.home, '.npmrc')]: `registry=${origin}/\n${origin.slice('http:'.length)}/:_authToken=dummy\n`,
  });
  expect(p.sh('npm', 'config', 'get', 'registry')).toBe(`${origin}/`);
  const remote = bareOrigin(p);
  for (const tag of ['v1.9.0', 'v1.10.0', 'v2.0.0-rc.1']) remote('tag', tag, 'main');
  for (const [number, channel] of Object.entries({ '1.9.0': 'earlier', '1.10.0': 'latest', '2.0.0-rc.1': 'next' }))
    expect((await script(p, 'channel.sh', number)).stdout).toBe(`${channel}\n`);
  const tarball = tarballOf(p, { version: '1.0.0' });
  for (const _ of [1, 2]) exits(await script(p, 'npm.sh', tarball, name, '1.0.0'), 0);
  expect(held['dist-tags']).toEqual({ earlier: '1.0.0' });
  expect(held.versions['1.0.0'].dist.shasum).toBe(createHash('sha1').update(fs.readFileSync(tarball)).digest('hex'));
  const other = await script(p, 'npm.sh', tarballOf(p, { version: '1.0.0' }, { a: 'b' }), name, '1.0.0');
  exits(other, 1);
  expect(other.stderr).toContain('cannot be replaced');
  expect(requests.filter(({ method }) => method === 'PUT')).toHaveLength(1);
});
