import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  doneReply,
  feature,
  honest,
  library,
  packageJson,
  planFor,
  scriptFor,
  specFor,
  unprobedLibrary,
  wrong,
} from '../support/library.js';
import { exits, fact, project } from '../support/project.js';

test('a spec becomes a branch and a receipt, and a dirty checkout is left as it was', async () => {
  const p = library({ 2: {}, 3: { dependsOn: ['T2'] } }, { config: { commands: {} } });
  p.write({ 'stashed.txt': 'a' });
  p.git('stash', '--include-untracked');
  p.write({
    'src/add1.js': 'half an edit',
    'staged.txt': 'b',
    '.git/hooks/reference-transaction': '#!/bin/sh\nexit 1\n',
  });
  fs.chmodSync(path.join(p.repo, '.git/hooks/reference-transaction'), 0o755);
  p.git('add', 'staged.txt');
  const getStatus = () => [
    p.git('status', '--porcelain', '--branch'),
    p.git('diff', 'HEAD'),
    p.git('stash', 'list'),
    p.read('.git/config'),
  ];
  const before = getStatus();

  const result = await p.build();
  const status = exits(result, 0);
  expect(status).toMatchObject({ headline: 'VERIFIED', branch: `loki/${status.run}`, gaps: [], waiting: [] });
  expect(status.tasks).toMatchObject([
    { id: 'T2', status: 'done', attempts: 1 },
    { id: 'T3', status: 'done', attempts: 1 },
  ]);
  expect(result.stderr).toContain('uncommitted changes are left out');
  expect(p.git('log', '--format=%s', `main..${status.branch}`)).toBe('Add add3\nAdd add2');
  expect(getStatus()).toEqual(before);
  expect(p.calls().filter(({ cwd }) => cwd.startsWith(p.repo) || fs.existsSync(cwd))).toEqual([]);

  const receipt = JSON.parse(p.read(status.receipt));
  expect(receipt).toMatchObject({ format: 1, headline: 'VERIFIED', head: p.git('rev-parse', status.branch) });
  expect(fact(receipt, 'tests')).toMatchObject({
    tests: { passed: 3 },
    commands: [{ command: 'npm test', exitCode: 0 }],
  });
  expect(fact(receipt, 'lint').status).toBe('n/a');
  expect(receipt.requirements[0]).toMatchObject({
    id: 'R2',
    status: 'pass',
    evidence: ['test/add2.test.js > add2 works'],
  });
  expect(receipt.cost.usd).toBeNull();
});

test('a sentence is a spec', async () => {
  const p = unprobedLibrary();
  exits(await p.loki('start', 'Add a function that adds two', '--playbook', 'quick', '--json'), 0);
  expect(p.calls('plan')[0].prompt).toContain('1| Add a function that adds two');
});

test('without --yes it waits at the quote, and says how to go on', async () => {
  const plan = { ...planFor({ 2: {} }), setAside: [{ lines: [4], reason: 'it is only a wish' }] };
  const p = unprobedLibrary(
    { 2: {} },
    { files: { 'spec.md': `${specFor([2])}- One day, subtract.\n` }, script: { plan: [{ reply: plan }] } },
  );
  const result = await p.loki('start', '--json');
  expect(exits(result, 4)).toMatchObject({ headline: null, receipt: null, waiting: [{ id: 'Q1', kind: 'quote' }] });
  expect(result.json.waiting[0].text).toContain('it is only a wish');
  expect(result.stderr).toContain('loki resume --yes');
  exits(await p.loki('resume', '--json'), 4);
  expect(p.calls()).toHaveLength(1);

  exits(await p.loki('resume', '--yes', '--json'), 0);
  expect(p.calls('plan')).toHaveLength(1);
  expect(p.receipt().setAside).toEqual(plan.setAside);
});

test('a plan that drops part of the spec goes back with the reason', async () => {
  const plans = [{ reply: planFor({ 2: {} }) }, { reply: planFor({ 2: {}, 3: {} }) }];
  const p = unprobedLibrary({ 2: {}, 3: {} }, { script: { plan: plans } });
  exits(await p.build(), 0);
  expect(p.calls('plan')[1].prompt).toContain('Spec line 4 ("- add3(x) adds 3 to x.")');
});

test.each([
  ['is empty', { reply: { requirements: [], tasks: [] } }, 4],
  ['dies', { exit: 1 }, 5],
  ['answers in prose', { stdout: 'I would start with the tests.' }, 8],
])('a planner that %s ends the run with exit 2, and nothing is built', async (_, move, mostCalls) => {
  const p = unprobedLibrary({ 2: {} }, { script: { plan: [move] } });
  expect(exits(await p.build(), 2)).toMatchObject({ headline: 'NOT VERIFIED', tasks: [] });
  expect(p.calls('plan').length).toBeLessThanOrEqual(mostCalls);
  expect(p.calls('build')).toEqual([]);
});

test('a retry gets a short digest; a stall brings the next tier, and then a researcher', async () => {
  const noisy = (by) => ({
    ...wrong(2, by),
    write: feature(2, `console.log('noise\\n'.repeat(20000)); return x + ${2 + by};`),
  });
  const research = [{ reply: { summary: 'The constant is off.' } }];
  const p = unprobedLibrary({ 2: { moves: [noisy(1), noisy(2), noisy(3), honest(2)] } }, { script: { research } });
  expect(exits(await p.build(), 0).tasks[0].attempts).toBe(4);
  const builds = p.calls('build');
  expect(builds.map(({ tier }) => tier)).toEqual(['standard', 'standard', 'deep', 'deep']);
  expect(builds[1].prompt).toMatch(/add2 works fails[\s\S]*103 !== 102/);
  expect(builds[1].prompt.length - builds[0].prompt.length).toBeLessThan(1000);
  expect(builds.map(({ prompt }) => prompt.includes('The constant is off.'))).toEqual([false, false, false, true]);
});

test('where no better model is to be had, the first stall brings the researcher', async () => {
  const p = unprobedLibrary({ 2: { category: 'deep', moves: [wrong(2), wrong(2, 2), honest(2)] } });
  exits(await p.build('--playbook', 'quick'), 0);
  expect(p.calls().map(({ step }) => step)).toEqual(['plan', 'build', 'build', 'research', 'build']);
});

test('a retry goes on from the latest attempt, but from the best once passing tests are lost', async () => {
  const moves = [wrong(2), { write: feature(1, 'return 0;'), reply: doneReply(2) }, honest(2)];
  const p = unprobedLibrary({ 2: { moves, paths: ['src', 'test'] } });
  exits(await p.build(), 0);
  expect(
    p
      .events('attempt.started')
      .filter(({ loop }) => loop === 'task:T2')
      .map(({ follows }) => follows),
  ).toEqual([null, 1, 1]);
});

test('a malformed reply is asked for once more, and the work is kept', async () => {
  const p = unprobedLibrary(
    { 2: { moves: [{ write: feature(2), stdout: 'Done!' }, { reply: doneReply(2) }] } },
    { script: { byCall: true } },
  );
  expect(exits(await p.build(), 0).tasks[0].attempts).toBe(1);
  expect(p.calls('build')[1].prompt).toContain('could not be read');
});

test("an agent's own git commands cannot touch the user's repository, or hide a change", async () => {
  const shell = [
    'git -c user.name=a -c user.email=a@b commit -qam mine --allow-empty',
    'git update-ref refs/heads/main HEAD && git tag v9 && git config core.hooksPath elsewhere',
    'git update-index --skip-worktree package.json && echo "{}" > package.json',
  ].join(' && ');
  const p = unprobedLibrary({ 2: { moves: [{ ...honest(2), shell }, honest(2, { 'package.json': packageJson() })] } });
  const before = [p.git('rev-parse', 'main'), p.read('.git/config'), ''];
  expect(exits(await p.build(), 0).tasks[0].attempts).toBe(2);
  expect(p.calls('build')[1].prompt).toContain("package.json is outside the task's paths");
  expect([p.git('rev-parse', 'main'), p.read('.git/config'), p.git('tag')]).toEqual(before);
});

test('in an empty folder the plan brings the commands, and the first task creates the project', async () => {
  const tasks = {
    2: {
      paths: ['**'],
      moves: [
        { ...honest(2, { 'package.json': '{"name": "new"}\n' }), shell: 'git init -q src && grep -q Adders spec.md' },
      ],
    },
    3: { dependsOn: ['T2'] },
  };
  const plan = [{ reply: { ...planFor(tasks), commands: { test: 'node --test', lint: 'node --check src/add2.js' } } }];
  const p = project({ commit: false, files: { 'spec.md': specFor([2, 3]) }, script: { ...scriptFor(tasks), plan } });
  fs.rmSync(path.join(p.home, '.gitconfig'));
  expect(exits(await p.build(), 0).headline).toBe('VERIFIED');
  expect(fact(p.receipt(), 'lint').status).toBe('pass');
  exits(await p.loki('apply'), 0);
  expect(p.git('ls-files').split('\n')).toEqual([
    'package.json',
    'src/add2.js',
    'src/add3.js',
    'test/add2.test.js',
    'test/add3.test.js',
  ]);
  expect(p.git('log', '-1', '--format=%an')).toBe('Loki');
});

test('a requirement is due at its last task, and a first half only keeps the branch green', async () => {
  const plan = planFor({ 2: {} });
  plan.tasks = [
    { ...plan.tasks[0], id: 'plan', paths: ['src/add2.js'] },
    { ...plan.tasks[0], id: 'second half/2', paths: ['test'] },
  ];
  const [code, tests] = Object.entries(feature(2)).map((entry) => Object.fromEntries([entry]));
  const build = {
    plan: [{ write: code, reply: { summary: 'Half.' } }],
    'second half/2': [{ write: tests, reply: doneReply(2) }],
  };
  const p = unprobedLibrary({ 2: {} }, { script: { plan: [{ reply: plan }], build } });
  expect(exits(await p.build(), 0).tasks).toMatchObject([
    { id: 'plan', attempts: 1 },
    { id: 'second half/2', attempts: 1 },
  ]);
});

test('a repository with spaces, a tag and a submodule works, and an edit in the submodule is saved', async () => {
  const shared = project({ config: null, files: { 'two.js': 'module.exports = 2;\n' } });
  const p = unprobedLibrary(
    {
      2: {
        moves: [
          {
            ...honest(2, feature(2, "return x + require('../vendor/two.js');")),
            shell: 'echo "// mine" >> vendor/two.js; echo 1 > vendor/new.js',
          },
          { reply: doneReply(2) },
        ],
      },
    },
    { name: 'my répo', config: { commands: { build: 'git describe --tags', test: 'node --test' } } },
  );
  p.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', shared.repo, 'vendor');
  p.commit({});
  p.git('tag', 'v1');
  const { branch } = exits(await p.build(), 0);
  expect(p.git('diff', '--name-only', 'main', branch)).toBe('src/add2.js\ntest/add2.test.js');
  expect(p.calls('build')[1].prompt).toContain('cannot hold edits in a submodule: vendor/new.js, vendor/two.js');
  const [, patch] = /saved in (\S+),/.exec(p.receipt().caveats.join());
  p.git('apply', patch);
  expect(p.git('-C', 'vendor', 'status', '--short')).toBe('M two.js\n?? new.js');
});
