import { ended } from '../../agents/ending.ts';
import { hide, unhide } from '../../agents/hide-files.ts';
import { type AgentResult, type Job, UNKNOWN_USAGE } from '../../core/agents/agent.ts';
import { explain } from '../../core/errors.ts';
import type { CallRequest } from '../../core/run/executor.ts';
import { whileRunning } from '../../system/process/running.ts';
import { type Exit, supervise } from '../../system/process/supervise.ts';
import { maskData } from '../../workspace/secrets/mask.ts';
import { type CallOptions, type PreparedCall, prepareCall } from './prepare-call.ts';

/** `steps` is null for a program that reports none. */
type Watched = Exit & { steps: number | null };

const WATCH_MS = 1000;

/** Runs one agent process within its limits. */
export async function callAgent(request: CallRequest, options: CallOptions): Promise<AgentResult> {
  let prepared: PreparedCall;
  try {
    prepared = prepareCall(request, options);
  } catch (error) {
    const { message, remedy } = explain(error);
    return { ...ended('unusable', `${message} ${remedy}`), model: null, usage: UNKNOWN_USAGE };
  }
  const { invocation, logins, mask } = prepared;
  hide(options.worktree, invocation.hides ?? []);
  const { persona, task } = request.job;
  const exit = await whileRunning(task ? `the ${persona} of ${task}` : `the ${persona}`, () =>
    watch(prepared, request.job, { ...options, mask: (text) => options.mask(mask.name(text)) }),
  ).finally(() => unhide(options.worktree));
  for (const login of logins) login.sync();
  const result = maskData(resultOf(invocation.result(exit), exit, request.job), mask, mask.name);
  const mayRecover = result.outcome === 'unusable' && logins.some((login) => login.wasRenewedElsewhere);
  return mayRecover ? { ...result, outcome: 'unavailable' } : result;
}

/**
 * Runs and watches the agent's process. If its adapter finds it stuck, it is ended, and the adapter reports the reason.
 */
async function watch(
  { invocation, argv, env, logins }: PreparedCall,
  { prompt, limits }: Job,
  options: CallOptions,
): Promise<Watched> {
  const { worktree, pidDir, log, mask, signal } = options;
  const { read, isStuck } = invocation;
  const ending = new AbortController();
  const stop = (): void => ending.abort();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  let heardAt = Date.now();
  let steps = 0;
  let failure: unknown;
  const watcher = setInterval(() => {
    try {
      for (const login of logins) login.sync();
    } catch (error) {
      failure ??= error;
    }
    if (failure || isStuck?.(Date.now() - heardAt)) stop();
  }, WATCH_MS);
  const onLine = (line: string): boolean => {
    heardAt = Date.now();
    steps = read?.(line) ?? 0;
    if (isStuck?.(0)) stop();
    // The margin lets the agent's own step limit act first. This limit is for an agent that ignores its own.
    return steps <= limits.steps + 2;
  };
  const exit = await supervise({
    argv,
    env,
    cwd: worktree,
    pidDir,
    log,
    mask,
    limits: options.limits,
    input: invocation.input ?? prompt,
    timeoutMs: limits.minutes * 60_000,
    idleMs: limits.idleMinutes * 60_000,
    ...(read && { onLine }),
    signal: ending.signal,
  }).finally(() => {
    clearInterval(watcher);
    signal.removeEventListener('abort', stop);
  });
  if (failure) throw failure;
  const wasStuck = exit.cut === 'aborted' ? !signal.aborted : exit.cut === 'idle' && isStuck?.(Infinity);
  return { ...exit, cut: wasStuck ? null : exit.cut, steps: read ? steps : null };
}

function resultOf(result: AgentResult, exit: Watched, { limits }: Job): AgentResult {
  const { model, usage } = result;
  if (exit.code === 127 && exit.stderr.includes('cannot be started'))
    return { ...ended('unusable', exit.stderr), model, usage };
  if (!exit.cut) return result;
  const details: Record<NonNullable<Exit['cut']>, string> = {
    aborted: 'The run was stopped.',
    timeout: `It was ended at its limit of ${limits.minutes} minutes.`,
    idle: `It was ended after ${limits.idleMinutes} minutes without output.`,
    resources: `It was ended, as it ${exit.excess}.`,
    refused: `It was ended at its limit of ${limits.steps} steps.`,
  };
  // Silence before the first step is a provider's outage. Later, one of the agent's own commands may be hanging.
  const isOutage = exit.cut === 'idle' && exit.steps === 0;
  const outcome = exit.cut === 'aborted' ? 'interrupted' : isOutage ? 'unavailable' : 'failed';
  return { ...ended(outcome, details[exit.cut]), model, usage };
}
