import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { doneReply, feature, honest, planFor, scriptFor, unprobedLibrary } from '../support/library.js';
import { AGENT, exits, until } from '../support/project.js';

/** Gives a project these scripted agents, by name and in this order. They share one log of calls. */
function staff(p, scripts, config = {}) {
  const agents = Object.entries(scripts).map(([name, script]) => {
    const file = path.join(p.root, `${name}.json`);
    fs.writeFileSync(file, JSON.stringify(script));
    return { type: 'command', name, run: ['node', AGENT, file], models: { fast: 's', standard: 'm', deep: 'l' } };
  });
  p.commit({ 'loki.yaml': JSON.stringify({ ...JSON.parse(p.read('loki.yaml')), agents, ...config }) });
}

const limited = (ms) => ({ exit: 75, reply: { resetsAt: new Date(Date.now() + ms).toISOString() } });
const routes = (p, step) => p.events('call.started').flatMap((e) => (e.step === step ? `${e.agent}:${e.model}` : []));

test('a usage limit pauses an agent for all tasks and spends no attempt; every call is priced', async () => {
  const tasks = { 2: {}, 3: { dependsOn: ['T2'], category: 'quick' } };
  const p = unprobedLibrary(tasks);
  const usage = { inputTokens: 1e6, outputTokens: 1e5 };
  const prices = { l: { input: 2, output: 10 }, m: { input: 1, output: 5 } };
  staff(
    p,
    {
      first: { ...scriptFor(tasks), usage, build: { T2: [limited(3_600_000)] } },
      second: { ...scriptFor(tasks), usage },
    },
    { models: { prices } },
  );
  const status = exits(await p.build('--playbook', 'quick'), 0);
  expect(routes(p, 'build')).toEqual(['0:m', '1:m', '1:s']);
  expect(status.tasks.map(({ attempts, route }) => [attempts, route.agent])).toEqual([
    [1, 'second'],
    [1, 'second'],
  ]);
  // The model `s` has no price, so its call counts at the cautious one.
  expect(status.cost).toEqual({ usd: 1.5 * 3 + 22.5, calls: 4, unpricedCalls: 0, isAssumed: true });
});

test('with no other agent it counts down to the reset, across a kill; a reset beyond the bound pauses the run', async () => {
  const p = unprobedLibrary({ 2: { moves: [limited(3_600_000)] } });
  const counting = async () => {
    const status = async () => exits(await p.loki('status', '--json'), 0).why[0];
    await until('it waits', async () => p.calls('build').length > 0 && /next try/.test(await status()));
    expect(await status()).toMatch(/^command has reached its usage limit. The next try is in 5\dm/);
  };
  const first = p.build();
  await counting();
  first.child.kill('SIGKILL');
  await first;
  const second = p.loki('resume', '--json');
  await counting();
  await p.loki('pause');
  exits(await second, 4);
  expect(p.calls('build')).toHaveLength(1);

  const weekly = unprobedLibrary({ 2: { moves: [limited(100 * 3_600_000)] } });
  expect(exits(await weekly.build('--playbook', 'quick'), 4).why[0]).toContain('longer than limits.waitHours');
  weekly.setScript(scriptFor({ 2: {} }));
  expect(exits(await weekly.loki('resume', '--json'), 0).tasks[0].attempts).toBe(1);
});

test('a dear task asks first, a pin can change during the run, and the council spreads', async () => {
  const tasks = {
    2: { category: 'deep', moves: [{ ...honest(2), touch: 'working', waitFor: 'go' }] },
    3: { dependsOn: ['T2'] },
  };
  const p = unprobedLibrary(tasks);
  const prices = Object.fromEntries(['s', 'm', 'l'].map((model) => [model, { input: 3, output: 15 }]));
  staff(p, { first: scriptFor(tasks), second: scriptFor(tasks) }, { models: { prices } });
  const [question] = exits(await p.build(), 4).waiting;
  expect(question).toMatchObject({
    kind: 'cost',
    text: expect.stringContaining('T2 (Add add2) is quoted at $6.60 to $19.80'),
  });
  expect(p.events('question.asked')[0].text).toMatch(/first, l: T2, devils-advocate.*\n- first, m: T3/);
  exits(await p.loki('answer', 'yes'), 0);
  const running = p.loki('resume', '--json');
  await p.reached('working');
  expect(exits(await p.loki('steer', '--model', 'fast', '--json'), 0).tasks.map(({ route }) => route.model)).toEqual([
    'l',
    's',
  ]);
  p.release('go');
  exits(await running, 0);
  expect(routes(p, 'build')).toEqual(['0:l', '0:s']);
  expect(routes(p, 'review').slice(0, 3).sort()).toEqual(['0:s', '0:s', '1:s']);
});

test('a name in models.personas that nobody has is refused before any call', async () => {
  const p = unprobedLibrary({ 2: {} }, { config: { models: { personas: { bilder: { model: 'fast' } } } } });
  const { code, stderr } = await p.build();
  expect([code, stderr, p.calls()]).toEqual([3, expect.stringContaining('Did you mean "builder"?'), []]);
});

test("the manual agent's replies come from a person, and are checked like any other", async () => {
  const p = unprobedLibrary({ 2: { paths: ['src/**', 'test/**'] } });
  const payload = () => p.read(path.join(p.runFolder(), 'delegation.md'));
  const hand = async (reply) => {
    const file = path.join(p.root, 'reply.md');
    fs.writeFileSync(file, `\uFEFFHere you are.\n\n${reply}\n`.replaceAll('\n', '\r\n'));
    exits(await p.loki('answer', 'Words too.', `--file=${file}`), 3);
    exits(await p.loki('answer', `--file=${file}`), 0);
    return p.loki('resume', '--yes', '--json');
  };
  // The hunks' counts are wrong, as they often are from a chat.
  const created = ([file, text]) =>
    `--- /dev/null\n+++ b/${file}\n@@ -0,0 +1,2 @@\n${text.replace(/^(?=.|\n)/gm, '+')}`;
  const fenced = (patch) => `\`\`\`diff\n${patch}\`\`\`\n${JSON.stringify(doneReply(2))}`;

  expect(exits(await p.build('--agent', 'manual'), 4).next).toBe('loki answer Q1 --file=REPLY');
  for (const shown of ['add2(x) adds 2', 'return x + 1;']) expect(payload()).toContain(shown);
  expect((await p.loki('answer', 'Sure!')).stderr).toContain('Only a reply with a JSON object or a patch');
  exits(await hand(JSON.stringify(planFor({ 2: { paths: ['src/**', 'test/**'] } }))), 4);
  expect(payload()).toContain('return x + 1;');
  exits(await hand(fenced(Object.entries(feature(2, 'return x;')).map(created).join(''))), 4);
  expect(payload()).toContain('The check "tests" failed');
  expect(payload()).toContain('+  return x;');
  expect(p.git('show', `${/git show (\w+):FILE/.exec(payload())[1]}:src/add2.js`)).toContain('return x;');
  const fix =
    '--- a/src/add2.js\n+++ b/src/add2.js\n@@ -1,3 +1,3 @@\n function add2(x) {\n-  return x;\n+  return x + 2;\n }\n';
  exits(await hand(fenced(fix)), 4);
  // The tester cannot look at the project, so it is shown the change and how tests are run.
  for (const shown of ['return x + 2;', "test('add2 works'", '"test": "node --test"'])
    expect(payload()).toContain(shown);
  exits(await hand('{"summary": "Nothing to add."}'), 4);
  expect(exits(await hand('{"findings": []}'), 0).tasks[0].attempts).toBe(2);
});
