// A suite may listen on a fixed port. Commands that share this machine's ports therefore take turns.
import pLimit from 'p-limit';
import type { Repo } from '../system/git/repo.ts';
import { awaitLock } from '../system/lock.ts';
import { whileRunning } from '../system/process/running.ts';

/** This process's commands queue here, so that only the first of them has to poll the lock. */
const queue = pLimit(1);

/** Runs `command` once no other check of this repository uses the ports. The lock is on the `.git` folder itself. */
export function withPorts<T>(repo: Repo, signal: AbortSignal, command: () => Promise<T>): Promise<T> {
  return queue(async () => {
    const lock = await whileRunning("another run's check of this project", () => awaitLock(repo.gitDir, signal));
    return command().finally(() => lock.release());
  });
}
