import { spawn } from 'node:child_process';
import { hasCode } from '../errors.ts';
import { sendSignal } from './tree.ts';

export interface ExecOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer | undefined;
  timeoutMs?: number;
  /** Ends the tool when it aborts. */
  signal?: AbortSignal;
  /** The tool stays in Loki's session, where it can prompt on the terminal and Ctrl-C reaches it. */
  keepsTerminal?: boolean;
}

export interface ExecResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/**
 * Runs a short, trusted tool to its end. Unless it keeps the terminal, it has its own process group, so Ctrl-C cannot
 * cut it off halfway. A tool that Loki has ended gives a null code.
 */
export function exec(program: string, args: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
  return new Promise((resolve, reject) => {
    const { cwd, env, input, timeoutMs, signal, keepsTerminal = false } = options;
    signal?.throwIfAborted();
    const stdin = input !== undefined ? 'pipe' : keepsTerminal ? 'inherit' : 'ignore';
    const child = spawn(program, args, { cwd, env, detached: !keepsTerminal, stdio: [stdin, 'pipe', 'pipe'] });
    // Close the streams too, as a child of the tool, such as a signing program, would keep them open.
    const end = (): void => {
      if (child.pid) sendSignal(keepsTerminal ? child.pid : -child.pid, 'SIGTERM');
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(end, timeoutMs).unref();
    signal?.addEventListener('abort', end);
    child.on('close', () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
    // If the tool stops reading, its exit code and stderr say why.
    child.stdin?.on('error', (error) => hasCode(error, 'EPIPE', 'ECONNRESET') || reject(error));
    child.stdin?.end(input);
    child.on('error', reject);
    child.on('close', (code) =>
      resolve({ code, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
  });
}

/** Copies a file or folder with its links and modes, sharing blocks where the file system can. */
export async function copyTree(from: string, to: string): Promise<void> {
  const { code, stderr } = await exec('cp', ['-a', '--', from, to]);
  if (code !== 0) throw new Error(`Could not copy ${from}: ${stderr.trim().split('\n')[0]}`);
}
