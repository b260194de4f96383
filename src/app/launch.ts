import { fork } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LokiError } from '../core/errors.ts';
import { parseJson, randomId } from '../system/files.ts';
import { shipped } from '../system/places.ts';
import { refuseInsideRun } from './inside-run.ts';

export interface Launched {
  run: string;
  /** What the command has warned of so far. */
  warnings: string[];
  /** Its JSON, if it has ended already. */
  printed: Record<string, unknown>;
}

/**
 * Runs `loki start …` or `loki resume …` in a process of its own, which outlives this one. Resolves with the run's
 * id as soon as it is under way, and rejects with what the command would have printed if it cannot begin.
 */
export const launch = async (cwd: string, argv: readonly string[]): Promise<string> => (await launched(cwd, argv)).run;

/** As `launch`, with all that the command has said. `signal` ends the wait for it, and never the command. */
export async function launched(
  cwd: string,
  [command = '', ...args]: readonly string[],
  signal?: AbortSignal,
): Promise<Launched> {
  refuseInsideRun();
  signal?.throwIfAborted();
  const [output, errors] = [namelessFile(), namelessFile()];
  try {
    const child = fork(shipped('dist', 'loki.js'), [command, '--json', ...args], {
      cwd,
      detached: true,
      execArgv: [],
      stdio: ['ignore', output, errors, 'ipc'],
    });
    const announced = await new Promise((resolve, reject) => {
      child.once('message', resolve).once('exit', resolve).on('error', reject);
      signal?.addEventListener('abort', () => reject(signal.reason));
    }).finally(() => {
      if (child.connected) child.disconnect();
      child.unref();
    });
    const printed: Record<string, unknown> = Object(parseJson(contentOf(output)));
    const said = contentOf(errors);
    const warnings = said.split('\n').flatMap((line) => (line.startsWith('! ') ? [line.slice(2)] : []));
    const run = typeof announced === 'string' ? announced : printed.run;
    if (typeof run === 'string') return { run, warnings, printed };
    throw new LokiError(
      String(printed.error ?? `\`loki ${command}\` ended before its run began. ${said.slice(-1000)}`.trim()),
      String(printed.remedy ?? 'Run it in a terminal to see why.'),
    );
  } finally {
    for (const descriptor of [output, errors]) fs.closeSync(descriptor);
  }
}

/** A pipe would break when this process ends. */
function namelessFile(): number {
  const file = path.join(os.tmpdir(), `loki-${randomId(8)}`);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.rmSync(file);
  return descriptor;
}

function contentOf(descriptor: number): string {
  const content = Buffer.alloc(fs.fstatSync(descriptor).size);
  fs.readSync(descriptor, content, 0, content.length, 0);
  return content.toString();
}
