import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { LokiError } from '../../core/errors.ts';
import { bytesFrom } from '../../system/file-range.ts';
import { parseJson, randomId } from '../../system/files.ts';
import { awaitLock } from '../../system/lock.ts';
import { launchLock, shipped } from '../../system/paths.ts';
import { activeRun } from './await-run.ts';
import { refuseInsideRun } from './inside-run.ts';

export interface Launched {
  run: string;
  /** What the command warned of before its run began. */
  warnings: string[];
  /** The command's JSON output, once it has exited. Rejects if the command reported an error. */
  printed: Promise<Record<string, unknown>>;
}

/** Runs a `loki` command in a process that outlives this one. Resolves as soon as its run is under way. `input` is its stdin. */
export async function launch(
  cwd: string,
  [command = '', ...args]: readonly string[],
  input: Buffer = Buffer.alloc(0),
): Promise<Launched> {
  refuseInsideRun();
  const given = unlinkedTempFile();
  const output = unlinkedTempFile();
  const errors = unlinkedTempFile();
  try {
    fs.writeSync(given, input, 0, input.length, 0);
    const child = fork(shipped('dist', 'loki.js'), [command, '--json', ...args], {
      cwd,
      detached: true,
      execArgv: [],
      stdio: [given, output, errors, 'ipc'],
    });
    const printed = once(child, 'exit')
      .then(() => jsonIn(output))
      .finally(() => fs.closeSync(output));
    const [run] = await Promise.race([once(child, 'message'), printed.then((json) => [json.run])]);
    if (child.connected) child.disconnect();
    child.unref();
    const said = bytesFrom(errors, 0).toString();
    const warnings = said.split('\n').flatMap((line) => (line.startsWith('! ') ? [line.slice(2)] : []));
    if (typeof run === 'string') return { run, warnings, printed };
    throw new LokiError(
      `\`loki ${command}\` ended before its run began. ${said.slice(-1000)}`.trim(),
      'Run it in a terminal to see why.',
    );
  } finally {
    for (const descriptor of [given, errors]) fs.closeSync(descriptor);
  }
}

/**
 * Like `launch`, but refuses while another run is running. Each run has its own budget, so a client that repeats a call
 * would otherwise multiply the spending. The launch lock is held until the new run is visible, even if the call is
 * cancelled, and it holds off other processes too.
 */
export async function launchAlone(
  { root, cwd, signal }: { root: string; cwd: string; signal: AbortSignal },
  argv: readonly string[],
): Promise<Launched> {
  const lock = await awaitLock(launchLock(root), signal);
  try {
    const other = activeRun(root);
    if (!other) return await launch(cwd, argv);
    throw new LokiError(
      `Run ${other} is at work in this project.`,
      'Follow it with status, or stop it. A person can start a second run in a terminal.',
    );
  } finally {
    lock.release();
  }
}

function jsonIn(descriptor: number): Record<string, unknown> {
  const json = Object(parseJson(bytesFrom(descriptor, 0).toString()));
  if (json.error) throw new LokiError(json.error, json.remedy);
  return json;
}

/** Opens a temporary file for one of the child's streams. A pipe would break when this process exits. */
function unlinkedTempFile(): number {
  const file = path.join(os.tmpdir(), `loki-${randomId(8)}`);
  const descriptor = fs.openSync(file, 'wx+', 0o600);
  fs.rmSync(file);
  return descriptor;
}
