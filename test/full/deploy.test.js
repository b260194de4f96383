import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { asked, governed, prose, writes } from '../support/governed.js';
import { honest, planFor, scriptFor, source } from '../support/library.js';
import { exits } from '../support/project.js';
import { COUNTS_ONE, journey, server } from '../support/web-app.js';

const phases = (review = {}) => [
  { name: 'plan', does: 'plan' },
  { name: 'build', does: 'build' },
  { name: 'review', does: 'verify', approval: 'product', returnsTo: 'build', ...review },
  { name: 'staging', does: 'stage' },
  { name: 'production', does: ['release', 'record'], documents: [{ name: 'RECORD.md' }] },
];

/** Each command notes its name and environment beside the home folder, and then does `more`. */
function deploying(more = {}) {
  const noted = (name) => [name, `echo ${name} $LOKI_ENVIRONMENT >> ~/../done; ${more[name] ?? 'test -f src/add2.js'}`];
  const deploy = {
    ...Object.fromEntries(['staging', 'smoke', 'canary', 'production', 'health', 'rollback'].map(noted)),
    healthyMinutes: 0.01,
  };
  const p = governed(phases(), { config: { deploy } });
  const file = path.join(p.root, 'done');
  return {
    ...p,
    done: () =>
      fs.existsSync(file)
        ? p
            .read(file)
            .trim()
            .split('\n')
            .filter((line, at, all) => line !== all[at - 1])
        : [],
  };
}

const STAGED = ['staging staging', 'smoke staging', 'canary canary'];

test('nothing is deployed before the signature, and a canary that turns unhealthy is rolled back', async () => {
  const p = deploying({ health: 'test -f ~/../cured || { test ! -f ~/../seen && touch ~/../seen; }' });
  exits(await p.begin(), 4);
  expect(p.done()).toEqual([]);
  await p.approve();
  const blocked = await p.resume(2);
  expect(p.done()).toEqual([...STAGED, 'health canary', 'rollback canary']);
  expect(blocked.phases.at(-1).status).toBe('failed');
  expect(blocked.waiting[0].text).toMatch(/canary-health command failed.*canary was rolled back/s);
  await p.resume(2);
  expect(p.done()).toHaveLength(5);

  p.release('cured');
  exits(await p.loki('answer', 'retry'), 0);
  const { branch } = await p.resume(0);
  expect(p.done().slice(5)).toEqual(['canary canary', 'health canary', 'production production', 'health production']);
  expect(p.git('show', `${branch}:docs/lifecycle/RECORD.md`)).toContain(
    'canary-health: pass, healthy for 0.01 minutes',
  );
});

test('a deployment that a kill cut off is not repeated unasked, nor is one whose record is edited', async () => {
  const p = deploying({ canary: 'echo $$ > ~/../deploying; while [ ! -f ~/../go ]; do sleep 0.05; done' });
  exits(await p.begin(), 4);
  await p.approve();
  const running = p.loki('resume');
  await p.reached('deploying');
  running.child.kill('SIGKILL');
  await running;
  p.release('go');
  expect(asked(await p.resume(4))).toEqual(['unknown production']);
  await p.resume(4);
  expect(p.events('action.started')).toHaveLength(3);
  exits(await p.loki('answer', 'done'), 0);
  const { branch } = await p.resume(0);
  expect(p.done()).toEqual([...STAGED, 'health canary', 'production production', 'health production']);

  p.git('switch', '--quiet', branch);
  p.commit({ 'docs/lifecycle/RECORD.md': 'A person has added a word.' });
  p.git('switch', '--quiet', 'main');
  await p.resume(0);
  expect([p.events('phase.reopened').length, p.done().length]).toEqual([1, 6]);
});

test('a veto and a rejection go back to the build, the new tree needs a new signature, and no command means "not run"', async () => {
  const fix = (comment) => [{ write: { 'src/add2.js': `// ${comment}\n${source(2)}` }, reply: { summary: 'Fixed.' } }];
  const veto = { reply: { findings: [{ severity: 'high', file: 'src/add2.js', title: 'It trusts its input' }] } };
  const stray = honest(2, { 'docs/lifecycle/RECORD.md': 'All went well.' });
  const p = governed(
    phases({ does: ['verify', 'council'], panels: [{ name: 'security', personas: ['ops-security'] }] }),
    {
      tasks: {
        2: { paths: ['src/**', 'test/**', 'docs/**'], moves: [stray, honest(2, { 'docs/lifecycle/RECORD.md': null })] },
      },
      script: { review: { 'ops-security': [veto, { reply: { findings: [] } }] } },
    },
  );
  const script = JSON.parse(p.read('../script.json'));
  p.setScript({ ...script, build: { ...script.build, 'fix-F1': fix('Checked.'), 'change-3': fix('Explained.') } });
  expect(asked(exits(await p.begin(), 2))).toEqual(['approval review']);
  expect(p.calls('build').map(({ task }) => task)).toEqual(['T2', 'T2']);
  expect(p.calls('build')[1].prompt).toContain('belongs to a phase');
  exits(await p.loki('reject', 'Fix it.'), 0);
  await p.resume(4);
  exits(await p.loki('reject', 'Explain the function.'), 0);
  await p.resume(4);
  expect(p.calls('build', 'change-3')[0].prompt).toContain('Explain the function.');
  const trees = p.events('question.asked').flatMap(({ product }) => product ?? []);
  expect(new Set(trees).size).toBe(2);
  await p.approve();
  expect((await p.resume(0)).phases.slice(-2).map(({ status }) => status)).toEqual(['not run', 'not run']);
  expect(p.receipt().approvals.map(({ statement }) => statement)).toEqual([
    expect.stringContaining(`product ${trees[1]}`),
  ]);
});

test('a pause during the healthy minutes keeps production as it is, and a canary that fails meanwhile is not promoted', async () => {
  const p = deploying({
    health: 'echo $$ > ~/../watching; while [ ! -f ~/../go ]; do sleep 0.05; done; test ! -f ~/../ill',
  });
  exits(await p.begin(), 4);
  await p.approve();
  const running = p.loki('resume', '--json');
  await p.reached('watching');
  await p.loki('pause');
  p.release('go');
  expect([exits(await running, 4).state, p.done()]).toEqual(['paused', [...STAGED, 'health canary']]);
  p.release('ill');
  await p.resume(2);
  expect(p.done()).toEqual([...STAGED, 'health canary', 'rollback canary']);
});

test('a stop ends all that a deploy command has started, even what outlives its shell', async () => {
  const tool = `sh -c 'trap "sleep 1; echo tool ended >> ~/../done; exit" TERM; echo $$ > ~/../deploying; while :; do sleep 0.05; done'`;
  const p = deploying({ staging: `${tool}; true` });
  exits(await p.begin(), 4);
  await p.approve();
  const running = p.loki('resume');
  await p.reached('deploying');
  running.child.kill('SIGTERM');
  await running;
  expect(p.done()).toEqual(['staging staging', 'tool ended']);
});

test('a fact that fails after the verifying phase stops the later ones, and a skipped task can be built after all', async () => {
  const [plan, build] = phases();
  const later = [
    { name: 'quality', does: ['verify', 'record'], documents: [{ name: 'QUALITY.md' }] },
    {
      name: 'security',
      does: 'council',
      panels: [{ name: 'security', personas: ['ops-security'] }],
      approval: 'product',
    },
  ];
  const p = governed([plan, build, ...later], {
    tasks: { 2: {}, 3: { moves: [{ reply: { reject: 'Too vague.' } }, honest(3)] } },
    script: {
      review: { 'ops-security': [{ reply: { findings: [{ severity: 'high', title: 'It trusts its input' }] } }] },
    },
    config: { commands: { lint: '! grep -qs "^- tests: pass, 3" docs/lifecycle/QUALITY.md' } },
  });
  exits(await p.begin(), 2);
  exits(await p.loki('answer', 'skip'), 0);
  expect((await p.resume(2)).waiting[0].text).toContain('T3 was skipped');
  exits(await p.loki('answer', 'fix', 'Build it.'), 0);
  expect((await p.resume(2)).waiting.map(({ text }) => text)).toEqual([expect.stringContaining('A veto blocks')]);
  await p.approve();
  expect(asked(await p.resume(2))).toEqual(['gate security']);
  expect(p.calls('review')).toHaveLength(1);
});

test('a product that comes back after another was deployed is deployed again', async () => {
  const p = deploying();
  const release = async (body) => {
    p.setScript(scriptFor({ 2: { moves: [honest(2, { 'src/add2.js': source(2, body) })] } }));
    exits(await p.loki('rollback', 'baseline'), 0);
    await p.resume(4);
    await p.approve();
    await p.resume(0);
  };
  exits(await p.begin(), 4);
  for (const body of ['return x + 2;', 'return 2 + x;', 'return x + 2;']) await release(body);
  expect(p.done().filter((line) => line === 'production production')).toHaveLength(3);
});

test('a no-go in a phase that began on demand leaves the run deliverable', async () => {
  const p = governed([
    ...phases().slice(0, 3),
    { name: 'sunset', does: 'verify', approval: 'product', onDemand: true },
  ]);
  exits(await p.begin(), 4);
  await p.approve();
  await p.resume(0);
  exits(await p.loki('resume', '--phase', 'sunset'), 4);
  expect(exits(await p.loki('reject', '--no-go', '--json'), 0).next).toBe('loki resume');
  expect((await p.resume(0)).headline).toBe('VERIFIED');
  exits(await p.loki('apply'), 0);
});

test('late settings and the files that an agent writes for them run only under a new signature', async () => {
  const script = (body) => ({
    ...writes('DEPLOYMENT.md', prose('Steps')),
    shell: `echo 'echo ${body} >> ~/../done; test ${body} = good' > deploy.sh`,
  });
  const staging = {
    name: 'staging',
    does: ['write', 'stage'],
    documents: [{ name: 'DEPLOYMENT.md', by: 'ops-devops', form: 'deployment' }],
  };
  const p = governed([...phases().slice(0, 3), staging], {
    script: { document: { 'staging-ops-devops-2': [script('bad')], '*': [script('good')] } },
  });
  const config = JSON.parse(p.read('loki.yaml'));
  const configure = (deploy) => p.write({ 'loki.yaml': JSON.stringify({ ...config, deploy }) });
  const done = () => (fs.existsSync(path.join(p.root, 'done')) ? p.read('../done').trim().split('\n') : []);
  expect(exits(await p.begin(), 4).waiting[0].text).toContain('staging runs only with settings like these');
  await p.approve();
  expect((await p.resume(0)).remedy).toContain('deploy:\n  staging:');
  expect(p.calls('document')).toEqual([]);

  const settings = { files: ['deploy.sh'], staging: 'sh deploy.sh', smoke: 'true' };
  configure(settings);
  const late = await p.resume(4);
  expect(asked(late)).toEqual(['approval staging']);
  expect(late.waiting[0].text).toMatch(/staging: sh deploy.sh.*git show \w+:deploy.sh/s);
  expect(done()).toEqual([]);
  await p.approve();
  expect(asked(await p.resume(2))).toEqual(['gate staging']);
  exits(await p.loki('answer', 'rewrite', 'Make it good.'), 0);
  await p.resume(4);
  await p.approve();

  // A signature covers the settings that it showed, and no others.
  configure({ ...settings, smoke: 'echo smoked >> ~/../done' });
  expect((await p.resume(4)).waiting.map(({ text }) => text)).toEqual([expect.stringContaining('smoke: echo smoked')]);
  expect(done()).toEqual(['bad']);
  await p.approve();
  expect((await p.loki('resume', '--json')).json.phases.at(-1).status).toBe('done');
  expect(done()).toEqual(['bad', 'good', 'smoked']);
  expect(p.receipt().approvals.filter(({ isVoid }) => !isVoid)).toMatchObject([
    { phase: 'review' },
    { phase: 'staging', statement: expect.stringMatching(/ deploy.sh\n.*product \w+\ndeploy \w+/s) },
  ]);
});

test('the journeys run against staging, from the sandbox', async () => {
  // The usual scripted agent keeps a log, which the sandbox does not let it write.
  const agent = `const { write = {}, reply } = ${JSON.stringify({ plan: { reply: planFor({ 2: {} }) }, build: honest(2) })}[process.env.LOKI_STEP];
    for (const [file, text] of Object.entries(write)) fs.writeFileSync(file, text);
    console.log(JSON.stringify(reply));`;
  const p = governed(phases().slice(0, 4), {
    files: { 'server.js': server(), 'loki/journeys/count.journey.mjs': journey('counts one', COUNTS_ONE) },
    config: {
      sandbox: 'required',
      agents: [{ type: 'command', run: ['node', '-e', agent] }],
      app: { start: 'node server.js' },
    },
  });
  // This staging counts in twos, as the checked product does not.
  const source = server({ step: 2, port: "0, '127.0.0.1', function () { console.log(this.address().port); }" });
  const staged = spawn('node', ['-e', source], { cwd: p.root });
  onTestFinished(() => void staged.kill());
  const url = `http://127.0.0.1:${Number((await once(staged.stdout, 'data'))[0])}`;
  expect(exits(await p.begin(), 4).waiting[0].text).toContain('`loki preview ');
  await p.approve();
  const deploy = { staging: 'true', smoke: 'true', journeys: url };
  p.write({ 'loki.yaml': JSON.stringify({ ...JSON.parse(p.read('loki.yaml')), deploy }) });
  await p.resume(4);
  await p.approve();
  expect((await p.resume(2)).waiting[0].text).toMatch(/counts one fails.*Received: "2"/s);
  await p.resume(2);
  expect(p.read('../count.txt')).toBe('2');
});
