// The three folders of caches that a sandbox has. They differ in who may write there.
import { SystemError } from '../errors.ts';
import { exec } from '../process/exec.ts';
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
  const { code, stderr } = await exec(program, args, { cwd: '/', env });
  // Another task may be making the same copy.
  const complaints = stderr.split('\n').filter((line) => line && !/File exists|No such file/.test(line));
  if (code !== 0 && complaints.length > 0)
    throw new SystemError(`Could not fill the cache: ${complaints[0]}`, 'Run `loki clean`, then try again.');
}
