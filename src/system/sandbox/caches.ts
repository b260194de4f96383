// Where package managers and compilers keep their caches in the sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { SystemError } from '../errors.ts';
import { link } from '../files.ts';
import { exec } from '../process/exec.ts';
import type { Sandbox } from './sandbox.ts';

/** Downloads that a project's commands read later. */
const INSTALLED = {
  pnpm_config_store_dir: 'pnpm',
  YARN_GLOBAL_FOLDER: 'yarn',
  COREPACK_HOME: 'corepack',
  UV_PYTHON_INSTALL_DIR: 'uv-python',
  GOMODCACHE: 'go-modules',
};

/** Downloads that only an install reads. Their tools need a folder to write in even to run a script. */
const DOWNLOADED = {
  npm_config_cache: 'npm',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
};

/** Compilers file their output under a hash of its input, so one commit's output cannot stand in for another's. */
const COMPILED = { GOCACHE: 'go-build', GRADLE_USER_HOME: 'gradle' };

const below = (folder: string, names: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(names).map(([variable, name]) => [variable, path.join(folder, name)]));

/** Every command may write here. It lies beside `caches`, where no command can replace it with a link. */
export const compilerCaches = (caches: string): string => `${caches}-compiled`;

/**
 * A cache holds programs too, such as Corepack's pnpm, and an agent or a change's install script can replace them. So a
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

export const sharedCacheVariables = (caches: string): Record<string, string> => ({
  ...below(caches, { XDG_CACHE_HOME: 'xdg', ...INSTALLED, ...DOWNLOADED }),
  ...below(compilerCaches(caches), COMPILED),
});

/**
 * Makes caches in the new `folder` for one checkout's builds and tests, so that what they leave never reaches another
 * commit's. What set-up has put in ~/.cache, such as a browser, is linked there.
 */
export function makePrivateCaches(folder: string, caches: string, canDownload: boolean): Record<string, string> {
  mirror(path.join(caches, 'xdg'), path.join(folder, 'xdg'), MIRRORED_LEVELS);
  return below(folder, { XDG_CACHE_HOME: 'xdg', ...(!canDownload && DOWNLOADED) });
}

/** ~/.cache itself and each tool's folder in it take new files. */
const MIRRORED_LEVELS = 2;

function mirror(source: string, target: string, levels: number): void {
  fs.mkdirSync(target, { recursive: true, mode: 0o700 });
  if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const from = path.join(source, entry.name);
    const to = path.join(target, entry.name);
    if (entry.isDirectory() && levels > 1) mirror(from, to, levels - 1);
    else link(to, from);
  }
}
