// A project's own measuring of coverage only costs time when Loki starts the runner again.
import path from 'node:path';
import { parseJson } from '../../../system/files.ts';
import type { RunnerStart } from './starts.ts';

const COVERAGE_VARIABLE = /^(NODE_V8_COVERAGE|NYC_\w+|NODE_PRELOAD_\w+|COVERAGE_RUN)$/;

const without = (words: readonly string[], flag: RegExp): string[] => words.filter((word) => !flag.test(word));

/** The flag also overrides a settings file that turns coverage on. */
function switchedOff(words: readonly string[], flag: string): string[] {
  const isSwitch = (word = ''): boolean =>
    /^--(no-)?(coverage(\.enabled)?|collectCoverage|collect-coverage)(=|$)/.test(word);
  const isItsValue = (word: string, index: number): boolean =>
    /^(true|false)$/.test(word) && isSwitch(words[index - 1]);
  const rest = words.filter((word, index) => !isSwitch(word) && !isItsValue(word, index));
  return rest.toSpliced(rest.includes('--') ? rest.indexOf('--') : rest.length, 0, flag);
}

/** `coverage run -m pytest` becomes `python -m pytest`. */
function withoutCoverageRun(words: readonly string[]): string[] {
  const run = words.findIndex((word, index) => word === 'run' && path.basename(words[index - 1] ?? '') === 'coverage');
  const module = words.indexOf('-m', run);
  const options = words.slice(run + 1, module);
  if (run < 0 || module < 0 || options.some((word) => word.endsWith('.py'))) return [...words];
  return [...words.slice(0, words[run - 2] === '-m' ? run - 2 : run - 1), ...words.slice(module)];
}

const ARGUMENT_EDITS: Record<string, (words: readonly string[]) => string[]> = {
  node: (words) => without(words, /^--experimental-test-coverage$/),
  jest: (words) => switchedOff(words, '--coverage=false'),
  vitest: (words) => switchedOff(words, '--coverage.enabled=false'),
  bun: (words) => without(words, /^--coverage$/),
  go: (words) => without(words, /^--?(cover$|cover(profile|mode|pkg)=)/),
  python: withoutCoverageRun,
};

/** Null if the coverage tool does more than measure, as nyc does when it loads a compiler for the tests. */
export function withoutOwnCoverage(start: RunnerStart): RunnerStart | null {
  const nyc = parseJson(start.env.NYC_CONFIG ?? '') as { require?: string | string[] } | undefined;
  if (nyc?.require?.length) return null;
  const env = Object.fromEntries(Object.entries(start.env).filter(([name]) => !COVERAGE_VARIABLE.test(name)));
  return { ...start, env, words: ARGUMENT_EDITS[start.runner]?.(start.words) ?? start.words };
}
