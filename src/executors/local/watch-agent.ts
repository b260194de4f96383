// Runs an agent's process, and ends it at its limits.
import { isDeepStrictEqual } from 'node:util';
import { hasReportedCost, type Job, type Spending } from '../../core/agents/agent.ts';
import { type Exit, supervise } from '../../system/process/supervise.ts';
import type { CallOptions, PreparedCall } from './prepare-call.ts';

export interface Watched extends Omit<Exit, 'cut'> {
  cut: Exit['cut'] | 'budget';
  /** Null for a program that reports none. */
  steps: number | null;
}

export const WATCH_MS = 1000;

/** The answer that used up the budget may be the agent's last, so its program gets this long to reply and exit. */
const BUDGET_GRACE_MS = 3000;

/** If its adapter finds the agent stuck, it is ended, and the adapter reports the reason. */
export async function watchAgent(
  { invocation, argv, env, input, logins }: PreparedCall,
  { limits }: Job,
  options: CallOptions,
): Promise<Watched> {
  const { worktree, pidDir, log, mask, signal, meter } = options;
  const { read, readUsage, isStuck, unlogged } = invocation;
  const ending = new AbortController();
  const stop = (): void => ending.abort();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  let heardAt = Date.now();
  let steps = 0;
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    stop();
  };

  let reported: Spending | undefined;
  let overBudgetAt = Infinity;
  const isOverBudget = (): boolean => Date.now() - overBudgetAt >= BUDGET_GRACE_MS;
  const reportSpending = (): void => {
    const spending = meter && invocation.spending?.();
    if (!spending || !hasReportedCost(spending.usage) || isDeepStrictEqual(spending, reported)) return;
    reported = spending;
    meter(spending).then((isCovered) => {
      if (!isCovered) overBudgetAt = Math.min(overBudgetAt, Date.now());
    }, fail);
  };

  const watcher = setInterval(() => {
    try {
      for (const login of logins) login.sync();
      reportSpending();
    } catch (error) {
      fail(error);
    }
    if (isOverBudget() || isStuck?.(Date.now() - heardAt)) stop();
  }, WATCH_MS);
  const onLine = (line: string): boolean => {
    heardAt = Date.now();
    steps = read?.(line) ?? 0;
    readUsage?.(line);
    reportSpending();
    if (isStuck?.(0)) stop();
    // The margin lets the agent's own step limit act first. This limit is for an agent that ignores its own.
    return steps <= limits.steps + 2;
  };
  const exit = await supervise({
    endsWithLoki: true,
    argv,
    env,
    cwd: worktree,
    pidDir,
    log,
    mask: (text) => mask(unlogged ? text.replace(unlogged, '') : text),
    limits: options.limits,
    ...(options.waitedMs && { pausedMs: options.waitedMs }),
    input,
    timeoutMs: limits.minutes * 60_000,
    idleMs: limits.idleMinutes * 60_000,
    onLine,
    signal: ending.signal,
  }).finally(() => {
    clearInterval(watcher);
    signal.removeEventListener('abort', stop);
  });
  if (failure) throw failure;

  const watched = { ...exit, steps: read ? steps : null };
  if (exit.cut === 'aborted' && !signal.aborted) return { ...watched, cut: isOverBudget() ? 'budget' : null };
  return exit.cut === 'idle' && isStuck?.(Infinity) ? { ...watched, cut: null } : watched;
}
