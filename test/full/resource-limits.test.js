// Each load here is bounded: it is a little over a small limit, and ends by itself.
import { expect, test } from 'vitest';
import { honest, library, testOf } from '../support/library.js';
import { exits } from '../support/project.js';

const HOLDS_MEMORY = 'globalThis.held = Buffer.alloc(700 * 1024 * 1024, 1); setTimeout(() => {}, 120_000);';
const MANY_PROCESSES = 'for n in $(seq 60); do (sleep 120 &); done; sleep 120';

test('a test that holds too much memory, and an agent with too many processes, each cost one attempt', async () => {
  const greedy = honest(2, { 'test/add2.test.js': testOf(2, `  ${HOLDS_MEMORY}\n`) });
  const moves = [greedy, { ...honest(2), shell: MANY_PROCESSES }, honest(2)];
  const p = library({ 2: { moves } }, { config: { limits: { memoryMb: 600, processes: 40 } } });
  expect(exits(await p.build('--playbook', 'quick'), 0).tasks).toMatchObject([{ attempts: 3 }]);
  const causes = p
    .events('attempt.finished')
    .filter(({ loop }) => loop.includes('T2'))
    .map(({ results }) => results.flatMap(({ problems }) => problems)[0]);
  expect(causes).toEqual([
    expect.stringContaining('used more than 600 MB of memory (`limits.memoryMb`)'),
    expect.stringContaining('had more than 40 processes at once (`limits.processes`)'),
    undefined,
  ]);
});
