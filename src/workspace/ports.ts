// A suite may listen on a fixed port. Commands that share this machine's ports therefore take turns.
import pLimit from 'p-limit';
import type { Project } from '../core/checks/check.ts';
import type { Repo } from '../system/git/repo.ts';
import { awaitLock } from '../system/lock.ts';
import { whileRunning } from '../system/process/running.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { type CommandResult, failureText, succeeded } from './command-result.ts';

const PORT_TAKEN = /EADDRINUSE|address already in use/i;

/** How long to wait before each new try of tests that found their port taken. */
export const PORT_RETRY_MS = [3000, 10_000];

/** Only bubblewrap gives a command a loopback of its own, and only if the command has no network. */
export const sharesPorts = (sandbox: Sandbox, { checks }: Project): boolean =>
  sandbox.name !== 'bubblewrap' || checks.network;

export const foundPortTaken = (ran: CommandResult): boolean =>
  !succeeded(ran) && !ran.timedOut && PORT_TAKEN.test(failureText(ran));

/** This process's commands queue here, so that only the first of them has to poll the lock. */
const queue = pLimit(1);

/** Runs `command` once no other check of this repository uses the ports. The lock is on the `.git` folder itself. */
export function withPorts<T>(repo: Repo, signal: AbortSignal, command: () => Promise<T>): Promise<T> {
  return queue(async () => {
    const lock = await whileRunning("another run's check of this project", () => awaitLock(repo.gitDir, signal));
    return command().finally(() => lock.release());
  });
}
