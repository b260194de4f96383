import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { explain } from '../../core/errors.ts';
import type { RunState } from '../../core/run/state.ts';
import { hasCode } from '../../system/errors.ts';
import { sendSignal } from '../../system/process/tree.ts';
import { type StoredRun, statusIn } from './find.ts';

const TIMEOUT_MS = 30_000;

/** Sends events to the user's `notify` command, one at a time. If the command fails, the run only warns. */
export class Notifier {
  private queue = Promise.resolve();

  constructor(
    private readonly run: StoredRun,
    private readonly warn: (text: string) => void,
  ) {}

  /** The command gets the run's status as it is now, with the event's name and the question that it is about. */
  send(event: 'ended' | 'question' | 'overdue', state: RunState, question: string | null = null): void {
    const { notify } = state.manifest.config;
    if (!notify) return;
    const input = `${JSON.stringify({ event, question, ...statusIn(this.run, state, event === 'question') })}\n`;
    const argv = typeof notify === 'string' ? ['/bin/sh', '-c', notify] : notify;
    this.queue = this.queue
      .then(() => tell(argv, this.run.root, input))
      .catch((error) => this.warn(`The notify command failed: ${explain(error).message}`));
  }

  sent(): Promise<void> {
    return this.queue;
  }
}

async function tell([program = '', ...args]: string[], cwd: string, input: string): Promise<void> {
  const child = spawn(program, args, { cwd, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const timer = setTimeout(() => child.pid && sendSignal(-child.pid, 'SIGKILL'), TIMEOUT_MS);
  // The command may exit without reading its input.
  child.stdin.on('error', (error) => hasCode(error, 'EPIPE', 'ECONNRESET') || child.emit('error', error));
  child.stdin.end(input);
  try {
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(code === null ? 'it did not end within 30 seconds.' : `it exited with ${code}.`);
  } finally {
    clearTimeout(timer);
  }
}
