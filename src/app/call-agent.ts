import path from 'node:path';
import { bridgeFile } from '../agents/acp.ts';
import { ended } from '../agents/ending.ts';
import { hide, unhide } from '../agents/hidden.ts';
import type { LentLogin } from '../agents/login.ts';
import { agentFor, commandOf } from '../agents/roster.ts';
import { checkEnvironment } from '../checks/environment.ts';
import { type AgentResult, type Invocation, type Job, UNKNOWN_USAGE, type Variables } from '../core/agent.ts';
import { explain, LokiError } from '../core/errors.ts';
import type { CallRequest } from '../core/executor.ts';
import { findProgram } from '../system/files.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { type Exit, supervise } from '../system/supervise.ts';
import { askedVariables, neededFor, stockHome } from './agent-quarters.ts';
import { INSIDE_RUN } from './inside-run.ts';

export interface Setting {
  run: string;
  root: string;
  worktree: string;
  /** An empty scratch folder for the agent's private home. The executor removes it. */
  home: string;
  sandbox: Sandbox;
  register: string;
  log: string;
  mask: (text: string) => string;
  signal: AbortSignal;
}

interface Prepared {
  invocation: Invocation;
  argv: string[];
  env: Variables;
  logins: LentLogin[];
}

/** `steps` is null for a program that reports none. */
type Watched = Exit & { steps: number | null };

const WATCH_MS = 1000;

/** Runs one agent process within its limits. */
export async function callAgent(request: CallRequest, setting: Setting): Promise<AgentResult> {
  let prepared: Prepared;
  try {
    prepared = prepare(request, setting);
  } catch (error) {
    const { message, remedy } = explain(error);
    return { ...ended('unusable', `${message} ${remedy}`), model: null, usage: UNKNOWN_USAGE };
  }
  const { invocation, logins } = prepared;
  hide(setting.worktree, invocation.hides ?? []);
  const exit = await watch(prepared, request.job, setting).finally(() => unhide(setting.worktree));
  for (const login of logins) login.sync();
  const result = resultOf(invocation.result(exit), exit, request.job);
  const mayRecover = result.outcome === 'unusable' && logins.some((login) => login.wasOvertaken);
  return mayRecover ? { ...result, outcome: 'unavailable' } : result;
}

function prepare({ agent, job }: CallRequest, { run, root, worktree, home, sandbox }: Setting): Prepared {
  const asked = askedVariables(agent);
  const command = commandOf(agent, worktree, root);
  const invocation = agentFor(agent, command)(job, {
    worktree,
    home,
    sandbox: sandbox.name,
    userEnv: { ...process.env, ...asked },
  });
  const env: Variables = {
    ...checkEnvironment(root, []),
    ...sandbox.furnishHome(home),
    ...asked,
    ...{ PWD: worktree, [INSIDE_RUN]: run, LOKI_STEP: job.step, LOKI_TASK: job.task },
    ...{ LOKI_ATTEMPT: String(job.attempt), LOKI_PERSONA: job.persona, LOKI_TIER: job.tier },
    ...invocation.env,
  };
  // Inside a sandbox or a shell, a program that is missing would look like one that failed.
  const [name, ...words] = command;
  const program = name && findProgram(name.includes('/') ? path.resolve(worktree, name) : name, env.PATH);
  if (program === null)
    throw new LokiError(`${name}: cannot be started, as it was not found or is not executable.`, 'Install it again.');
  const files = [program ?? '', ...words, ...(agent.type === 'acp' ? [process.execPath, bridgeFile()] : [])];
  const outside = files.filter((file) => !file.startsWith(`${worktree}/`));
  const logins = stockHome(home, agent, invocation);
  const argv = sandbox.wrap(invocation.argv, env, {
    cwd: worktree,
    writable: job.scope === 'read' ? [home] : [home, worktree],
    readable: [worktree, ...(sandbox.name ? neededFor(outside, root) : [])],
    network: true,
  });
  return { invocation, argv, env, logins };
}

/** An agent that its adapter finds stuck is ended, and counts as having ended by itself. */
async function watch(
  { invocation, argv, env, logins }: Prepared,
  { prompt, limits }: Job,
  setting: Setting,
): Promise<Watched> {
  const { worktree, register, log, mask, signal } = setting;
  const { read, isStuck } = invocation;
  const ending = new AbortController();
  const stop = (): void => ending.abort();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  let [heardAt, steps, failure] = [Date.now(), 0, undefined as unknown];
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
    // The agent's own cap on steps comes first, and this one only if it ignores that.
    return steps <= limits.steps + 2;
  };
  const exit = await supervise({
    ...{ argv, env, cwd: worktree, register, log, mask },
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
    refused: `It was ended at its limit of ${limits.steps} steps.`,
  };
  // Silence from the start is the provider's. Later it may be a command of the agent's own that hangs.
  const isOutage = exit.cut === 'idle' && exit.steps === 0;
  const outcome = exit.cut === 'aborted' ? 'interrupted' : isOutage ? 'unavailable' : 'failed';
  return { ...ended(outcome, details[exit.cut]), model, usage };
}
