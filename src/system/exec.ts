import { spawn } from 'node:child_process';
import { hasCode } from './errors.ts';

export interface ExecOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer | undefined;
  timeoutMs?: number;
}

export interface ExecResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Runs a short, trusted tool to its end. It has its own process group, so Ctrl-C cannot cut it off halfway. */
export function exec(program: string, args: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
  return new Promise((resolve, reject) => {
    const { cwd, env, input, timeoutMs: timeout } = options;
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, args, { cwd, env, timeout, detached: true, stdio: [stdin, 'pipe', 'pipe'] });
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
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
