import path from 'node:path';
import { expect, test } from 'vitest';
import {
  doneReply,
  feature,
  LIBRARY,
  NO_PROBES,
  packageJson,
  planFor,
  source,
  specFor,
  testOf,
} from '../support/library.js';
import { connect } from '../support/mcp.js';
import { exits, fact, LOKI, project } from '../support/project.js';

const API = 'packages/api';
const inApi = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`${API}/${file}`, text]));

/** The root's test command fails, so a run passes only with the package's. */
function monorepo({ files, script } = {}) {
  const own = {
    ...LIBRARY,
    'spec.md': specFor([2]),
    'scripts/test.sh': 'node --test\n',
    'loki.yaml': 'commands: {test: sh scripts/test.sh}\nlimits: {budget: 1}\n',
  };
  const p = project({
    files: { ...inApi(own), ...files },
    script,
    config: { commands: { test: 'false' }, checks: NO_PROBES },
  });
  const inFolder = (folder, ...args) => p.start(process.execPath, [LOKI, ...args], { cwd: path.join(p.repo, folder) });
  const verify = (change, ...flags) => {
    p.git('checkout', '--quiet', '-B', 'change', 'main');
    p.commit(change);
    return inFolder(API, 'verify', '--json', ...flags);
  };
  return { ...p, inFolder, verify };
}

test("a run keeps its package's settings, wherever it is resumed or rerun", async () => {
  const plan = [{ reply: planFor({ 2: { paths: [API] } }) }];
  const p = monorepo({ script: { plan, build: [{ write: inApi(feature(2)), reply: doneReply(2) }] } });
  const waiting = await p.inFolder(API, 'start', 'spec.md', '--json');
  exits(waiting, 4);
  expect(waiting.stderr).toContain(`in ${API}. It stops at $1.00`);
  expect(exits(await p.loki('resume', '--yes', '--json'), 0).headline).toBe('VERIFIED');
  for (const step of ['plan', 'build']) expect(p.calls(step)[0].prompt).toContain(`in the folder "${API}"`);
  expect(p.receipt().inputs.folder).toBe(API);
  const elsewhere = { env: { LOKI_HOME: path.join(p.root, 'other') } };
  const rerun = await p.start(
    process.execPath,
    [LOKI, 'receipt', 'verify', p.runFolder(), '--rerun', '--json'],
    elsewhere,
  );
  expect(exits(rerun, 0)).toMatchObject({ valid: true, trusted: false });
});

const finish = (p) => p.inFolder(API, 'loop', 'Finish', '--check', 'test -f done', '--json');
const writing = (files) => ({ build: [{ write: inApi(files), reply: { summary: 'Done.' } }] });

test("a loop's checker runs where it was typed", async () => {
  const p = monorepo({ files: { done: 'x' }, script: writing({ done: 'x' }) });
  expect(exits(await finish(p), 0).iterations.map(({ result }) => result)).toEqual(['exit 1', 'exit 0']);
  exits(await p.loki('receipt', 'verify', p.runFolder(), '--rerun'), 0);
});

test("an agent that edits the package's loki.yaml halts the run", async () => {
  const p = monorepo({ script: writing({ done: 'x', 'loki.yaml': '' }) });
  expect(exits(await finish(p), 4).waiting[0].text).toContain(`${API}/loki.yaml, one of Loki's own rules`);
});

test("`verify` takes the package's settings and scripts from the base", async () => {
  const p = monorepo();
  const broken = { 'src/add1.js': source(1, 'return 0;') };
  const bySettings = exits(await p.verify(inApi({ ...broken, 'loki.yaml': 'commands: {test: "true"}\n' })), 2);
  expect(fact(bySettings, 'tests').status).toBe('fail');
  expect((await p.verify(inApi({ ...broken, 'scripts/test.sh': 'true\n' }))).json.headline).not.toBe('VERIFIED');
});

test("`verify` reads --expect-change from the package, and names tests that the package's command left out", async () => {
  const p = monorepo({ files: LIBRARY });
  const change = {
    ...inApi({ 'test/add1.test.js': testOf(1).replace('-50), -49', '-9), -8') }),
    'src/add1.js': source(1, 'return 0;'),
  };
  const flags = ['test/add1.test.js', 'test/add1.test.js > add1 works', 'add1 works'].map(
    (name) => `--expect-change=${name}`,
  );
  const { expectedChanges, gaps } = exits(await p.verify(change, ...flags), 1);
  expect(expectedChanges).toEqual([`${API}/test/add1.test.js`, `${API}/test/add1.test.js > add1 works`, 'add1 works']);
  expect(gaps.map(({ id }) => id)).toContain('test-not-run:./');
});

test('`init`, `doctor` and the MCP server mean the package that they are started in', async () => {
  const p = monorepo({ files: { 'packages/web/package.json': packageJson(), 'packages/web/src/a.js': '' } });
  const { file } = exits(await p.inFolder('packages/web/src', 'init', '--json'), 0);
  expect(file).toBe(path.join(p.repo, 'packages/web/loki.yaml'));
  const { checks } = (await p.inFolder('packages/web', 'doctor', '--json')).json;
  expect(checks.find(({ name }) => name === 'config').detail).toBe('loki.yaml and packages/web/loki.yaml are valid');
  const { refusal } = await connect(p, { flags: ['--dir', API] });
  expect(await refusal('start', { spec: 'spec.md', budget: 2 })).toContain("above the project's $1.00");
});
