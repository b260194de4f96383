// A suite may listen on a fixed port. Checks that share this machine's ports therefore take turns.
import { awaitLock } from '../system/lock.ts';
import { portsLock } from '../system/paths.ts';
import { whileRunning } from '../system/process/running.ts';

/** This process's checks queue here, so that only the first of them has to poll the lock. */
let lastInQueue: Promise<void> = Promise.resolve();

/** Waits until no other check of this project uses the ports. Returns the function that gives them back. */
export async function takePorts(root: string, signal: AbortSignal): Promise<() => void> {
  const ahead = lastInQueue;
  let leaveQueue = (): void => undefined;
  lastInQueue = new Promise((resolve) => {
    leaveQueue = resolve;
  });
  await ahead;
  try {
    const lock = await whileRunning("another run's check of this project", () => awaitLock(portsLock(root), signal));
    return () => {
      lock.release();
      leaveQueue();
    };
  } catch (error) {
    leaveQueue();
    throw error;
  }
}
