import { showReceipt } from '../app/receipts/index.ts';
import { findRun, readRun as readStored } from '../app/runs.ts';
import type { Result, Watcher } from '../app/session.ts';
import { start as startRun } from '../app/start.ts';
import { verify as verifyBranch } from '../app/verify.ts';
import { explain, LokiError } from '../core/errors.ts';
import { logLine } from '../report/log.ts';
import { plain } from '../report/plain.ts';
import type { RunStatus } from '../report/status.ts';
import type * as Api from './api.d.ts';

function watcherFor({ signal = new AbortController().signal, onProgress }: Api.Options): Watcher {
  const say = (text: string): void => onProgress?.(plain(text));
  return {
    stop: signal,
    warn: say,
    inform: say,
    onEvent(entry, state) {
      const { text, tone } = logLine(entry, state);
      if (tone !== 'detail') say(text);
    },
  };
}

const runOf = (root: string, status: RunStatus): Api.Run => ({
  status,
  receipt: status.receipt ? showReceipt(root, status.run) : null,
});

async function ended(running: () => Promise<Result>): Promise<Api.EndedRun> {
  try {
    const { root, status, exitCode } = await running();
    return { ...runOf(root, status), exitCode };
  } catch (error) {
    throw explain(error);
  }
}

export const start: typeof Api.start = (spec, options = {}) =>
  ended(() => {
    const { parallel = 1, budget = 1 } = options;
    if (!(Number.isInteger(parallel) && parallel > 0 && Number.isFinite(budget) && budget > 0))
      throw new LokiError(
        '`parallel` or `budget` is out of range.',
        'Give a whole number above 0, and an amount above 0.',
      );
    return startRun(options.cwd ?? process.cwd(), spec, options, watcherFor(options));
  });

export const verify: typeof Api.verify = (options = {}) =>
  ended(() => verifyBranch(options.cwd ?? process.cwd(), options, watcherFor(options)));

export const readRun: typeof Api.readRun = async ({ cwd = process.cwd(), run } = {}) => {
  const stored = findRun(cwd, run);
  return runOf(stored.root, readStored(stored).status);
};
