import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { claudeAgent } from '../../src/agents/claude.ts';
import { commandAgent } from '../../src/agents/command.ts';
import { lastJsonObject } from '../../src/agents/last-json.ts';

const JOB = {
  tier: 'standard',
  model: null,
  scope: 'task',
  prompt: 'Reply like {"findings": []}',
  limits: { steps: 9, usd: 1 },
};

/** Replays what Claude Code 2.1.358 printed against a scripted model. */
function replay(name, code) {
  const invocation = claudeAgent(['claude'])(JOB);
  const stdout = fs.readFileSync(new URL(`../fixtures/claude/${name}.jsonl`, import.meta.url), 'utf8');
  for (const line of stdout.split('\n')) invocation.read(line);
  return invocation.result({ code, stdout, stderr: '' });
}

describe('claude', () => {
  test.each([
    ['success', 0, 'replied'],
    ['429-recover', 0, 'replied'],
    ['401', 1, 'unusable'],
    ['no-key', 1, 'unusable'],
    ['quota', 1, 'unusable'],
    ['root-bypass', 1, 'unusable'],
    ['429', 1, 'unavailable'],
    ['usage-limit', 1, 'unavailable'],
    ['500', 1, 'unavailable'],
    ['529', 1, 'unavailable'],
    ['cut', 1, 'unavailable'],
    ['overflow', 1, 'failed'],
    ['max-turns', 1, 'failed'],
    ['budget', 1, 'failed'],
    ['sigint-tool', 0, 'failed'],
    ['sigterm', 143, 'failed'],
  ])('%s with exit %i is %s', (name, code, outcome) => {
    expect(replay(name, code).outcome).toBe(outcome);
  });

  test('it reports cost, model and denials, and no result means an unknown cost', () => {
    expect(replay('success', 0)).toMatchObject({
      model: 'claude-sonnet-5-6',
      usage: { usd: 0.00504, inputTokens: 2400, outputTokens: 100 },
    });
    expect(replay('denied', 0).detail).toMatch(/denied the use of .*Write/);
    expect(replay('schema', 0).reply).toBeTypeOf('object');
    expect(replay('sigterm', 143).usage.usd).toBeNull();
  });
});

describe('command', () => {
  const result = (stdout, code = 0) => commandAgent(['agent'])(JOB).result({ code, stdout, stderr: '' });

  test('only the exit code classifies it, never its words', () => {
    expect(result('429 rate limit exceeded\n{"summary": "ok"}')).toMatchObject({
      outcome: 'replied',
      reply: { summary: 'ok' },
    });
    expect([75, 1, null].map((code) => result('{}', code).outcome)).toEqual(['unavailable', 'failed', 'failed']);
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
