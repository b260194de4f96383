import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestCase } from '../test-case.ts';

/** One run of the project's test command. */
export interface Trial {
  /** The checkout, as a real path. */
  folder: string;
  /** An empty folder outside the checkout. */
  reports: string;
  env: Record<string, string | undefined>;
  /** The test files that matter, or null for all. A runner that cannot choose runs more, never fewer. */
  only: readonly string[] | null;
  /** What the command printed when it was last tried, if a runner asked for another try. */
  refusal: string | null;
}

/**
 * Gets per-test results out of one family of test runners, without editing the project. Every runner is
 * set up for every test command, as a script may hide any of them; those that did not run report null.
 */
export interface Runner {
  /** Variables to add to the command's environment. */
  prepare(trial: Trial): Record<string, string>;
  /** Whether this output shows that the command must be tried again with other settings. */
  wasRefused?(output: string): boolean;
  read(trial: Trial, output: string): TestCase[] | null;
}

export function fileIn(folder: string, file: string | null | undefined): string | null {
  if (!file) return null;
  return path.relative(folder, path.resolve(folder, file.startsWith('file:') ? fileURLToPath(file) : file));
}
