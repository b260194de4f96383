// Work folders that belong to no run. Each is locked while it is in use, so that `loki clean` leaves it alone.
import path from 'node:path';
import type { Config } from '../../core/config/config.ts';
import { listFolder, randomId } from '../../system/files.ts';
import type { Repo } from '../../system/git/repo.ts';
import { isLocked, tryLock } from '../../system/lock.ts';
import { workFolder, workFolders } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process/tree.ts';
import { makeWorkFolder, removeWorkFolder } from '../../system/work-folder.ts';
import type { Workspace } from '../../workspace/checkout.ts';
import { sandboxForChecks } from '../../workspace/confinement.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';

const USES = ['preview', 'rerun', 'doctor'] as const;

type Scratch = Pick<Workspace, 'work' | 'pidDir'>;

export const pidDirOf = (work: string): string => path.join(work, 'processes');

/** Ends the processes that were started in a work folder, and removes it. */
export async function removeScratch(work: string): Promise<void> {
  await ProcessTree.endAll(pidDirOf(work));
  await removeWorkFolder(work);
}

export async function withScratch<T>(
  root: string,
  use: (typeof USES)[number],
  act: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const folder = workFolder(root, `${use}-${randomId()}`);
  const work = makeWorkFolder(folder);
  const lock = tryLock(path.join(work, 'lock'));
  try {
    return await act({ work, pidDir: pidDirOf(work) });
  } finally {
    await removeScratch(folder).finally(() => lock?.release());
  }
}

/** The scratch folders that are there now. One that is not in use was left by a process that was killed. */
export const scratchFolders = (root: string): { work: string; use: string; isInUse: boolean }[] =>
  workFolders(root).flatMap((folder) =>
    listFolder(folder).flatMap((name) => {
      const use = USES.find((prefix) => name.startsWith(`${prefix}-`));
      const work = path.join(folder, name);
      return use ? { work, use, isInUse: isLocked(path.join(work, 'lock')) } : [];
    }),
  );

/** For running the project's commands in a scratch folder. `checker` is a loop's own command. */
export const workspaceIn = (
  repo: Repo,
  config: Config,
  scratch: Scratch,
  cache: string,
  checker?: string,
): Workspace => ({
  ...scratch,
  repo,
  cache,
  sandbox: sandboxForChecks(repo, config, cache, checker),
  limits: config.limits,
  allowedHosts: config.network?.allow,
  mask: projectMask(repo.root, config.checks).text,
});
