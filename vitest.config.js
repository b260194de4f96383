import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const project = (name, include, testTimeout) => ({ test: { name, include, testTimeout, hookTimeout: 600_000 } });

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.js',
    reporters: ['./test/support/slowest-files.js', 'default'],
    // Many tests spend their time waiting for a server or a time-out.
    maxWorkers: availableParallelism() + 2,
    projects: [
      project('quick', ['test/{unit,cli}/**/*.test.js'], 300_000),
      project('full', ['test/full/**/*.test.js'], 600_000),
      project('cluster', ['test/cluster/**/*.test.js'], 900_000),
      project('soak', ['test/soak/**/*.test.js'], 3_600_000),
    ],
  },
});
