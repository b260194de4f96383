import { diff as diffOfRun } from '../app/commands/diff.ts';
import { revise as reviseRun } from '../app/commands/revise.ts';
import { start as startRun } from '../app/commands/start.ts';
import { verify as verifyBranch } from '../app/commands/verify.ts';
import { showReceipt } from '../app/receipts/index.ts';
import { readRunAndBranch } from '../app/runs/branch-tips.ts';
import { findRun } from '../app/runs/find.ts';
import type { Result, RunObserver } from '../app/runs/session.ts';
import { explain } from '../core/errors.ts';
import { logLine } from '../report/log.ts';
import { plain } from '../report/plain.ts';
import type { RunStatus } from '../report/status.ts';
import type * as Api from './api.d.ts';
import { diffOptions, reviseOptions, startOptions, validateOptions, verifyOptions } from './options.ts';

function observerFor({ signal = new AbortController().signal, onProgress }: Api.Options): RunObserver {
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
    validateOptions(startOptions, options);
    return startRun(options.cwd ?? process.cwd(), spec, options, observerFor(options));
  });

export const revise: typeof Api.revise = (request, options = {}) =>
  ended(() => {
    validateOptions(reviseOptions, options);
    return reviseRun(options.cwd ?? process.cwd(), request, options, observerFor(options));
  });

export const diff: typeof Api.diff = async (options = {}) => {
  validateOptions(diffOptions, options);
  return diffOfRun(options.cwd ?? process.cwd(), options.run, options);
};

export const verify: typeof Api.verify = (options = {}) =>
  ended(() => {
    validateOptions(verifyOptions, options);
    return verifyBranch(options.cwd ?? process.cwd(), options, observerFor(options));
  });

export const readRun: typeof Api.readRun = async ({ cwd = process.cwd(), run } = {}) => {
  const stored = findRun(cwd, run);
  return runOf(stored.root, (await readRunAndBranch(stored)).status);
};
