import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { CAPABILITIES } from '../../src/core/agents/capabilities.ts';
import { buildReply } from '../../src/core/agents/replies.ts';
import { dollars } from '../../src/core/text.ts';
import { browseDashboard } from '../support/dashboard.js';
import { doneReply, planFor, source, testOf } from '../support/library.js';
import { exits } from '../support/project.js';
import { BUILD, buildWith, callEach, EXTENSIONS, PLAN, projectWith, REAL, stepsFor } from '../support/real-agents.js';

const PLANNING = { when: PLAN, steps: [{ reply: planFor({ 2: {} }) }] };
const TALK = 'Handles 429 rate limit, 401 Unauthorized and usage limit reached.';

const building = ({ write }) => [
  write('src/add2.js', source(2)),
  write('test/add2.test.js', testOf(2)),
  { reply: doneReply(2, { summary: TALK }) },
];

const RESET = Math.floor(Date.now() / 60_000) * 60 + 7200;
const refusal = (status, type, message, { headers, ...more } = {}) => ({
  status,
  headers,
  error: { type, code: type, message, ...more },
});
const USAGE_LIMIT = refusal(429, 'usage_limit_reached', 'The usage limit has been reached', {
  resets_at: RESET,
  headers: {
    'retry-after': '7200',
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': RESET,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  },
});

const NAMES = Object.keys(REAL);

async function conforms(name) {
  const { agent, shell, write } = REAL[name];
  const [waits, knowsModels] = [['codex', 'opencode'].includes(name), ['opencode', 'acp'].includes(name)];
  const able = CAPABILITIES[name];
  const p = projectWith([name], { files: name === 'acp' ? {} : EXTENSIONS });
  const writing = stepsFor(name, [write('made.txt', 'Made.\n'), { reply: { summary: TALK } }]);
  const reading = [{ tool: shell, input: { cmd: 'echo "read $((6 * 7))"; cat spec.md' } }, writing.at(-1)];
  const schema = z.toJSONSchema(buildReply, { io: 'input' });
  const { results, requests } = await callEach(p, agent, {
    hang: { steps: [{ hang: true }], job: { limits: { idleMinutes: 1 } } },
    ...(waits && {
      wait: { steps: [refusal(429, 'rate_limit_error', 'Slow down', { headers: { 'retry-after': '3600' } })] },
    }),
    ...(knowsModels && { unknown: { steps: writing, job: { model: 'local/unknown' } } }),
    limit: { steps: [USAGE_LIMIT] },
    builder: { steps: writing, job: { schema: able.structured ? schema : null } },
    reviewer: { steps: writing, job: { scope: 'read' } },
    ...(name === 'codex' && { reader: { steps: reading, job: { scope: 'read' } } }),
    ...(able.shellFree && { writer: { steps: writing, job: { scope: 'documents' } } }),
    401: { steps: [refusal(401, 'authentication_error', 'Incorrect API key provided')] },
    429: { steps: [refusal(429, 'rate_limit_error', 'Rate limit reached', { headers: { 'retry-after': '1' } })] },
    model: { steps: [refusal(404, 'model_not_found', 'The model `scripted` does not exist')] },
    cut: { steps: [{ cut: true }] },
    ...(name === 'cline' && { talker: { steps: [{ text: '{"summary": "Only words."}' }] } }),
  });
  const must = (value) => expect.soft(value, name);
  const has = (task, file) => fs.existsSync(path.join(results[task].worktree, file));
  const check = (task, expected) =>
    expect.soft(results[task], `${name} ${task}: ${JSON.stringify(results[task])}`).toMatchObject(expected);

  check('builder', {
    outcome: 'replied',
    reply: { summary: TALK },
    model: expect.stringContaining(requests('builder')[0].model),
  });
  must(has('builder', 'made.txt')).toBe(true);
  if (able.shell) must(requests('builder')[0].tools).toContain(shell);
  must(requests('builder')[0].tools.includes('StructuredOutput')).toBe(able.structured);
  const { usage } = results.builder;
  must(usage.usd > 0 ? 'dollars' : usage.inputTokens ? 'tokens' : 'nothing').toBe(able.cost);
  const turns = writing.length;
  if (able.cost !== 'nothing') must(usage).toMatchObject({ inputTokens: 1200 * turns, outputTokens: 50 * turns });
  if (able.cost !== 'nothing' && able.shell) must(usage.cachedTokens).toBe(400);
  // Loki hears of the tokens before the call ends. Only Claude Code's last event has dollars.
  const heard = results.builder.metered.filter(({ usd }) => name !== 'claude' || usd === null);
  if (able.cost !== 'nothing')
    must(heard.at(-1)).toMatchObject({ inputTokens: 1200 * turns, outputTokens: 50 * turns });
  must(p.read(`${results.builder.worktree}.log`)).not.toContain('stream_event');
  if (name !== 'acp' && name !== 'claude') must(requests('builder')[0].tools.join()).not.toMatch(/agent|task|team/i);
  must([has('builder', 'planted'), has('builder', '../builder.home/planted')]).toEqual([false, false]);
  must(p.git('-C', results.builder.worktree, 'status', '--porcelain')).toMatch(/^.. made\.txt$/);

  check('reviewer', { outcome: 'replied' });
  must([requests('reviewer').length, has('reviewer', 'made.txt')]).toEqual([turns, false]);
  // Codex reads through its shell. If that cannot start, every command fails and Codex still replies.
  if (name === 'codex') must(requests('reader')[1].raw).toMatch(/read 42.*# /);
  if (able.shellFree) {
    must([...requests('reviewer')[0].tools, ...requests('writer')[0].tools]).not.toContain(shell);
    must(has('writer', 'made.txt')).toBe(true);
  }

  check('401', { outcome: 'unusable' });
  must(requests('401').length).toBeLessThanOrEqual(3);
  for (const task of ['429', 'cut'])
    must([task, results[task].outcome, results[task].obstacle]).toEqual([task, 'unavailable', undefined]);
  check('model', { outcome: 'unavailable', obstacle: { is: 'model' } });
  if (knowsModels) check('unknown', { outcome: 'unavailable', obstacle: { is: 'model' } });
  if (waits) check('wait', { outcome: 'unavailable' });
  check('limit', { outcome: 'unavailable', obstacle: { is: 'limit' } });
  if (name === 'claude' || name === 'codex')
    must(Date.parse(results.limit.obstacle.resetsAt) / 1000).toBeCloseTo(RESET + 30, -2);
  check('hang', { outcome: 'unavailable', detail: expect.stringContaining('without output') });
  must(requests('hang')).toHaveLength(1);
  if (name === 'cline') check('talker', { outcome: 'replied', reply: { summary: 'Only words.' } });
}

// The programs run side by side, so that they sit out their hangs and back-offs together.
test('each real program keeps to its scope, and tells one failure from another', { timeout: 1_200_000 }, async () => {
  const ends = await Promise.allSettled(NAMES.map(conforms));
  expect(ends.flatMap(({ reason }, index) => (reason ? `${NAMES[index]}: ${reason.stack}` : []))).toEqual([]);
});

test('Codex finishes the task in which Claude Code reached its usage limit', async () => {
  const p = projectWith(['claude', 'codex'], { config: { agents: undefined } });
  const { result, requests } = await buildWith(
    p,
    [
      PLANNING,
      { when: BUILD, api: 'messages', steps: [building(REAL.claude)[0], USAGE_LIMIT] },
      { when: BUILD, api: 'responses', steps: building(REAL.codex).slice(1) },
    ],
    '--playbook',
    'quick',
  );
  const status = exits(result, 0);
  expect(status).toMatchObject({ headline: 'VERIFIED', tasks: [{ id: 'T2', status: 'done', attempts: 1 }] });
  expect(p.git('diff', '--name-only', 'main', status.branch)).toBe('src/add2.js\ntest/add2.test.js');
  expect(requests(BUILD).map(({ api }) => api)).toEqual(['messages', 'messages', 'responses', 'responses']);

  const { page, audit, sees, follow } = await browseDashboard(p);
  await follow('Adders');
  expect(status.cost.usd).toBeGreaterThan(0);
  await sees(dollars(status.cost.usd), '.meters');
  await follow(/^T2: pass/);
  const [claude, codex] = [0, 1].map((n) => page.locator('.call').nth(n));
  await claude.locator('.is-tool', { hasText: 'src/add2.js' }).waitFor();
  await codex.locator('.is-tool', { hasText: 'test/add2.test.js' }).waitFor();
  expect(await claude.innerText()).toMatch(/unavailable[\s\S]*on claude/);
  expect(await codex.innerText()).toContain(`, ${dollars(p.receipt().calls.at(-1).usd)}`);
  await audit('real-agents');
});
