import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { survivesKill, undisturbed } from '../support/crash.js';
import { honest, unprobedLibrary } from '../support/library.js';
import { exits, isAlive, LOKI, ROOT, until } from '../support/project.js';

test('a run that is killed at a sample of its journal writes resumes to the same end', async () => {
  const reference = await undisturbed();
  const points = fc.tuple(fc.constantFrom('before', 'after'), fc.noBias(fc.integer({ min: 2, max: reference.lines })));
  for (const point of fc.sample(points, { seed: 9, numRuns: 4 })) await survivesKill(point.join(' '), reference);
});

test('a call whose agent had finished is not made again, even if the journal never heard of it', async () => {
  const first = unprobedLibrary();
  exits(await first.build('--playbook', 'quick'), 0);
  const p = unprobedLibrary();
  const env = { KILL_AT: `before ${first.events('call.finished').at(-1).seq}` };
  await p.start(
    'node',
    ['--require', path.join(ROOT, 'test/support/kill-at.cjs'), LOKI, 'start', '--playbook', 'quick'],
    { env },
  );
  exits(await p.loki('resume'), 0);
  expect([p.calls('build').length, p.events('call.finished').at(-1).isSalvaged]).toEqual([1, true]);
});

/** T3 lands before T2, and the run is killed while T2's agent lives. */
async function crashed() {
  const p = unprobedLibrary(
    { 2: { moves: [{ touch: 'at2', waitFor: 'never' }, honest(2)] }, 3: {} },
    { script: { byCall: true } },
  );
  const running = p.build('--playbook', 'quick');
  const agent = await p.reached('at2');
  await until('T3 lands', () => p.events('tasks.landed').length > 0);
  running.child.kill('SIGKILL');
  await running;
  return { p, agent, journal: path.join(p.runFolder(), 'journal.jsonl') };
}

test('with a torn last line, two resumes at once end the old agent and repeat nothing that had finished', async () => {
  const { p, agent, journal } = await crashed();
  fs.appendFileSync(journal, '{"seq":99,"at":"20');
  const results = await Promise.all([p.loki('resume'), p.loki('resume')]);
  for (const { code, stderr } of results)
    expect(code === 0 || (code === 3 && stderr.includes('already running')), stderr).toBe(true);
  expect(isAlive(agent)).toBe(false);
  expect(
    p
      .calls()
      .map(({ task }) => task)
      .sort(),
  ).toEqual(['T2', 'T2', 'T3', 'plan']);
  expect(p.receipt().headline).toBe('VERIFIED');
});

test('a rolled-back journal is refused, its agents can still be stopped, and restoring it loses nothing', async () => {
  const { p, agent, journal } = await crashed();
  const whole = p.read(journal);
  fs.writeFileSync(journal, `${whole.split('\n').slice(0, 8).join('\n')}\n`);
  const result = await p.loki('resume');
  exits(result, 3);
  expect(result.stderr).toMatch(/rolled back: it ends at line 8[\s\S]*still on the run's branch/);
  await p.loki('stop');
  expect(isAlive(agent)).toBe(false);
  fs.writeFileSync(journal, whole);
  exits(await p.loki('resume'), 0);
});
