import { expect, onTestFinished, test, vi } from 'vitest';
import { announceLongCommands, liveLines } from '../../src/cli/still-running.ts';
import { whileRunning } from '../../src/system/process/running.ts';

test('a long command is named with its time so far, ever less often, and no more once it has ended', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const printed = [];
  onTestFinished(announceLongCommands((line) => printed.push(line)));
  const command = whileRunning('`npm test`', () => new Promise((resolve) => setTimeout(resolve, 90_000)));
  await vi.advanceTimersByTimeAsync(3000);
  expect(liveLines()).toEqual(['`npm test` is still running, 3s so far']);
  await vi.advanceTimersByTimeAsync(600_000);
  await command;
  expect(printed).toEqual(['20s', '40s', '1m 20s'].map((time) => `\`npm test\` is still running, ${time} so far.`));
  expect(liveLines()).toEqual([]);
});
