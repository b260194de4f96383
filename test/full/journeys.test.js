// Journeys, and the agents' use of the running product.

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { browse } from '../support/browser.js';
import { dashboardOf } from '../support/dashboard.js';
import { honest, packageJson, planFor, scriptFor, specFor } from '../support/library.js';
import { exits, fact, project, ROOT, tempFolder } from '../support/project.js';
import { COUNTS_ONE, journey, page, server, webApp } from '../support/web-app.js';

const COUNT = 'loki/journeys/count.journey.mjs';

test('the demo of a web app catches the broken page, and shows the mended one', async () => {
  const p = project({ config: null, commit: false });
  const { tasks, receipt: file, app } = exits(await p.loki('demo', '--app', '--yes', '--json', '--dir', p.repo), 0);
  expect(tasks.map(({ id, status }) => [id, status])).toEqual([
    ['T1', 'done'],
    ['fix-F1', 'done'],
  ]);
  expect(app).toMatchObject({ start: ['PORT=3000 npm start'], url: 'http://localhost:3000' });
  const [{ findings }] = p.events('tester.finished');
  expect(findings[0].scenario).toContain('POST /api/expense was answered with 404.');
  expect(fs.existsSync(path.join(p.runFolder(), /evidence\/\w+\.zip/.exec(findings[0].scenario)[0]))).toBe(true);

  const receipt = p.receipt();
  // Only the journey runs the page's script.
  expect(fact(receipt, 'test-strength').lines).toEqual({ eligible: 9, probed: 9, unnoticed: 0 });
  const { artifacts } = fact(receipt, 'journeys');
  expect(artifacts).toMatchObject(
    ['desktop', 'phone'].map((kind) => ({ kind, of: receipt.requirements[0].evidence[1] })),
  );
  const widthsOf = (images) =>
    images.evaluateAll((all) => Promise.all(all.map((image) => image.decode().then(() => image.naturalWidth))));
  const shown = await browse(`file://${file.replace(/json$/, 'html')}`, p.env);
  expect(await widthsOf(shown.page.locator('img'))).toEqual([1280, 390, 1280, 390]);

  const dashboard = await dashboardOf(p);
  const { page: view, follow, press, audit } = await browse(dashboard.url, p.env);
  await follow('Add expenses to the kitty');
  await follow('Requirements');
  await view.locator('.screenshots img').nth(3).waitFor();
  expect(await widthsOf(view.locator('.requirement img'))).toEqual([1280, 390]);
  await press('Start a preview');
  const preview = await view.getByRole('link', { name: 'Open the preview' }).getAttribute('href');
  expect(new URL(preview).port).not.toBe(dashboard.port);
  expect(await (await fetch(preview)).text()).toContain('<form');
  await audit('requirements');
  dashboard.running.child.kill();
  await dashboard.running;
  await expect(fetch(preview)).rejects.toThrow();

  expect((await p.loki('apply')).stdout).toContain(
    'To start it:\n  PORT=3000 npm start\nThen open http://localhost:3000',
  );
  fs.appendFileSync(path.join(p.runFolder(), artifacts[0].file), 'x');
  const { checks } = exits(await p.loki('receipt', 'verify', file, '--json'), 2);
  expect(checks.filter(({ status }) => status === 'fail')).toMatchObject([{ id: 'evidence' }]);
});

test('a journey of the base guards a change, and a person can retire it', async () => {
  const p = webApp({ files: { [COUNT]: journey('counts one', COUNTS_ONE) } });
  const broken = fact(exits(await p.verify({ 'server.js': server({ step: 2 }) }), 2), 'journeys');
  expect(broken.problems[0]).toMatch(/counts one fails.*Received: "2".*--expect-change 'counts one'/s);
  expect(broken.artifacts).toMatchObject([{ kind: 'trace' }]);

  expect(fact(exits(await p.verify({}, '--expect-change', COUNT), 2), 'journeys').status).toBe('fail');

  const rewritten = { [COUNT]: journey('counts one', COUNTS_ONE.replace("'1'", "'2'")) };
  const { gaps } = exits(await p.verify(rewritten), 1);
  expect(gaps.find(({ id }) => id === `test-changed:${COUNT} > counts one`).reason).toMatch(
    /Before: .*'1'.*Now: .*'2'/,
  );
  const retired = fact((await p.verify({ [COUNT]: null }, '--expect-change', 'counts one')).json, 'journeys');
  expect(retired).toMatchObject({ status: 'pass', notes: [expect.stringContaining('As declared')] });
});

test('each file is judged on a fresh product, which a journey can restart, and a flaky one blames nobody', async () => {
  const shared = tempFolder();
  const restart =
    "expect((await request.post(process.env.LOKI_APP_RESTART_URL)).ok()).toBe(true);\n  expect(await (await request.get('/count')).text()).toBe('1');";
  const failsOnce = `const fs = await import('node:fs');\n  const seen = fs.existsSync('${shared}/seen');\n  fs.writeFileSync('${shared}/seen', '');\n  expect(seen).toBe(true);`;
  const receipt = exits(
    await webApp({ config: { checks: { writable: [shared] } } }).verify({
      'loki/journeys/a.journey.mjs':
        journey('fails once', failsOnce) + journey('counts one', COUNTS_ONE).replace(/^import.*/, ''),
      'loki/journeys/b.journey.mjs': journey('keeps its count', `${COUNTS_ONE}\n  ${restart}`),
    }),
    1,
  );
  expect(fact(receipt, 'journeys').summary).toBe('2 passed, 0 failed, 1 flaky');
  expect(receipt.gaps.map(({ id }) => id)).toEqual(['flaky:loki/journeys/a.journey.mjs > fails once']);
});

const building = (script, { files, ...rest } = {}) =>
  webApp({ files: { 'spec.md': specFor([2]), ...files }, script: { ...scriptFor({ 2: {} }), ...script }, ...rest });

test('the tester and the reviewers can use the running product, and a journey that does not load goes back', async () => {
  const uses = (name) =>
    `(curl -sX POST "$LOKI_APP_URL/count"; curl -sX POST "$LOKI_APP_RESTART_URL"; curl -s "$LOKI_APP_URL/count"; cat installed) >"$BESIDE/${name}"`;
  const p = building(
    {
      test: [
        {
          write: { [COUNT]: journey('counts one', COUNTS_ONE).replace('import', "import 'lodash';\nimport") },
          shell: uses('tester'),
          reply: {},
        },
        {
          write: { [COUNT]: journey('counts one', COUNTS_ONE) },
          shell: '"$LOKI_JOURNEYS" >"$BESIDE/by-hand"',
          reply: { evidence: { R2: ['counts one'] } },
        },
      ],
      review: {
        'correctness-reviewer': [
          { write: { 'server.js': 'vandalised' }, shell: uses('reviewer'), reply: { findings: [] } },
        ],
      },
    },
    {
      files: { '.gitignore': 'installed\n' },
      config: { sandbox: 'off', commands: { setup: 'echo ready >installed', test: 'node --test' } },
    },
  );
  const { branch } = exits(await p.build(), 0);
  for (const name of ['tester', 'reviewer']) expect(p.read(`../${name}`)).toBe('0The product has restarted.\n1ready\n');
  expect(p.calls('test')[1].prompt).toMatch(/count.journey.mjs does not load:.*lodash/s);
  expect(p.read('../by-hand')).toBe(`pass: ${COUNT} > counts one\n`);
  expect(p.git('show', `${branch}:server.js`)).toBe(server().trim());
  // It passes on the base too.
  expect(fact(p.receipt(), 'journeys').summary).toBe('1 passed, 0 failed');
  expect(p.receipt().requirements[0].evidence).toEqual(['test/add2.test.js > add2 works']);
});

test("the tester adds to the project's own Playwright suite, and that file guards later changes", async () => {
  const settings =
    "import { defineConfig } from '@playwright/test';\nexport default defineConfig({ testDir: 'e2e', use: { baseURL: 'http://localhost:4321' }, webServer: { command: 'PORT=4321 node server.js', port: 4321 }, projects: [{ name: 'firefox', use: { browserName: 'firefox' } }, { name: 'chrome' }] });\n";
  const file = 'e2e/count.spec.mjs';
  const p = building(
    { test: [{ write: { [file]: journey('counts one', COUNTS_ONE) }, reply: {} }] },
    {
      files: { 'playwright.config.mjs': settings, 'e2e/old.spec.mjs': journey('needs a secret', 'expect(1).toBe(2);') },
      config: { sandbox: 'off', commands: { setup: `ln -s '${ROOT}node_modules' node_modules`, test: 'node --test' } },
    },
  );
  exits(await p.build(), 0);
  expect(p.calls('test')[0].prompt).toContain('its own Playwright suite (playwright.config.mjs)');
  exits(await p.loki('apply', '--json'), 0);
  expect(fact(exits(await p.verify({ 'server.js': server({ step: 2 }) }), 2), 'journeys').problems).toEqual([
    expect.stringContaining(`${file} > counts one fails`),
  ]);
});

test('a journey that the change causes to be skipped fails, and one that lacks a script from the network is a gap', async () => {
  const skips = `test.skip((await request.get('/broken')).status() !== 500);\n  ${COUNTS_ONE}`;
  const skipping = webApp({ files: { 'loki/journeys/count.journey.mjs': journey('counts one', skips) } });
  const { problems } = fact(
    exits(await skipping.verify({ 'server.js': server().replace("'/broken'", "'/other'") }), 2),
    'journeys',
  );
  expect(problems).toEqual([expect.stringContaining('passes on the base, and is now skipped')]);

  const looks = "await page.goto('/');\n  expect(await page.evaluate('window.library')).toBeDefined();";
  const { gaps } = fact(
    exits(
      await webApp().verify({
        'public/index.html': page('<script src="http://cdn.invalid/library.js"></script>'),
        'loki/journeys/page.journey.mjs': journey('has its library', looks).replace('{ request }', '{ page }'),
      }),
      1,
    ),
    'journeys',
  );
  expect(gaps).toMatchObject([{ id: 'journeys-not-run', reason: expect.stringContaining('scripts from cdn.invalid') }]);
});

test('a new product ends with a README whose commands Loki has run, and untried pages are a gap', async () => {
  const files = { 'package.json': packageJson(), 'bin/serve.js': server(), 'public/index.html': page() };
  const plan = {
    ...planFor({ 2: { paths: ['**'] } }),
    commands: { test: 'node --test' },
    app: { start: 'node bin/serve.js' },
  };
  const p = project({
    commit: false,
    files: { 'spec.md': specFor([2]) },
    config: { checks: { probeMinutes: 1e-9 } },
    script: { plan: [{ reply: plan }], build: [honest(2, files)] },
  });
  const { branch, gaps, app } = exits(await p.build(), 1);
  expect(gaps.map(({ id }) => id)).toContain('app-untried');
  const { results } = p.events('attempt.finished').find(({ loop }) => loop === 'task:T2');
  expect(results.find(({ id }) => id === 'app').status).toBe('pass');
  expect(p.git('show', `${branch}:README.md`)).toBe(
    '# Adders\n\n## Running it\n\nStart it:\n\n```sh\nPORT=3000 node bin/serve.js\n```\n\nThen open <http://localhost:3000>.',
  );
  expect(p.git('show', `${branch}:loki/promises.yaml`)).toContain('start: node bin/serve.js');
  expect(app.start).toEqual(['PORT=3000 node bin/serve.js']);
  expect(fact(p.receipt(), 'paths').status).toBe('pass');
});

test("the product's answers, to examples and to journeys, are compared with openapi.yaml", async () => {
  const described = (paths) => JSON.stringify({ openapi: '3.1.0', info: { title: 'Counter', version: '1' }, paths });
  const answers = (status, more) => ({ responses: { [status]: { description: 'It.' } }, ...more });
  const old = { '/count': { get: answers(200) }, '/broken': { get: answers(200) } };
  const p = webApp({ files: { 'openapi.yaml': described(old) } });
  // Without an example for its body, only the journey tries the POST.
  const post = answers(201, { requestBody: { content: { 'application/json': {} } } });
  const paths = { ...old, '/count': { get: answers(200), post }, '/reset': { post: answers(204) } };
  const change = { 'openapi.yaml': described(paths), [COUNT]: journey('counts one', COUNTS_ONE) };
  expect(fact(exits(await p.verify(change), 2), 'api')).toMatchObject({
    problems: [expect.stringContaining('POST /reset answers 404'), expect.stringContaining('POST /count answers 200')],
    notes: [expect.stringMatching(/GET \/broken answers 500.*on the base/)],
  });
});
