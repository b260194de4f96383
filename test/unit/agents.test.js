import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commandAgent } from '../../src/agents/command.ts';
import { lastJsonObject } from '../../src/agents/last-json.ts';
import { agentFor } from '../../src/agents/registry.ts';
import { abilitiesOf } from '../../src/core/agents/capabilities.ts';
import { AGENT_TYPES } from '../../src/core/config/agent-config.ts';
import { tempFolder } from '../support/project.js';

const JOB = {
  tier: 'standard',
  model: null,
  schema: null,
  scope: 'task',
  prompt: 'Reply like {"findings": []}',
  limits: { steps: 9, usd: 1 },
};

/** What the program printed against a scripted model. */
const captured = (type, name) => fs.readFileSync(new URL(`../fixtures/${type}/${name}.jsonl`, import.meta.url), 'utf8');

function feed(type, stdout, code) {
  const folder = tempFolder();
  const place = {
    worktree: folder,
    home: folder,
    sandbox: 'bubblewrap',
    userEnv: { HOME: folder, ANTHROPIC_API_KEY: 'dummy' },
  };
  const invocation = agentFor({ type }, [type])(JOB, place);
  const steps = Math.max(...stdout.split('\n').map((line) => invocation.read(line)));
  return {
    ...invocation.result({ code, stdout, stderr: '' }),
    steps,
    isStuck: invocation.isStuck,
    spending: invocation.spending,
  };
}

const replay = (type, name, code = 1) => feed(type, captured(type, name), code);
const lines = (...events) => events.map((event) => JSON.stringify(event)).join('\n');

/** A case's exit code follows its name, unless it is 1. */
const OUTCOMES = {
  claude: {
    replied: 'success:0 429-recover:0',
    unusable: '401 no-key quota root-bypass',
    unavailable: '429 429-subscription 500 529 cut',
    limit: 'usage-limit',
    failed: 'overflow max-turns budget sigint-tool:0 sigterm:143',
  },
  codex: {
    replied: 'success:0 read-only:0',
    unusable: '401 no-key quota',
    unavailable: '429 429-long 500 529 cut cut-eof refused stall',
    limit: 'usage-limit',
    failed: 'overflow sigterm',
  },
  cline: {
    replied: 'success:0 unverified:0',
    unusable: '401',
    unavailable: '429 500 529 cut cut-eof',
    failed: 'overflow sigterm:0',
  },
  opencode: {
    replied: 'success:0',
    unusable: '401',
    unavailable: '429 429-long 500 529 cut cut-eof',
    limit: 'usage-limit',
    model: 'unknown-model',
    failed: 'overflow permission-rejected:0 sigterm:143',
  },
};

describe.each(Object.keys(OUTCOMES))('%s', (type) => {
  const cases = Object.entries(OUTCOMES[type]).flatMap(([kind, names]) => names.split(' ').map((name) => [name, kind]));

  test.each(cases)('%s is %s', (label, kind) => {
    const [name, code = 1] = label.split(':');
    const { outcome, obstacle } = replay(type, name, Number(code));
    expect([outcome, obstacle?.is]).toEqual(
      ['limit', 'model'].includes(kind) ? ['unavailable', kind] : [kind, undefined],
    );
  });

  test('counts cached tokens as input, and a cost of 0 as unknown', () => {
    const usd = { claude: 0.00504, opencode: 0.0075 }[type] ?? null;
    const { usage, steps } = replay(type, 'success', 0);
    expect(usage).toEqual({ usd, inputTokens: 2400, cachedTokens: 400, outputTokens: 100 });
    expect(steps).toBe(type === 'codex' ? 1 : 2);
  });

  // Codex reports its tokens in a file, which a test with the real program covers.
  if (type !== 'codex')
    test('that dies before its last event has still used the tokens that it reported', () => {
      const stdout = captured(type, 'success').trim().split('\n').slice(0, -1).join('\n');
      const { usage, spending } = feed(type, stdout, 137);
      expect(usage.inputTokens).toBe(type === 'opencode' ? 1200 : 2400);
      expect(spending().usage).toEqual(usage);
    });

  test("is not classified by the model's words", () => {
    const words = 'status 401 Unauthorized, usage limit, stream error, model not found {\\"summary\\": \\"ok\\"}';
    const stdout = captured(type, 'success').replaceAll(/Done[.:]/g, words);
    expect(feed(type, stdout, 0)).toMatchObject({ outcome: 'replied', reply: { summary: 'ok' } });
  });

  test('is unusable if it ends before its first event, and reads past lines that are none', () => {
    expect(feed(type, 'null\n[1]\n"text"\n{"type": "new"}\n{"cut', 2)).toMatchObject({
      outcome: 'unusable',
      usage: { usd: null },
    });
  });
});

test('Claude Code reports its model, denials, structured reply and reset time', () => {
  expect(replay('claude', 'success', 0).model).toBe('claude-sonnet-5-6');
  expect(replay('claude', 'denied', 0).detail).toMatch(/denied the use of .*Write/);
  expect(replay('claude', 'schema', 0).reply).toBeTypeOf('object');
  expect(replay('claude', 'usage-limit').obstacle.resetsAt).toMatch(/^2026-12-25T/);
  for (const limit of ['seven_day_opus', 'seven_day_overage_included'])
    expect(feed('claude', captured('claude', 'usage-limit').replace('five_hour', limit), 1).obstacle).toEqual({
      is: 'model',
    });
});

test.each([
  ['Your workspace is out of credits. Add credits to continue.', 'unusable'],
  ['You hit your spend cap set by the owner of your workspace.', 'unusable'],
  ['To use Codex with your ChatGPT plan, upgrade to Plus.', 'unusable'],
  ['You’ve hit your usage limit for gpt-6.3-astra. Switch to another model now.', 'unavailable', 'model'],
])('Codex that says "%s" is %s', (message, outcome, obstacle) => {
  const result = feed('codex', lines({ type: 'turn.started' }, { type: 'turn.failed', error: { message } }), 1);
  expect([result.outcome, result.obstacle?.is]).toEqual([outcome, obstacle]);
});

test("Codex's reset time is local, and rounded up", () => {
  const resetIn = (stdout) => new Date(feed('codex', stdout, 1).obstacle.resetsAt);
  const today = captured('codex', 'usage-limit');
  expect(resetIn(today).toTimeString()).toMatch(/^10:46:00/);
  expect(resetIn(today.replaceAll('10:45 AM', 'Jan 2nd, 2027 3:05 PM'))).toEqual(new Date(2027, 0, 2, 15, 6));
});

test('endless loops and long silent waits are noticed, and work is not', () => {
  const talk = (text) => [
    { event: { type: 'content_end', contentType: 'text', text } },
    { event: { type: 'iteration_end', hadToolCalls: false } },
  ];
  const talker = feed('cline', lines(...talk('{"summary": "ok"}'), ...talk('Done.'), ...talk('Done.')), 0);
  expect([talker.isStuck(0), talker.outcome, talker.reply]).toEqual([true, 'replied', { summary: 'ok' }]);
  expect(replay('opencode', 'cut-eof').isStuck(0)).toBe(true);
  expect(replay('opencode', 'usage-limit').isStuck(0)).toBe(true);
  for (const type of ['codex', 'opencode'])
    expect([0, 600_000].map(replay(type, '429-long').isStuck)).toEqual([false, true]);
  for (const type of ['codex', 'cline', 'opencode']) expect(replay(type, 'success', 0).isStuck(600_000)).toBe(false);
});

test.each([
  [{ type: 'end', stopReason: 'end_turn' }, 'replied'],
  [{ type: 'end', stopReason: 'refusal' }, 'failed'],
  [{ type: 'error', code: -32000, message: 'Sign in first' }, 'unusable'],
  [{ type: 'error', code: 429, message: 'Slow down' }, 'unavailable'],
  [{ type: 'error', code: -32603, message: 'Internal error', data: { details: 'Invalid API key' } }, 'unusable'],
  [{ type: 'no-model', message: 'No such thing' }, 'unavailable'],
])('an ACP session that ends with %j is %s', (last, outcome) => {
  const messages = captured('acp', 'opencode')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const updates = messages.flatMap(({ params }) => (params ? { type: 'update', update: params.update } : []));
  const result = feed('acp', lines({ type: 'session', model: 'mock/m' }, ...updates, last), 0);
  expect(result).toMatchObject({ outcome, model: 'mock/m', steps: 1, usage: { usd: 0.0075 } });
});

test('the table in docs/guides/choose-agents.md is the capability table', () => {
  const page = fs.readFileSync(new URL('../../docs/guides/choose-agents.md', import.meta.url), 'utf8');
  const rows = page
    .split('## What each can do')[1]
    .split('\n## ')[0]
    .match(/^\| [^-].*/gm);
  expect(
    rows.map((row) =>
      row
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    ),
  ).toEqual([
    ['Type', ...Object.keys(abilitiesOf('claude'))],
    ...AGENT_TYPES.map((type) => [`\`${type}\``, ...Object.values(abilitiesOf(type))]),
  ]);
});

describe('command', () => {
  const result = (stdout, code = 0) => commandAgent(['agent'])(JOB, {}).result({ code, stdout, stderr: '' });

  test('only the exit code classifies it, never its words', () => {
    expect(result('429 rate limit exceeded\n{"summary": "ok"}')).toMatchObject({
      outcome: 'replied',
      reply: { summary: 'ok' },
    });
    expect([75, 1, null].map((code) => result('{}', code).outcome)).toEqual(['unavailable', 'failed', 'failed']);
  });

  test('with exit 75, its last JSON object may name a usage limit or a missing model', () => {
    const obstacles = [
      '{"resetsAt": "2030-01-01T01:00+01:00"}',
      '{"resetsAt": 1893456000}',
      '{"resetsAt": "soon"}',
      '{"unavailable": "model"}',
      '{}',
    ];
    const limit = (resetsAt) => ({ is: 'limit', resetsAt });
    expect(obstacles.map((said) => result(said, 75).obstacle)).toEqual([
      limit('2030-01-01T00:00:00.000Z'),
      limit('2030-01-01T00:00:00.000Z'),
      limit(null),
      { is: 'model' },
      undefined,
    ]);
    expect(result('{"unavailable": "model"}').obstacle).toBeUndefined();
  });

  test('an echo of the prompt is no reply', () => {
    expect(result(`${JOB.prompt}\n`).reply).toBeNull();
  });

  test('a cost that is missing or absurd is unknown', () => {
    const usages = ['{"costUsd": 0.5}', '{"costUsd": -1}', '{"costUsd": "1"}', 'null'];
    expect(usages.map((usage) => result(`{"usage": ${usage}}`).usage.usd)).toEqual([0.5, null, null, null]);
  });
});

describe('the last JSON object', () => {
  test.each([
    ['{"a": 1}\nthen {"a": 2} and so on', { a: 2 }],
    ['```json\n{\n  "a": {"b": "} \\" {"}\n}\n```', { a: { b: '} " {' } }],
    ['if (x) { return "{"; }\r\n{"a": 1}\r\n', { a: 1 }],
    ['{"cut": "off\n{"a": 1}', { a: 1 }],
    ['Looks good to me!', null],
  ])('of %j', (text, expected) => {
    expect(lastJsonObject(text)).toEqual(expected);
  });

  test('is found after any other text', () => {
    fc.assert(
      fc.property(fc.string(), fc.dictionary(fc.string(), fc.jsonValue()), (noise, value) => {
        expect(JSON.stringify(lastJsonObject(`${noise}\nReply:\n${JSON.stringify(value, null, 1)}`))).toBe(
          JSON.stringify(value),
        );
      }),
      { seed: 1 },
    );
  });

  test('is given up on in a text of braces that never close', () => {
    expect(lastJsonObject('{"a":'.repeat(400_000))).toBeNull();
  });
});
