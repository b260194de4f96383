// Real package managers against a registry on loopback.
import path from 'node:path';
import { expect, test } from 'vitest';
import { doneReply, feature, packageJson, testOf, unprobedLibrary, WIDE } from '../support/library.js';
import { exits, fact, ROOT } from '../support/project.js';
import { npmRegistry } from '../support/registry.js';
import { pathWith } from '../support/site.js';

const TOKEN = 'dummy-login';
/** An install script that fails if it can read the login. */
const PRYING = `! grep -rqs ${TOKEN} ~/.npmrc ../*.settings && ! env | grep -v grep | grep -q ${TOKEN}`;
const PACKAGES = [
  { name: 'old', version: '1.0.0' },
  { name: 'old', version: '2.0.0' },
  { name: 'fresh', version: '1.0.0', scripts: { postinstall: PRYING } },
];

async function installed(manager, { token, tasks, scripts, config }) {
  const env = { PATH: pathWith('test/programs', ...(manager === 'npm' ? [] : [manager])), npm_config_offline: 'false' };
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': packageJson(scripts, { dependencies: { old: '1.0.0' } }),
    'tools/after.sh': 'true\n',
  };
  const p = unprobedLibrary(tasks, { env, files, config: { sandbox: 'required', ...config } });
  for (const [name, text] of Object.entries(await npmRegistry(PACKAGES, token)))
    p.write({ [`${p.home}/${name}`]: text });
  // The registry runs in this process, so a command must not block it.
  const run = async (...args) => exits(await p.start(manager, args), 0);
  await run('install');
  p.commit({});
  return { p, run };
}

test.each(['npm', 'pnpm', 'yarn', 'bun'])(
  '%s: a private dependency can be added, and no install script of the change sees the login',
  async (manager) => {
    const { p, run } = await installed(manager, { token: TOKEN });
    p.git('checkout', '--quiet', '-b', 'change');
    await run('add', 'fresh', '--ignore-scripts');
    const manifest = JSON.parse(p.read('package.json'));
    manifest.scripts.postinstall = PRYING;
    const uses = testOf(2, "  assert.deepEqual([require('old'), require('fresh')], ['1.0.0', '1.0.0']);\n");
    await p.verify({ 'package.json': JSON.stringify(manifest), ...feature(2), 'test/add2.test.js': uses });
    expect(['setup', 'tests'].map((id) => fact(p.receipt(), id))).toMatchObject([
      { status: 'pass' },
      { status: 'pass' },
    ]);
  },
);

test("the base's install script keeps the login until the change edits a file that it runs", async () => {
  const scripts = { postinstall: 'sh tools/after.sh' };
  const { p } = await installed('npm', { token: TOKEN, scripts });
  p.commit({ 'tools/after.sh': `grep -q ${TOKEN} ~/.npmrc\n` });
  exits(await p.verify(feature(2)), 0);
  await p.verify({ 'tools/after.sh': `${PRYING}\n` });
  expect(fact(p.receipt(), 'setup').status).toBe('pass');
});

test.each([
  ['npm', 'required'],
  ['pnpm', 'required'],
  ['pnpm', 'off'],
  ['yarn', 'required'],
  ['bun', 'required'],
])('%s, sandbox %s: a builder can add a dependency and upgrade one', async (manager, sandbox) => {
  const uses = testOf(2, "  assert.deepEqual([require('old'), require('fresh')], ['2.0.0', '1.0.0']);\n");
  const build = [
    `${manager} add fresh --ignore-scripts`,
    `sed -i 's/"old": "1.0.0"/"old": "2.0.0"/' package.json`,
    `${manager} install`,
    'node --test',
  ];
  const move = { write: { ...feature(2), 'test/add2.test.js': uses }, shell: build.join(' && '), reply: doneReply(2) };
  const tasks = { 2: { moves: [move], paths: WIDE, adds: ['fresh', 'old'] } };
  const { p } = await installed(manager, { tasks, config: { sandbox } });
  // The scripted agent keeps its log beside its script, where the sandbox lets it write nothing.
  const agent = path.join(ROOT, 'test/support/agent.mjs');
  const run = ['sh', '-c', `cp "$1" ~/script.json && exec node "$0" ~/script.json`, agent, `${p.root}/script.json`];
  p.commit({
    'loki.yaml': JSON.stringify({
      ...JSON.parse(p.read('loki.yaml')),
      agents: [{ type: 'command', run, network: 'closed' }],
    }),
  });
  const result = await p.build('--playbook', 'quick');
  expect(result.json.tasks, result.stderr).toMatchObject([{ status: 'done', attempts: 1 }]);
});
