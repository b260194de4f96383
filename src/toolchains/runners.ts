import fs from 'node:fs';
import path from 'node:path';
import { shellQuote, unique } from '../core/text.ts';
import { findProgram } from '../system/files.ts';
import { shipped } from '../system/paths.ts';
import { PROJECTS } from './index.ts';
import type { Environment, Runner, TestRun } from './shared/runners/runner.ts';
import type { TestCase } from './shared/test-case.ts';

const RUNNERS: readonly Runner[] = unique(PROJECTS.flatMap(({ runners = [] }) => runners)).sort(
  (a, b) => Number(a.reportsLast ?? false) - Number(b.reportsLast ?? false),
);

const RUNNER_NAMES = PROJECTS.flatMap(({ runnerNames = [] }) => runnerNames);
export const KNOWN_RUNNERS = `${RUNNER_NAMES.join(', ')}, or a runner that writes JUnit XML (\`checks.junit\`)`;

/** The environment in which any runner that the command starts will report. `bin` is an empty folder. */
export function probedEnvironment(testRun: TestRun, bin: string): Environment {
  const added: Environment = Object.assign({}, ...RUNNERS.map((runner) => runner.prepare?.(testRun)));
  // The first runner to start puts these back, so that a runner which a test starts does not report too.
  const restore = Object.fromEntries(
    [...Object.keys(added), 'LOKI_PROBE'].map((key) => [key, testRun.env[key] ?? null]),
  );
  const only = testRun.only?.map((file) => path.join(testRun.folder, file));
  const folders = RUNNERS.flatMap((runner, index) => writeShims(runner, path.join(bin, String(index)), testRun.env));
  const recorder = testRun.recordsStarts && [process.execPath, shipped('kit', 'probes', 'runner-start.cjs')];
  const assumed = testRun.assumed?.length ? path.join(bin, 'assumed.json') : undefined;
  const placeOf = (test: TestCase): string[] => [path.join(testRun.folder, test.file ?? ''), ...test.path];
  if (assumed) fs.writeFileSync(assumed, JSON.stringify(testRun.assumed?.map(placeOf)));
  return {
    ...testRun.env,
    ...added,
    PATH: [...folders, testRun.env.PATH].join(path.delimiter),
    LOKI_PROBE: JSON.stringify({
      reports: testRun.reports,
      only,
      assumed,
      restore,
      bail: testRun.bail,
      skipsDocTests: testRun.skipsDocTests,
      recorder,
    }),
  };
}

/** Returns the folder for the PATH, if any of the programs is installed. */
function writeShims({ shim }: Runner, folder: string, env: Environment): string[] {
  const installed = (shim?.programs ?? []).flatMap((name) => findProgram(name, env.PATH) ?? []);
  if (!shim || installed.length === 0) return [];
  fs.mkdirSync(folder);
  // A version manager looks its program up on the PATH again, and must not find the shim.
  const leavePath = `own=${shellQuote(`${folder}:`)}\ncase $PATH in *"$own"*) PATH=\${PATH%%"$own"*}\${PATH#*"$own"} ;; esac`;
  for (const real of installed) {
    const script = `#!/bin/sh\nreal=${shellQuote(real)}\n${shim.staysOnPath ? '' : leavePath}\n${shim.script()}\n`;
    fs.writeFileSync(path.join(folder, path.basename(real)), script, { mode: 0o755 });
  }
  return [folder];
}

export const wasRefused = (output: string): boolean => RUNNERS.some((runner) => runner.wasRefused?.(output));

/** Null if no runner reported. */
export function readResults(testRun: TestRun): TestCase[] | null {
  const found = RUNNERS.map((runner) => runner.read?.(testRun) ?? null).filter((tests) => tests !== null);
  return found.length > 0 ? found.flat() : null;
}
