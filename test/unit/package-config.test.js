import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { contractFor } from '../../src/app/setup/checker-contract.ts';
import { loadConfig } from '../../src/app/setup/config-file.ts';
import { isLokiFile } from '../../src/core/checks/file-roles.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { detectCommands } from '../../src/toolchains/detect.ts';
import { inFolder } from '../../src/toolchains/shared/shell.ts';
import { project, tempFolder } from '../support/project.js';

const API = 'packages/api';
const OWN = `${API}/loki.yaml`;

function configOf(files) {
  const root = tempFolder();
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  return loadConfig(root, `${API}/src`);
}

test('maps merge from the root down, and a list or a value replaces', () => {
  const { limits, checks, commands } = configOf({
    'loki.yaml':
      'limits: {budget: 9, calls: 8, hours: 7}\nchecks: {env: [A], copy: [.env]}\ncommands: {lint: a, types: b}',
    'packages/loki.yaml': 'limits: {budget: 5, calls: 4}',
    [OWN]: 'limits:\n  budget: 1\n  hours:\nchecks: {env: [B]}\ncommands: {lint: ""}',
    'packages/web/loki.yaml': 'not: read',
  });
  expect(limits).toMatchObject({ budget: 1, calls: 4, hours: 7 });
  expect(checks).toMatchObject({ env: ['B'], copy: ['.env'] });
  expect(commands).toEqual({ lint: '', types: 'b' });
});

test("commands and paths start from their own file's folder", () => {
  const config = configOf({
    'loki.yaml': 'deploy: {staging: up}',
    [`${API}/agent.mjs`]: '',
    'go.sh': '',
    [OWN]: `
agents: [{type: command, run: [node, agent.mjs, gpt-4.1]}, {type: command, run: [../../go.sh]}]
commands: {test: npm test}
checks: {copy: [.env, ../../.npmrc], junit: ['out/*.xml'], writable: [~/.m2, /opt/cache, ../../../cache]}
deploy: {smoke: try, slos: [{name: speed, measure: time, atMost: 1}]}
notify: [./tell, two words]`,
  });
  expect(config.agents.map(({ run }) => run)).toEqual([['node', `${API}/agent.mjs`, 'gpt-4.1'], ['./go.sh']]);
  expect(config.commands.test).toBe('(cd ./packages/api && { npm test; })');
  expect(config.checks).toMatchObject({
    copy: [`${API}/.env`, '.npmrc'],
    junit: [`${API}/out/*.xml`],
    writable: ['~/.m2', '/opt/cache', '../cache'],
  });
  expect(config.deploy).toMatchObject({
    staging: 'up',
    smoke: inFolder(API, 'try'),
    slos: [{ measure: inFolder(API, 'time') }],
  });
  expect(config.notify).toBe(inFolder(API, "exec ./tell 'two words'"));
});

test.each(['pwd # where', 'true\npwd', 'pwd;', 'cat <<END\n$PWD\nEND'])('the command %j runs in a folder', (line) => {
  const folder = path.join(tempFolder(), "it's here");
  fs.mkdirSync(folder);
  const printed = execFileSync('sh', ['-c', inFolder("it's here", line)], { cwd: path.dirname(folder) });
  expect(String(printed)).toBe(`${folder}\n`);
});

test.each([
  ['limits: {calls: 1}', '\nlimits:\n  budgt: 1', /^packages\/api\/loki.yaml line 3: limits: unknown key "budgt"/],
  ['\nlimits: {calls: 0}', 'limits:\n  budget: 1\n  calls:', /^loki.yaml line 2: limits.calls/],
  ['sandbx:', 'sandbox: auto', /^loki.yaml line 1: unknown key/],
  ['agents: [{type: acp, run: [a]}]', '\nagents: [{type: acp}]', /^packages\/api\/loki.yaml line 2: agents.0/],
  ['- a list', 'sandbox: auto', /^loki.yaml line 1/],
  ['', 'a: [', /^packages\/api\/loki.yaml line 1/],
  ['', 'checks: {copy: [../../../x]}', /^packages\/api\/loki.yaml: checks.copy names ..\/..\/..\/x, outside/],
])('with %j at the root and %j in the package, the error names the file at fault', (root, own, message) => {
  expect(() => configOf({ 'loki.yaml': root, [OWN]: own })).toThrow(message);
});

test("a package's loki.yml is not passed over, and its loki.yaml is one of Loki's own files", () => {
  expect(() => configOf({ [`${API}/loki.yml`]: '' })).toThrow('There is a packages/api/loki.yml');
  expect([OWN, `${API}/my-loki.yaml`].map(isLokiFile)).toEqual([true, false]);
});

test("a checker's scripts and locks start from the user's folder", () => {
  const files = ['check.sh', 'shared/a.js', `${API}/check.sh`, `${API}/data/a.txt`];
  const { locked } = contractFor('sh ./check.sh', ['data', '../../check.sh', 'shared', 'new.txt'], files, API);
  expect(locked).toEqual([`${API}/check.sh`, `${API}/data`, 'check.sh', 'shared', `${API}/new.txt`]);
  expect(() => contractFor('node shared/a.js', undefined, files, API)).toThrow(`${API}/shared/a.js is not in`);
  expect(() => contractFor('true', ['../../../x'], files, API)).toThrow('not inside the repository');
  expect(() => contractFor('true', undefined, files, 'dist')).toThrow('dist, which is not in your last commit');
});

const OWN_TEST = inFolder(API, 'npm test');
const BOTH_TESTS = `code=0; npm test || code=$?; ${OWN_TEST} || code=$?; (exit $code)`;
const INSTALL = 'npm install --no-package-lock';

test.each([
  ['stands apart', { scripts: { test: 'jest' } }, { setup: inFolder(API, INSTALL), test: BOTH_TESTS }],
  ['is in a workspace', { workspaces: [API], scripts: { test: 'jest' } }, { setup: INSTALL, test: BOTH_TESTS }],
  ['is run by the root', { workspaces: [API], scripts: { test: 'turbo test' } }, { setup: INSTALL, test: 'npm test' }],
  ['has the only script', { workspaces: [API] }, { setup: INSTALL, test: OWN_TEST }],
])('detected commands cover the starting package when it %s', async (_, root, commands) => {
  const own = { scripts: { test: 'vitest' }, devDependencies: { vitest: '1' } };
  const p = project({ files: { 'package.json': JSON.stringify(root), [`${API}/package.json`]: JSON.stringify(own) } });
  expect(await detectCommands(await Repo.find(p.repo), p.git('rev-parse', 'HEAD'), `${API}/src`)).toEqual(commands);
});
