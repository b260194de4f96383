import path from 'node:path';
import { expect, test } from 'vitest';
import { readIfExists } from '../../src/system/files.ts';
import { feature, honest, scriptFor, unprobedLibrary, WIDE, wrong } from '../support/library.js';
import { AGENT, exits, LOKI, ROOT, until } from '../support/project.js';

const QUICK = ['--playbook', 'quick'];

test('with no limits set, an agent that fails A, B, A, B is stopped, with one report', async () => {
  const moves = [1, 2, 1, 2, 1].map((by) => ({
    ...wrong(2, by),
    reply: { ...wrong(2).reply, summary: `Tried plus ${by}` },
  }));
  const p = unprobedLibrary({ 2: { moves } }, { script: { research: [{ reply: { summary: 'Add exactly two.' } }] } });
  const result = await p.build();
  const { waiting } = exits(result, 2);
  expect(result.stderr).toContain('It stops at $50.00, 300 agent calls or 12 hours');
  expect(p.calls('build')).toHaveLength(4);
  expect(waiting).toHaveLength(1);
  const best = p.events('task.blocked')[0].best.slice(0, 12);
  for (const words of [
    'repeats itself',
    'add2(1) is 3',
    'Attempt 2 failed at tests',
    'Tried plus 2',
    'Add exactly two.',
    best,
    'Cost of waiting',
  ]) {
    expect(waiting[0].text).toContain(words);
  }
  expect((await p.loki('why')).stdout).toMatch(
    /Research note[\s\S]*loki answer Q2 "retry GUIDANCE"[\s\S]*loki answer Q2 skip/,
  );

  exits(await p.loki('resume'), 2);
  expect(p.calls('build')).toHaveLength(4);
  p.setScript(scriptFor({ 2: {} }));
  exits(await p.loki('answer', 'Use the number two.'), 0);
  expect(exits(await p.loki('resume', '--json'), 0).tasks[0].attempts).toBe(5);
  expect(p.calls('build').at(-1).prompt).toContain('Use the number two.');
  expect(p.receipt().answers.at(-1)).toMatchObject({ choice: 'retry', note: 'Use the number two.' });
});

test('a person can amend a blocked task', async () => {
  const p = unprobedLibrary(
    { 2: { moves: [honest(2, { 'README.md': 'Adders\n' })] } },
    { config: { limits: { attempts: 1 } } },
  );
  exits(await p.build(...QUICK), 2);
  exits(await p.loki('answer', 'amend', 'README.md'), 0);
  exits(await p.loki('resume'), 0);
  expect(p.receipt().amendments).toMatchObject([{ by: 'person', paths: ['README.md'] }]);
});

test.each([
  ['budget', { usage: { costUsd: 1 } }, { budget: 2.5 }],
  ['calls', {}, { calls: 2, budget: 0.01 }],
])(
  'the cap on %s holds with parallel tasks and across restarts, and only a person raises it',
  async (_, script, limits) => {
    const p = unprobedLibrary({ 2: {}, 3: {}, 4: {} }, { script, config: { limits } });
    const status = exits(await p.build(...QUICK), 2);
    expect(status).toMatchObject({ headline: 'NOT VERIFIED', waiting: [{ kind: 'limit' }] });
    exits(await p.loki('resume', '--yes'), 2);
    expect(p.calls()).toHaveLength(2);
    exits(await p.loki(...status.next.replaceAll('"', '').split(' ').slice(1)), 0);
    exits(await p.loki('resume'), 0);
    expect(p.calls()).toHaveLength(4);
  },
);

test('after a call that overran the budget by far, the offered raise is enough', async () => {
  const p = unprobedLibrary({ 2: {} }, { script: { usage: { costUsd: 7 } }, config: { limits: { budget: 1 } } });
  expect(exits(await p.build(...QUICK), 2).next).toContain('raise 14');
});

test('a call that is cut off by a kill or by the budget counts, and the next call goes on from its files', async () => {
  const spendsAndHangs = { shell: `echo '{"usage": {"costUsd": 3}}'; echo '{"note": "busy"}'`, waitFor: 'never' };
  const moves = [{ write: feature(2), ...spendsAndHangs }, spendsAndHangs, { reply: honest(2).reply }];
  const p = unprobedLibrary({ 2: { moves } }, { script: { byCall: true }, config: { limits: { budget: 5 } } });
  const started = p.build(...QUICK);
  const saved = () => p.workFolders().map((folder) => readIfExists(path.join(folder, 'call-2.json')));
  await until('the cost is saved', () => saved().join().includes('"usd":3'));
  started.child.kill('SIGKILL');
  await started;

  expect(exits(await p.loki('resume', '--json'), 2)).toMatchObject({ cost: { usd: 6 }, waiting: [{ kind: 'limit' }] });
  exits(await p.loki('answer', 'raise', '10'), 0);
  expect(exits(await p.loki('resume', '--json'), 0).tasks[0].attempts).toBe(1);
});

test('the cap on time ends a call that is under way', async () => {
  const p = unprobedLibrary({ 2: { moves: [{ waitFor: 'never' }] } }, { config: { limits: { hours: 0.002 } } });
  expect(exits(await p.build(...QUICK), 2).waiting).toMatchObject([
    { kind: 'limit', text: expect.stringContaining('hours') },
  ]);
  expect(p.leftovers()).toEqual([]);
});

test.each([
  ['goes silent', { waitFor: 'never' }, { idleMinutes: 0.1 }, 'without output'],
  ['talks for ever', { shell: 'while :; do echo thinking; sleep 0.1; done' }, { callMinutes: 0.1 }, 'at its limit of'],
])('an agent that %s is ended, its work is kept, and other tasks carry on', async (_, stall, limits, words) => {
  const p = unprobedLibrary(
    { 2: { moves: [{ write: feature(2), ...stall }, { reply: honest(2).reply }] }, 3: {} },
    { config: { limits } },
  );
  expect(exits(await p.build(...QUICK), 0).tasks.map(({ attempts }) => attempts)).toEqual([2, 1]);
  expect(p.calls('build', 'T2')[1].prompt).toContain(words);
});

/** A stand-in for the Claude Code program that replays a capture, before the scripted agent in the failover order. */
function replaying(script, hasFallback) {
  const p = unprobedLibrary();
  const agents = [
    { type: 'claude', run: ['sh', '-c', `cat > /dev/null; ${script}`] },
    { type: 'command', run: ['node', AGENT, path.join(p.root, 'script.json')] },
  ];
  p.commit({
    'loki.yaml': JSON.stringify({
      ...JSON.parse(p.read('loki.yaml')),
      agents: agents.slice(0, hasFallback ? 2 : 1),
      limits: { attempts: 1 },
    }),
  });
  return p;
}
const capture = (name) => `'${path.join(ROOT, 'test/fixtures/claude', `${name}.jsonl`)}'`;

test('an agent that ignores its cap on steps is ended', async () => {
  const p = replaying(
    `head -1 ${capture('success')}; i=0; while :; do i=$((i+1)); echo "{\\"type\\":\\"assistant\\",\\"message\\":{\\"id\\":\\"$i\\"}}"; done`,
  );
  expect(exits(await p.build(...QUICK), 2).waiting[0].text).toContain('limit of 300 steps');
});

test('a denied tool that ends in "success" is shown, and is not done', async () => {
  const result = await replaying(`cat ${capture('denied')}`).build(...QUICK);
  exits(result, 2);
  expect(result.stderr).toContain('was denied the use of');
});

test('a usage limit spends no attempt: the next agent takes over', async () => {
  const p = replaying(`cat ${capture('usage-limit')}; exit 1`, true);
  expect(exits(await p.build(...QUICK), 0).tasks[0].attempts).toBe(1);
});

test('with a reset time in the past and no other agent, it backs off without spinning, and can be stopped', async () => {
  const p = replaying(`sed 's/"resetsAt":[0-9]*/"resetsAt":1000/' ${capture('usage-limit')}; exit 1`);
  const running = p.build(...QUICK);
  await until('the third try', () => p.events('call.finished').length >= 3);
  await p.loki('stop');
  exits(await running, 4);
  const waits = p.events('agents.awaited').slice(0, 2);
  expect(waits.map(({ at, until: end }) => Math.ceil((Date.parse(end) - Date.parse(at)) / 1000))).toEqual([1, 4]);
  expect(p.events('call.started')[2].at >= waits[1].until).toBe(true);
  expect(p.events('attempt.finished')).toEqual([]);
});

test('notify hears of a question, of the end, and once of a question that is a day old', async () => {
  const p = unprobedLibrary({ 2: {} }, { config: { notify: 'cat >> ../heard.jsonl' } });
  const heard = () =>
    p
      .read('../heard.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const { run } = exits(await p.loki('start', '--json'), 4);
  expect(heard()).toMatchObject([
    { event: 'question', question: 'Q1', run },
    { event: 'ended', state: 'waiting' },
  ]);

  const tomorrow = ['--import', 'data:text/javascript,const now=Date.now;Date.now=()=>now()+25*3600e3', LOKI];
  expect((await p.start('node', [...tomorrow, 'status'])).stdout).toContain('for more than a day');
  expect(exits(await p.start('node', [...tomorrow, 'status', '--json']), 0).waiting[0].overdue).toBe(true);
  exits(await p.loki('resume', '--yes'), 0);
  expect(heard().slice(2)).toMatchObject([
    { event: 'overdue', question: 'Q1' },
    { event: 'ended', headline: 'VERIFIED' },
  ]);
});

test('a notify command that fails is a warning', async () => {
  const result = await unprobedLibrary({ 2: {} }, { config: { notify: ['no-such-notifier'] } }).build(...QUICK);
  exits(result, 0);
  expect(result.stderr).toContain('The notify command failed');
});

test('work that was paid for before an outage is carried on', async () => {
  const moves = [{ write: feature(2), reply: { usage: { costUsd: 3 } }, exit: 75 }, { reply: honest(2).reply }];
  const p = unprobedLibrary({ 2: { moves } }, { script: { byCall: true } });
  expect(exits(await p.build(...QUICK), 0)).toMatchObject({ tasks: [{ attempts: 1 }], cost: { usd: 3, calls: 3 } });
  expect(p.calls('build')[1].prompt).toContain('You were cut off');
});

test('a retry that a person asks for sees what has landed since', async () => {
  const p = unprobedLibrary(
    {
      2: {},
      3: { moves: [honest(3, feature(3, "return require('./add2.js').add2(x) + 1;")), { reply: honest(3).reply }] },
    },
    { config: { limits: { attempts: 1 } } },
  );
  exits(await p.build(...QUICK), 2);
  exits(await p.loki('answer', 'retry'), 0);
  expect(exits(await p.loki('resume', '--json'), 0).tasks[1].attempts).toBe(2);
});

test('files that git refuses fail the attempt, not the run', async () => {
  const p = unprobedLibrary({
    2: { moves: [honest(2, { '.gitattributes': '*.js working-tree-encoding=UTF-16\n' }), honest(2)] },
  });
  expect(exits(await p.build(...QUICK), 0).tasks[0].attempts).toBe(2);
  expect(p.calls('build')[1].prompt).toContain('cannot be committed');
});

test('a fault in one call ends the run, though other calls wait for its money', async () => {
  const blocksLog = 'for run in "$BESIDE"/repo/.loki/runs/*; do mkdir "$run/logs/call-3.prompt.md"; done';
  const p = unprobedLibrary(
    { 2: { moves: [{ ...honest(2), shell: blocksLog }] } },
    { script: { usage: { costUsd: 0.1 } } },
  );
  expect(exits(await p.build('--budget', '5'), 3).why[0]).toContain('EISDIR');
  exits(await p.loki('resume'), 0);
});

test('a builder whose files git ignores is told so, and so is the person', async () => {
  const p = unprobedLibrary(
    { 2: { paths: WIDE } },
    { files: { '.gitignore': 'src/add2.js\n' }, config: { limits: { attempts: 2 } } },
  );
  const { waiting } = exits(await p.build(...QUICK), 2);
  for (const text of [p.calls('build')[1].prompt, waiting[0].text])
    expect(text).toContain('Not committed, as git ignores them: src/add2.js.');
});
