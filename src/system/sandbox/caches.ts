// The three folders of caches that a sandbox has. They differ in who may write there.
import fs from 'node:fs';
import path from 'node:path';
import { SystemError } from '../errors.ts';
import { type ExecResult, exec } from '../process/exec.ts';
import type { Sandbox } from './sandbox.ts';

/** Every command may read here, but only Loki's own compile step writes. It lies beside `caches`, out of set-up's reach. */
export const compilerCaches = (caches: string): string => `${caches}-warm`;

/**
 * A cache holds programs too, such as a package manager, and an agent or a change's install script can replace them. So a
 * command with registry logins sees this folder in place of the caches, and no other command can write in it.
 */
export const trustedCaches = (caches: string): string => `${caches}-trusted`;

/** Copies what a command with logins has downloaded to the other commands. The sandbox keeps any link there harmless. */
export async function shareTrustedCaches(sandbox: Sandbox, cwd: string): Promise<void> {
  // macOS's sandbox cannot show one folder in place of another.
  if (sandbox.name !== 'bubblewrap') return;
  const trusted = trustedCaches(sandbox.caches);
  const env = { PATH: process.env.PATH };
  const copy = ['cp', '-RPu', '--preserve=mode,timestamps', '--remove-destination', `${trusted}/.`, sandbox.caches];
  const [program = '', ...args] = sandbox.wrap(copy, env, { cwd, writable: [], readable: [trusted], network: true });
  checkCopy(await exec(program, args, { cwd: '/', env }));
}

/** Copies all three folders. */
export async function copyCaches(from: string, to: string): Promise<void> {
  fs.mkdirSync(path.dirname(to), { recursive: true, mode: 0o700 });
  for (const folderOf of [(caches: string) => caches, compilerCaches, trustedCaches]) {
    if (!fs.existsSync(folderOf(from))) continue;
    checkCopy(await exec('cp', ['-a', '--', folderOf(from), folderOf(to)], { env: { PATH: process.env.PATH } }));
  }
}

function checkCopy({ code, stderr }: ExecResult): void {
  // Another task may be making the same copy, or removing its temporary files.
  const complaints = stderr.split('\n').filter((line) => line && !/File exists|No such file/.test(line));
  if (code !== 0 && complaints.length > 0)
    throw new SystemError(`Could not fill the cache: ${complaints[0]}`, 'Run `loki clean`, then try again.');
}
