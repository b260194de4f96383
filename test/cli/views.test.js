import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { honest, unprobedLibrary, wrong } from '../support/library.js';
import { exits, LOKI } from '../support/project.js';

const ESCAPE = '\u001b';

test('status, why and log are views of the journal, from any folder', async () => {
  const p = unprobedLibrary({ 2: { moves: [wrong(2), honest(2)] } }, { script: { usage: { costUsd: 0.25 } } });
  const started = exits(await p.build(), 0);
  expect(started.cost.usd).toBe(p.calls().length * 0.25);
  const below = await p.start(process.execPath, [LOKI, 'status', '--json'], { cwd: path.join(p.repo, 'src') });
  expect(exits(below, 0)).toEqual(started);
  expect((await p.loki('why')).stdout).toMatch(/^VERIFIED[\s\S]*Next +loki apply/);
  expect((await p.loki('log')).stdout).toMatch(/T2: attempt 1 fails tests[\s\S]*T2 landed/);
  expect(exits(await p.loki('log', started.run.slice(-4), '--json'), 0).events).toHaveLength(p.events().length);
  expect(exits(await p.loki('log', '--verify', '--json'), 0)).toMatchObject({ intact: true, anchored: true });

  const journal = path.join(p.runFolder(), 'journal.jsonl');
  fs.writeFileSync(journal, p.read(journal).replace('"usd":0.25', '"usd":0.01'));
  for (const command of [['status'], ['log', '--verify'], ['resume'], ['apply']]) {
    const result = await p.loki(...command);
    exits(result, 3);
    expect(result.stderr).toContain(`damaged at line ${p.events('call.finished')[0].seq}`);
  }
});

test("piped output is plain lines, and an agent's text cannot steer the terminal", async () => {
  const hostile = `${ESCAPE}]0;owned\u0007${ESCAPE}[2J\u009b31m\r$(touch pwned)`;
  const moves = [{ reply: { reject: hostile } }];
  const p = unprobedLibrary(
    { 2: { title: hostile, moves }, 3: { title: `--force ${hostile}` } },
    { env: { FORCE_COLOR: '1' } },
  );
  const outputs = [await p.loki('start', '--yes')];
  expect(outputs[0].stdout).toMatch(/^✗ T2 is blocked.*\$\(touch pwned\)/m);
  for (const command of [['status'], ['why'], ['log'], ['receipt', 'show'], ['status', '--json']])
    outputs.push(await p.loki(...command));
  for (const { stdout, stderr } of outputs) expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(outputs.at(-1).json.tasks[0].title).toBe(hostile);
  expect(p.git('status', '--porcelain')).toBe('');
});

test('a long journal gives the same status, and damage in it is found', async () => {
  const summary = 'word '.repeat(600_000);
  const p = unprobedLibrary({ 2: { moves: [honest(2, {}, { summary })] } });
  const ended = exits(await p.build('--playbook', 'quick'), 0);
  expect(exits(await p.loki('status', '--json'), 0)).toEqual(ended);
  const journal = path.join(p.runFolder(), 'journal.jsonl');
  p.write({ [journal]: p.read(journal).replace('word word', 'ward word') });
  expect((await p.loki('status')).stderr).toContain('is damaged at line');
});

test('`why` shows a failed verify that came after the build, and `status` points to it', async () => {
  const p = unprobedLibrary();
  exits(await p.build('--playbook', 'quick'), 0);
  expect((await p.loki('status')).stderr).toBe('');
  exits(await p.loki('verify', '--uncommitted', '--json'), 2);
  expect(await p.loki('why')).toMatchObject({ stdout: expect.stringMatching(/^NOT VERIFIED/), stderr: '' });
  expect((await p.loki('status')).stderr).toContain('`loki why` shows the `loki verify`');
});
