/**
 * Runs `work` with a signal that SIGINT, SIGTERM and SIGHUP abort. The work can then end its processes and report its
 * state.
 */
export async function stoppable<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  // Node does not keep `nohup`'s setting to ignore SIGHUP. So ignore it whenever no output goes to a terminal.
  const isAttached = process.stdout.isTTY || process.stderr.isTTY;
  const handlers = Object.entries({ SIGINT: stop, SIGTERM: stop, SIGHUP: () => isAttached && stop() });
  for (const [signal, handler] of handlers) process.on(signal, handler);
  try {
    return await work(stopper.signal);
  } finally {
    for (const [signal, handler] of handlers) process.off(signal, handler);
  }
}
