import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { feature, honest, library, packageJson, scriptFor, testOf } from '../support/library.js';
import { exits, fact, tempFolder } from '../support/project.js';
import { npmRegistry } from '../support/registry.js';

/** The library with a tarball and a folder as dependencies. The tarball notes each real install. */
function withDependencies(scripts = {}, sandbox = 'off', commands = {}) {
  const log = path.join(tempFolder(), 'installs');
  const config = { sandbox, commands, checks: { writable: [path.dirname(log)] } };
  const p = library({ 2: {} }, { config, files: { '.gitignore': 'node_modules\nmade.txt\n' } });
  const pack = (version) => {
    p.write({
      '../dep/package.json': JSON.stringify({ name: 'dep', version, scripts: { postinstall: `echo x >> ${log}` } }),
      '../dep/index.js': `module.exports = '${version}';\n`,
    });
    p.sh('npm', 'pack', '../dep');
    const dependencies = { dep: `file:dep-${version}.tgz`, local: 'file:local' };
    p.write({ 'package.json': packageJson(scripts, { dependencies }) });
    p.sh('npm', 'install', '--ignore-scripts');
  };
  p.write({ 'local/package.json': '{"name":"local","version":"1.0.0"}', 'local/index.js': 'module.exports = 1;\n' });
  pack('1.0.0');
  p.commit({});
  return { p, pack, installs: () => fs.readFileSync(log, 'utf8').length / 2 };
}

const asserting = (line) => ({ ...feature(2), 'test/add2.test.js': testOf(2, `  ${line}\n`) });

test('one install serves a whole run, though an agent spoils its copy, and a new lockfile gets its own', async () => {
  const { p, pack, installs } = withDependencies();
  const checked = asserting("assert.equal(require('dep'), '1.0.0');");
  const move = { ...honest(2, checked), shell: 'echo spoilt > node_modules/dep/index.js' };
  p.setScript(scriptFor({ 2: { moves: [move] } }));
  expect(exits(await p.build(), 0).tasks).toMatchObject([{ attempts: 1 }]);
  expect(installs()).toBe(1);
  p.git('checkout', '--quiet', '-b', 'change');
  pack('2.0.0');
  await p.verify(asserting("assert.equal(require('dep'), '2.0.0');"));
  expect([fact(p.receipt(), 'tests').status, installs()]).toEqual(['pass', 2]);
});

test("each checkout has its own copy, its own local packages and its own install scripts' output", async () => {
  const { p, installs } = withDependencies({ postinstall: 'pwd > made.txt' }, 'required');
  await p.verify(asserting("require('node:fs').writeFileSync(require.resolve('dep'), 'spoilt');"));
  expect(fact(p.receipt(), 'tests').status).toBe('pass');
  const made = "require('node:fs').readFileSync('made.txt', 'utf8')";
  await p.verify({
    'local/index.js': 'module.exports = 2;\n',
    ...asserting(`assert.deepEqual([require('dep'), require('local'), ${made}], ['1.0.0', 2, process.cwd() + '\\n']);`),
  });
  expect([fact(p.receipt(), 'tests').status, installs()]).toEqual(['pass', 1]);
  expect(p.read('node_modules/dep/index.js')).toContain('1.0.0');
});

test('what follows the install runs in each checkout, though it writes only into node_modules', async () => {
  const { p, installs } = withDependencies({}, 'off', { setup: 'npm ci && cp local/index.js node_modules/made.js' });
  await p.verify({ 'local/index.js': 'module.exports = 2;\n', ...asserting("assert.equal(require('made'), 2);") });
  expect(fact(p.receipt(), 'tests').status).toBe('pass');
  const before = installs();
  await p.verify({ 'local/index.js': 'module.exports = 3;\n', ...asserting("assert.equal(require('made'), 3);") });
  expect([fact(p.receipt(), 'tests').status, installs()]).toEqual(['pass', before]);
});

test.each([
  ['a script of its own', { setup: 'npm run generate' }, 'generate'],
  ['an install script that keeps what it finds', {}, 'postinstall'],
])('what %s generates into node_modules is never stale', async (_what, commands, name) => {
  const { p } = withDependencies(
    { [name]: 'mkdir -p node_modules/made && cp -n local/index.js node_modules/made' },
    'off',
    commands,
  );
  await p.verify(asserting("assert.equal(require('made'), 1);"));
  expect(fact(p.receipt(), 'tests').status).toBe('pass');
  await p.verify({ 'local/index.js': 'module.exports = 2;\n' });
  expect(fact(p.receipt(), 'tests').tests.failed).toBe(1);
});

test('without a lockfile, an install serves later runs until the registry has a newer version', async () => {
  const log = path.join(tempFolder(), 'installs');
  const version = (number) => ({ name: 'dep', version: number, scripts: { postinstall: `echo x >> ${log}` } });
  const published = [version('1.0.0')];
  const files = { '.gitignore': 'node_modules\n', 'package.json': packageJson({}, { dependencies: { dep: '^1' } }) };
  const p = library({}, { config: { sandbox: 'off' }, env: { npm_config_offline: 'false' }, files });
  for (const [name, text] of Object.entries(await npmRegistry(published))) p.write({ [path.join(p.home, name)]: text });
  async function installsAfterFinding(number, note) {
    const check = `require('node:test')('dep', () => require('node:assert').equal(require('dep'), '${number}'));\n`;
    await p.verify({ 'test/dep.test.js': `// ${note}\n${check}` });
    expect(p.receipt().gaps).toEqual([]);
    return fs.readFileSync(log, 'utf8').length / 2;
  }
  expect([await installsAfterFinding('1.0.0', 'first'), await installsAfterFinding('1.0.0', 'second')]).toEqual([1, 1]);
  published.push(version('1.1.0'));
  expect(await installsAfterFinding('1.1.0', 'third')).toBe(2);
});
