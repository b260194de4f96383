import { expect, test } from 'vitest';
import { easedBy } from '../../src/app/commands/verify-settings.ts';
import { parseConfig } from '../../src/app/setup/config-file.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { LIBRARY } from '../support/library.js';
import { project } from '../support/project.js';

test('only settings that could make a change pass more easily need to be accepted', async () => {
  const files = { ...LIBRARY, '.gitignore': 'local\n', 'local/data/a.csv': '', 'local/lib/shim.js': '' };
  const repo = await Repo.find(project({ files, config: null }).repo);
  for (const [own, committed, keys] of [
    ['limits: {budget: 5}\nsandbox: off', '', []],
    ['commands: {test: npm test, lint: eslint ., types: ""}', '', []],
    ['checks: {env: [DATABASE_URL], copy: [local/data], network: true, probeMinutes: 9, coverage: 80}', '', []],
    ['app: {pages: [/, /login]}', '', []],
    ['commands: {test: "", setup: rm -r test}', '', ['commands.setup', 'commands.test']],
    ['commands: {lint: "true"}', 'commands: {lint: eslint .}', ['commands.lint']],
    ['checks: {env: [SKIP_SLOW=1], copy: [local], junit: [a.xml]}', '', ['checks.env', 'checks.copy', 'checks.junit']],
    [
      'checks: {docs: 10}',
      'checks: {env: [DB], docs: 50, coverage: 80}',
      ['checks.env', 'checks.docs', 'checks.coverage'],
    ],
    ['app: false', '', ['app']],
    ['app: {pages: [/health]}', '', ['app']],
  ]) {
    const trees = { base: 'HEAD', head: 'HEAD', folder: '.' };
    expect(await easedBy(repo, parseConfig(own), parseConfig(committed), trees), own).toEqual(keys);
  }
});
