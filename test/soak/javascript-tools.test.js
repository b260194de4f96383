import { expect, test } from 'vitest';
import { feature, packageJson, source, testOf } from '../support/library.js';
import { fact, tempFolder } from '../support/project.js';
import { expectVerified, problemsOf, unconfigured } from '../support/real-tools.js';

const IGNORED = { '.gitignore': 'node_modules\n.turbo\n.nx\n.tap\n.yarn\n.pnp.*\n' };
const ANOTHER = "test('adds to zero', () => assert.equal(add1(0), 1));\n";

const RUNNERS = {
  ava: { version: '6.4.1', script: 'ava', header: "require('ava')", check: 't.is', end: '' },
  tape: { version: '5.12.0', script: 'tape test/*.js', header: "require('tape')", check: 't.equal', end: 't.end();' },
  tap: { version: '21.8.0', script: 'tap', header: "require('tap').test", check: 't.equal', end: 't.end();' },
};

test.each(Object.keys(RUNNERS))('%s gives a result for each test', async (name) => {
  const { version, script, header, check, end } = RUNNERS[name];
  const testFile = (...inputs) =>
    `const test = ${header};\nconst { add1 } = require('../src/add1.js');\n\n` +
    inputs.map((x) => `test('adds to ${x}', (t) => { ${check}(add1(${x}), ${x + 1}); ${end} });\n`).join('');
  const p = unconfigured({
    ...IGNORED,
    'package.json': packageJson({ test: script }, { devDependencies: { [name]: version } }),
    'src/add1.js': source(1),
    'test/add1.js': testFile(5),
  });
  await expectVerified(p, { 'test/add1.js': testFile(5, 0) }, 2);
  const { tests } = await problemsOf(p, { 'src/add1.js': source(1, 'return x === 0 ? 1 : x;') });
  expect(tests).toContain('adds to 5');
  expect(tests).not.toContain('adds to 0');
});

const inPackage = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [`packages/${name}/${file}`, text]));

const workspace = (script, devDependencies, settings) => ({
  ...IGNORED,
  ...settings,
  'package.json': packageJson(
    { test: script },
    { workspaces: ['packages/*'], devDependencies, packageManager: 'npm@10.8.2' },
  ),
  ...inPackage('one', { 'package.json': packageJson({}, { name: 'one' }), ...feature(1) }),
  ...inPackage('two', { 'package.json': packageJson({}, { name: 'two' }), ...feature(2) }),
});

test.each([
  ['Turborepo', 'turbo run test --env-mode=strict', { turbo: '2.11.18' }, { 'turbo.json': '{"tasks": {"test": {}}}' }],
  ['Nx', 'nx run-many -t test', { nx: '24.1.1' }, { 'nx.json': '{"targetDefaults": {"test": {"cache": true}}}' }],
])('%s hides no result, and replays none', async (_name, script, devDependencies, settings) => {
  // From its cache, the second command would start no runner.
  const p = unconfigured(workspace(`${script} && ${script}`, devDependencies, settings));
  const receipt = await expectVerified(p, { 'packages/one/test/add1.test.js': testOf(1) + ANOTHER }, 6);
  expect(fact(receipt, 'planted-test').status).toBe('pass');
});

test("Yarn 4 installs with Plug'n'Play, and Loki reads the runner behind it", async () => {
  const p = unconfigured({
    ...IGNORED,
    ...feature(1),
    '.yarnrc.yml': 'npmRegistryServer: https://registry.npmjs.org\n',
    'package.json': packageJson({ test: 'mocha' }, { devDependencies: { mocha: '11.7.5' } }),
    'test/add1.test.js': testOf(1).replace("require('node:test')", 'it'),
  });
  const yarn = tempFolder();
  p.sh('npm', 'install', '--global', '--prefix', yarn, '@yarnpkg/cli-dist@4.19.0');
  p.env.PATH = `${yarn}/bin:${p.env.PATH}`;
  p.sh('yarn', 'install');
  p.commit({});
  const receipt = await expectVerified(p, { 'test/add1.test.js': p.read('test/add1.test.js') + ANOTHER }, 2);
  expect(fact(receipt, 'planted-test').status).toBe('pass');
});
