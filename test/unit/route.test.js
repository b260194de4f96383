import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { manualAgent } from '../../src/agents/manual.ts';
import { priceList } from '../../src/agents/prices.ts';
import { TIERS } from '../../src/core/agents/agent.ts';
import { costAt } from '../../src/core/agents/price.ts';
import { buildReply } from '../../src/core/agents/replies.ts';
import { needOf, opensAt, routeFor } from '../../src/core/agents/route.ts';
import { advance, fold } from '../../src/core/fold/index.ts';
import { askAgent } from '../../src/engine/calls/call.ts';
import { Control } from '../../src/engine/control.ts';
import { describeEstimate, estimate } from '../../src/engine/planning/estimate.ts';
import { statusOf } from '../../src/report/status.ts';
import { callFinished, callStarted, entriesOf, stateOf } from '../support/charter.js';
import { tempFolder } from '../support/project.js';

const HOUR = 3_600_000;
const TWO = { agents: [{ type: 'claude' }, { type: 'codex', models: { standard: 'gpt-5' } }] };
const next = (state, now = HOUR) => routeFor(state, needOf(state, state.tasks.get('T2')), now);
const pinned = (pin) => ({ type: 'model.pinned', pin });
const refused = (id, started, obstacle, outcome = 'unavailable') => [
  callStarted(id, started),
  { ...callFinished(id, null, outcome), obstacle },
];

test.each([
  [{}, 'sonnet'],
  [{ category: 'quick' }, 'haiku'],
  [{ category: 'quick', paths: ['src/auth/token.js'] }, 'sonnet'],
  [{ category: 'quick', title: 'List the authors' }, 'haiku'],
  [{ category: 'quick', requirements: ['R1', 'R2', 'R3'] }, 'sonnet'],
  [{ category: 'deep' }, 'opus'],
  [{ designCritical: true }, 'opus'],
])('a task with %j is built by %s', (task, model) => {
  expect(next(stateOf({ 2: task })).model).toBe(model);
});

test('a stall raises the tier, up to the ceiling', () => {
  const stalled = [{ type: 'attempt.started', loop: 'task:T2', n: 1, stalls: 2 }];
  expect(next(stateOf({ 2: { category: 'quick' } }, stalled)).model).toBe('opus');
  expect(next(stateOf({ 2: {} }, stalled, { models: { ceiling: 'standard' } })).model).toBe('sonnet');
});

test.each([
  ['fast', { agent: 0, model: 'haiku' }],
  ['qwen:7b', { agent: 0, model: 'qwen:7b' }],
  ['codex:o3', { agent: 1, model: 'o3' }],
  ['codex:standard', { agent: 1, model: 'gpt-5' }],
  [null, { agent: 1, model: 'for-builders' }],
])("the pin %s comes before a persona's own choice", (pin, route) => {
  const models = { personas: { builder: { model: 'for-builders', ...(pin !== 'fast' && { agent: 'codex' }) } } };
  expect(next(stateOf({ 2: {} }, [pinned(pin)], { ...TWO, models }))).toMatchObject(route);
});

test('a missing model gives way to the next tier, then to the next agent; a pinned one to no other tier', () => {
  const missing = (...models) => models.flatMap((model, at) => refused(at + 1, { model }, { is: 'model' }));
  const after = (events) => next(stateOf({ 2: {} }, events, TWO)).model;
  expect(after(missing('sonnet'))).toBe('opus');
  expect(after(missing('sonnet', 'opus'))).toBe('haiku');
  expect(after(missing('sonnet', 'opus', 'haiku'))).toBe('gpt-5');
  expect(after([pinned('mine'), ...missing('mine')])).toBe('gpt-5');
});

test('a panel spreads across the agents that are programs', () => {
  const state = stateOf({ 2: {} }, [], { agents: [...TWO.agents, { type: 'manual' }] });
  expect([0, 1, 2].map((seat) => routeFor(state, { persona: 'spec-reviewer', seat }, 0).agent)).toEqual([0, 1, 0]);
});

describe('a usage limit', () => {
  const limit = (ms) => ({ is: 'limit', resetsAt: new Date(ms).toISOString() });

  test('pauses the agent for every task until its reset, and a restart does not lift it', () => {
    const state = stateOf({ 2: {} }, [...refused(1, {}, limit(2 * HOUR)), { type: 'run.resumed' }], TWO);
    expect([next(state, HOUR).agent, next(state, 2 * HOUR).agent]).toEqual([1, 0]);
  });

  test('is not lifted by a call that began before it', () => {
    const events = [callStarted(1), ...refused(2, {}, limit(2 * HOUR)), callFinished(1, 1)];
    expect(next(stateOf({ 2: {} }, events, TWO)).agent).toBe(1);
  });

  test('whose reset has passed brings a growing, bounded wait', () => {
    const waits = [1, 2, 3, 4, 5, 6, 7, 8].map((times) => {
      const events = Array.from({ length: times }, (_, at) => refused(at + 1, {}, limit(1))).flat();
      const state = stateOf({ 2: {} }, events);
      return (opensAt(state, next(state, 0)) - Date.parse(state.updatedAt)) / 1000;
    });
    expect(waits).toEqual([1, 4, 15, 60, 240, 600, 600, 600]);
  });

  test('beyond the bound is not waited for, until a person resumes', () => {
    const events = refused(1, {}, limit(7 * HOUR));
    expect(next(stateOf({ 2: {} }, events))).toBeNull();
    expect(next(stateOf({ 2: {} }, [...events, { type: 'run.resumed' }]))).toMatchObject({ agent: 0 });
  });
});

test('calls that fail together are one outage', () => {
  const events = [
    callStarted(1),
    callStarted(2),
    callFinished(1, null, 'unavailable'),
    callFinished(2, null, 'unavailable'),
  ];
  expect(stateOf({ 2: {} }, events).agentHealth.get(0).strikes).toBe(1);
});

test('the quote, the status and the dispatch never differ', async () => {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const agent = fc.record({
    type: fc.constantFrom('claude', 'codex', 'opencode'),
    model: maybe(undefined, 'own'),
    models: maybe({ fast: 'small', deep: 'large' }),
  });
  const world = fc.record({
    agents: fc.array(agent, { minLength: 1, maxLength: 3 }),
    ceiling: fc.constantFrom(...TIERS),
    builder: fc.record({ agent: maybe('claude', 'codex'), model: maybe('deep', 'hers') }),
    pin: fc.constantFrom(null, null, 'fast', 'mine', 'codex:mine'),
    task: fc.record({ category: fc.constantFrom('quick', 'general', 'deep'), designCritical: fc.boolean() }),
    stalls: fc.nat(2),
    obstacle: maybe({ is: 'model' }, { is: 'limit', resetsAt: '2999-01-01T00:00:00Z' }),
  });
  const agree = async ({ agents, ceiling, builder, pin, task, stalls, obstacle }) => {
    const config = { agents: [...agents, { type: 'cline' }], models: { ceiling, personas: { builder } } };
    const trouble = obstacle ? refused(1, { model: 'sonnet' }, obstacle) : [];
    const begun = { type: 'attempt.started', loop: 'task:T2', n: 1, stalls };
    const state = fold(entriesOf({ 2: task }, [pinned(pin), ...trouble, begun], config));
    const shown = () => statusOf(state, { isLive: true, now: Date.now() }).tasks[0].route;
    const sent = [];
    const run = {
      state,
      control: new Control(),
      priceOf: async () => null,
      kit: { prompt: () => '' },
      guide: { advise: async () => '' },
      journal: { record: (event) => advance(state, { at: new Date().toISOString(), ...event }) },
      executor: {
        async call({ agent: { type }, job: { tier, model } }) {
          sent.push({ agent: type, tier, model }, shown());
          return { outcome: 'replied', reply: { summary: 'Done.' }, usage: { usd: 1 } };
        },
      },
    };
    const [{ route }] = (await estimate(run)).tasks;
    const [quoted, before] = [{ ...route, agent: config.agents[route.agent].type }, shown()];
    const request = { key: 'task:T2/1', step: 'build', task: 'T2', persona: 'builder', category: task.category };
    await askAgent(run, { ...request, stalls, prompt: '' }, buildReply);
    expect([before, ...sent, shown()]).toEqual([quoted, quoted, quoted, quoted]);
    expect(TIERS.indexOf(route.tier)).toBeLessThanOrEqual(TIERS.indexOf(ceiling));
  };
  await fc.assert(fc.asyncProperty(world, agree), { seed: 5, numRuns: 200 });
});

describe('prices', () => {
  const priceOf = priceList({ 'gpt-5': { input: 0, output: 2 } });

  test("come from the table or the user, and a stranger's is unknown", async () => {
    expect(await priceOf('anthropic/claude-haiku-4-5')).toEqual({ input: 1, output: 5, cached: 0.1 });
    expect(await priceOf('claude-sonnet-4-5')).toMatchObject({ input: 3, output: 15 });
    expect((await priceOf('opus')).pricedAs).toMatch(/^claude-opus-\d/);
    expect(await priceOf('gpt-5')).toEqual({ input: 0, output: 2 });
    for (const model of [null, 'mock-model', 'constructor', 'my-laptop/gpt-4o'])
      expect(await priceOf(model)).toBeNull();
  });

  test('count cached input at its own rate', () => {
    const usage = { inputTokens: 3e6, cachedTokens: 2e6, outputTokens: 1e6 };
    expect(costAt({ input: 1, cached: 0.5, output: 5 }, usage)).toBe(7);
    expect(costAt({ input: 1, output: 5 }, { ...usage, outputTokens: null })).toBeNull();
  });

  test('that are unknown are never quoted as zero', async () => {
    const quote = async (agents) => {
      const run = { state: stateOf({ 2: {}, 3: { category: 'quick' } }, [], { agents }), priceOf };
      return describeEstimate(run, await estimate(run));
    };
    expect(await quote([{ type: 'codex' }])).not.toContain('$0');
    expect(await quote([{ type: 'codex' }])).toContain('counts at $15');
    expect(await quote([{ type: 'command', run: ['mine'] }])).toMatch(
      /these models\. Unless the agent "command" reports its usage, only the limits on calls and hours can stop it\.$/,
    );
    expect(await quote([{ type: 'claude', models: { fast: 'mine' } }])).toMatch(
      /Cost: \$\S+ to \$\S+, and 1 item of unknown cost/,
    );
  });
});

test("a chat's patch is taken from fences or from bare text, and JSON inside it is no reply", () => {
  const [one, two] = ['a.json', 'b.md'].map(
    (file) => `--- /dev/null\n+++ b/${file}\n@@ -0,0 +1 @@\n+{"in": "patch"}\n`,
  );
  const read = (given) => {
    const { input, result } = manualAgent({ given, scope: 'task' });
    return [input, result({ code: 0 }).reply];
  };
  expect(read(`{"summary": "Hi"}\n\`\`\`diff\n${one}\`\`\`\nAnd:\n- this\n\`\`\`\n${two}\`\`\``)).toEqual([
    `diff -u\n${one}diff -u\n${two}`,
    { summary: 'Hi' },
  ]);
  expect(read(`${one}\n${two}\n\n`)).toEqual([`diff -u\n${one}diff -u\n${two}`, null]);
});

test("a chat's hunk may lack the context after it, and one that fits the file's end stays there", () => {
  const applied = (hunk) => {
    const folder = tempFolder();
    fs.writeFileSync(path.join(folder, 'a.js'), 'one\n}\ntwo\n}\n');
    const { argv, input } = manualAgent({ given: `--- a/a.js\n+++ b/a.js\n@@ -2 +2 @@\n${hunk}`, scope: 'task' });
    execFileSync(argv[0], argv.slice(1), { cwd: folder, input });
    return fs.readFileSync(path.join(folder, 'a.js'), 'utf8');
  };
  expect(applied(' one\n+new\n')).toBe('one\nnew\n}\ntwo\n}\n');
  expect(applied(' }\n+new\n')).toBe('one\n}\ntwo\n}\nnew\n');
});
