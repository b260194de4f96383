import { expect, test } from 'vitest';
import { NO_PROBES } from '../support/library.js';
import { exits, fact, project } from '../support/project.js';
import { crlf, pathWith, site, statuses } from '../support/site.js';

const json = JSON.stringify;
const BOTH = (value) => `const test = require('node:test');
test('sees the checkout', () => require('node:assert').deepEqual([require('lib'), require('local')], [${value}, ${value}]));
`;

test.each([
  ['pnpm', 'workspace:*', { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }],
  ['yarn', '1.0.0', {}],
  ['bun', 'workspace:*', {}],
])("%s: a workspace's tests see the checkout's packages, linked or copied", async (manager, range, files) => {
  const sources = (value) => ({
    'packages/lib/index.js': `module.exports = ${value};\n`,
    'local/index.js': `module.exports = ${value};\n`,
    'packages/app/app.test.js': BOTH(value),
  });
  const p = project({
    config: { sandbox: 'required', checks: NO_PROBES },
    env: { PATH: pathWith('test/programs', manager) },
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': json({ name: 'root', private: true, workspaces: ['packages/*'] }),
      'local/package.json': json({ name: 'local', version: '1.0.0' }),
      'packages/lib/package.json': json({ name: 'lib', version: '1.0.0' }),
      'packages/app/package.json': json({
        name: 'app',
        version: '1.0.0',
        scripts: { test: 'node --test' },
        dependencies: { lib: range, local: 'file:../../local' },
      }),
      ...sources(1),
      ...files,
    },
  });
  p.sh(manager, 'install');
  p.commit({});
  await p.verify({ 'README.md': 'Words.\n' });
  expect(fact(p.receipt(), 'setup')).toMatchObject({ summary: `\`${manager} install --frozen-lockfile\` passes` });
  await p.verify(sources(2));
  expect(fact(p.receipt(), 'tests')).toMatchObject({ status: 'pass', tests: { passed: 1 } });
  exits(await p.verify({ 'packages/lib/index.js': 'module.exports = 3;\n' }), 2);
});

test('`bun test` reports behind a script, and can run one file', async () => {
  const head = "import { describe, expect, test } from 'bun:test';\n";
  const s = await site(
    {
      'package.json': json({ packageManager: 'bun@1.5.0', scripts: { test: 'bun test' } }),
      'é [a].test.ts': crlf(`${head}test('odd', () => {});\n`),
      'broken.test.ts': "import './nowhere';\n",
      'deep/kinds.test.ts': `${head}describe('outer', () => {
  test('good', () => {});
  describe('inner', () => { test('bad', () => expect(1).toBe(2)); test.todo('later'); });
});`,
    },
    { env: { PATH: pathWith('test/programs', 'bun') } },
  );
  const ran = await s.test();
  expect(statuses(ran), ran.output).toEqual({
    'é [a].test.ts > odd': 'pass',
    'broken.test.ts': 'fail',
    'deep/kinds.test.ts > outer > good': 'pass',
    'deep/kinds.test.ts > outer > inner > bad': 'fail',
    'deep/kinds.test.ts > outer > inner > later': 'skip',
  });
  expect(statuses(await s.test('bun run test', ['é [a].test.ts']))).toEqual({ 'é [a].test.ts > odd': 'pass' });
});
