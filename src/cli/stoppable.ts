/** While the work lasts, Ctrl-C and its kin abort its signal, so that it can end its processes and say where it stands. */
export async function stoppable<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  // Node forgets that `nohup` told it to ignore a hang-up, so output that goes to no terminal stands for that.
  const isAttached = process.stdout.isTTY || process.stderr.isTTY;
  const handlers = Object.entries({ SIGINT: stop, SIGTERM: stop, SIGHUP: () => isAttached && stop() });
  for (const [signal, handler] of handlers) process.on(signal, handler);
  try {
    return await work(stopper.signal);
  } finally {
    for (const [signal, handler] of handlers) process.off(signal, handler);
  }
}
