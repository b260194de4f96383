import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { timeoutFor } from '../../kit/probes/mutants/trials.cjs';

test.each([0, 0.1, 37.3, 37.4, 1234.567])('a process starts under the limit for a test of %d ms', (ms) => {
  expect(spawnSync('true', { timeout: timeoutFor(ms) }).status).toBe(0);
});
