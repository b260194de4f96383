import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeployRunner } from '../../core/config/deploy.ts';
import type { RunManifest } from '../../core/run/events.ts';
import { oneLine } from '../../core/text.ts';
import { productHash } from '../../engine/lifecycle/checkpoints.ts';
import { succeeds } from '../../system/errors.ts';
import { bytesFrom } from '../../system/file-range.ts';
import { randomId } from '../../system/files.ts';
import { envWithoutGit } from '../../system/git/git.ts';
import type { Repo } from '../../system/git/repo.ts';
import { Worktree } from '../../system/git/worktree.ts';
import { workFolder } from '../../system/paths.ts';
import { whileRunning } from '../../system/process/running.ts';
import { sendSignal } from '../../system/process/tree.ts';
import { makeWorkFolder } from '../../system/work-folder.ts';

const MAX_OUTPUT = 2000;
const GRACE_MS = 5000;

/**
 * Runs deployment commands with the user's own environment. A service that they start may keep running from the
 * checkout, so each version of the product gets its own checkout, which is kept.
 */
export const deployRunnerFor =
  (repo: Repo, { run, config }: RunManifest, mask: (text: string) => string): DeployRunner =>
  async ({ command, commit, environment }, signal) => {
    const releases = makeWorkFolder(workFolder(repo.root, 'releases'));
    const folder = path.join(releases, `${run}-${(await productHash(repo, commit)).slice(0, 12)}`);
    if (!fs.existsSync(`${folder}.ready`)) {
      await Worktree.create(repo, folder, commit);
      fs.writeFileSync(`${folder}.ready`, '');
    }
    signal.throwIfAborted();
    // Write the output to a file. A pipe would stay open for as long as any service that inherited it.
    const log = `${folder}.${randomId()}.log`;
    const descriptor = fs.openSync(log, 'a+', 0o600);
    fs.rmSync(log);
    const env = { ...envWithoutGit(), PWD: folder, LOKI_ENVIRONMENT: environment, LOKI_COMMIT: commit };
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: folder,
      env,
      detached: true,
      stdio: ['ignore', descriptor, descriptor],
    });
    const limit = AbortSignal.timeout(config.checks.minutes * 60_000);
    let ending: Promise<void> | undefined;
    const end = (): void => {
      if (child.pid) ending ??= endGroup(child.pid);
    };
    for (const cause of [signal, limit]) cause.addEventListener('abort', end);
    try {
      const [code] = (await whileRunning(`\`${oneLine(mask(command), 80)}\``, () => once(child, 'exit'))) as [
        number | null,
      ];
      await ending;
      signal.throwIfAborted();
      // More is read than is kept, so that a secret at the cut is still whole when it is masked.
      const output = mask(bytesFrom(descriptor, -8 * MAX_OUTPUT).toString()).slice(-MAX_OUTPUT);
      return { exitCode: limit.aborted ? null : (code ?? 128), output };
    } finally {
      for (const cause of [signal, limit]) cause.removeEventListener('abort', end);
      fs.closeSync(descriptor);
    }
  };

/** The shell exits at once, while a deployment tool beneath it may go on. A rollback must not start beside that tool. */
async function endGroup(pid: number): Promise<void> {
  const isAlive = (): boolean => succeeds(() => process.kill(-pid, 0), ['ESRCH', 'EPERM']);
  const deadline = Date.now() + GRACE_MS;
  sendSignal(-pid, 'SIGTERM');
  while (isAlive()) {
    if (Date.now() >= deadline) return sendSignal(-pid, 'SIGKILL');
    await sleep(50);
  }
}
