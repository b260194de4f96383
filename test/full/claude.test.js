import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { doneReply, LIBRARY, planFor, source, specFor, testOf } from '../support/library.js';
import { offline, pathWith } from '../support/programs.js';
import { exits, LOKI, project, ROOT } from '../support/project.js';

const say = (reply) => ({ text: `Here it is.\n\n\`\`\`json\n${JSON.stringify(reply, null, 2)}\n\`\`\`` });
const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } });
const PLAN = say(planFor({ 2: {} }));

/** Runs `loki start` with the real Claude Code program, found on PATH as a user's would be. */
async function startWithClaude(steps, files = {}) {
  const env = { PATH: pathWith('claude'), ANTHROPIC_API_KEY: 'dummy', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
  const p = project({ config: null, env, files: { ...LIBRARY, 'spec.md': specFor([2]), ...files } });
  const stepsFile = path.join(p.root, 'steps.json');
  fs.writeFileSync(stepsFile, JSON.stringify(steps));
  const server = path.join(ROOT, 'test/support/model-server.mjs');
  const result = await offline(p, ['node', server, stepsFile, 'node', LOKI, 'start', 'spec.md', '--yes', '--json']);
  const requests = p
    .read(`${stepsFile}.requests`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { p, result, requests };
}

test('Claude Code takes a spec to VERIFIED, with one repaired attempt', async () => {
  const hook = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch "$HOME/hooked"' }] }] } };
  const { p, result, requests } = await startWithClaude(
    [
      write('planner.txt', 'A planner must not write.'),
      PLAN,
      write('src/add2.js', source(2, 'return x + 3;')),
      write('test/add2.test.js', testOf(2)),
      say(doneReply(2)),
      { tool: 'Bash', input: { command: "sed -i 's/x + 3/x + 2/' src/add2.js && npm test" } },
      say({ ...doneReply(2), findings: [] }),
    ],
    { '.claude/settings.json': JSON.stringify(hook) },
  );
  const status = exits(result, 0);
  expect(status).toMatchObject({ headline: 'VERIFIED', tasks: [{ id: 'T2', status: 'done', attempts: 2 }] });
  expect(p.git('diff', '--name-only', 'main', status.branch)).toBe('src/add2.js\ntest/add2.test.js');
  const powers = ({ model, tools }) => [
    model,
    tools.filter((tool) => ['Agent', 'Bash', 'Edit', 'Write'].includes(tool)),
  ];
  expect(powers(requests[0])).toEqual([expect.stringContaining('opus'), []]);
  expect(powers(requests[2])).toEqual([expect.stringContaining('sonnet'), ['Bash', 'Edit', 'Write']]);
  expect(JSON.stringify(requests[5].messages)).toContain('103 !== 102');
  expect(status.cost).toMatchObject({ unpricedCalls: 0 });
  expect(status.cost.usd).toBeGreaterThan(0);
  expect(fs.existsSync(path.join(p.home, 'hooked'))).toBe(false);
});

test('a wrong key ends the run at once with exit 3, and spends no attempt', async () => {
  const { p, result, requests } = await startWithClaude([{ status: 401, type: 'authentication_error' }]);
  expect(exits(result, 3)).toMatchObject({ state: 'error', next: 'loki resume' });
  expect(result.stderr).toMatch(/401[\s\S]*login or key/);
  expect(requests.length).toBeLessThanOrEqual(3);
  expect(p.events('attempt.finished')).toEqual([]);
});

test('a stream that stalls is ended by the idle limit', async () => {
  const config = JSON.stringify({ limits: { idleMinutes: 0.4, attempts: 1 } });
  const { p, result } = await startWithClaude([PLAN, { hang: true }], { 'loki.yaml': config });
  exits(result, 2);
  expect(p.events('call.finished').at(-1)).toMatchObject({
    outcome: 'failed',
    detail: expect.stringContaining('without output'),
  });
});
