import { fork } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LokiError } from '../core/errors.ts';
import { parseJson, randomId } from '../system/files.ts';
import { shipped } from '../system/places.ts';
import { refuseInsideRun } from './inside-run.ts';

/**
 * Runs `loki start …` or `loki resume …` in a process of its own, which outlives this one. Resolves with the run's
 * id as soon as it is under way, and rejects with what the command would have printed if it cannot begin.
 */
export async function launch(cwd: string, [command = '', ...args]: readonly string[]): Promise<string> {
  refuseInsideRun();
  // A pipe would break when this process ends.
  const file = path.join(os.tmpdir(), `loki-${randomId(8)}.json`);
  const output = fs.openSync(file, 'wx+', 0o600);
  fs.rmSync(file);
  const child = fork(shipped('dist', 'loki.js'), [command, '--json', ...args], {
    cwd,
    detached: true,
    execArgv: [],
    stdio: ['ignore', output, 'ignore', 'ipc'],
  });
  try {
    const announced = await new Promise((resolve, reject) =>
      child
        .once('message', resolve)
        .once('exit', () => resolve(null))
        .once('error', reject),
    );
    if (typeof announced === 'string') return announced;
    const printed = Buffer.alloc(fs.fstatSync(output).size);
    fs.readSync(output, printed, 0, printed.length, 0);
    const { run, error, remedy } = Object(parseJson(printed.toString())) as Record<string, string | undefined>;
    if (run) return run;
    throw new LokiError(
      error ?? `\`loki ${command}\` ended without a word.`,
      remedy ?? 'Run it in a terminal to see why.',
    );
  } finally {
    fs.closeSync(output);
    if (child.connected) child.disconnect();
    child.unref();
  }
}
