// What this process is waiting for, so that a front end can show it.

export interface Running {
  /** A command in backticks, or a few words such as "the builder of T1". */
  what: string;
  startedAt: number;
}

const running = new Set<Running>();

export const runningNow = (): Running[] => [...running];

/** Lists `what` among the running things until the work has ended. */
export async function whileRunning<T>(what: string, work: () => Promise<T>): Promise<T> {
  const entry = { what, startedAt: Date.now() };
  running.add(entry);
  try {
    return await work();
  } finally {
    running.delete(entry);
  }
}
