import pLimit from 'p-limit';
import type { Run } from '../run.ts';

const SMALLEST_PANEL = 4;

/** Runs calls side by side. If one throws, the rest still finish first, so that none is left running unrecorded. */
export async function together<T, R>(run: Run, items: readonly T[], act: (item: T) => Promise<R>): Promise<R[]> {
  const slot = pLimit(Math.max(SMALLEST_PANEL, run.state.manifest.parallel));
  const start = (item: T): Promise<R> => {
    run.control.proceed();
    return act(item);
  };
  const outcomes = await Promise.allSettled(items.map((item) => slot(start, item)));
  return outcomes.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}
