import { agentFor } from '../agents/roster.ts';
import type { AgentResult } from '../core/agent.ts';
import type { CallRequest } from '../core/executor.ts';
import { envWithoutGit } from '../system/git.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { type Exit, supervise } from '../system/supervise.ts';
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

/** Runs one agent process within its limits. */
export async function callAgent({ agent, job }: CallRequest, setting: Setting): Promise<AgentResult> {
  const { run, root, worktree, register, log, mask, signal } = setting;
  const { limits } = job;
  const invocation = agentFor(agent, worktree, root)(job);
  const { read } = invocation;
  const contract = {
    LOKI_STEP: job.step,
    LOKI_TASK: job.task,
    LOKI_ATTEMPT: String(job.attempt),
    LOKI_PERSONA: job.persona,
    LOKI_TIER: job.tier,
  };
  const exit = await supervise({
    argv: invocation.argv,
    cwd: worktree,
    env: { ...envWithoutGit(), PWD: worktree, [INSIDE_RUN]: run, ...contract, ...invocation.env },
    input: invocation.input ?? job.prompt,
    mask,
    timeoutMs: limits.minutes * 60_000,
    idleMs: limits.idleMinutes * 60_000,
    // The agent's own cap on steps comes first, and this one only if it ignores that.
    ...(read && { onLine: (line: string) => read(line) <= limits.steps + 2 }),
    register,
    log,
    signal,
  });
  const result = invocation.result(exit);
  if (exit.code === 127 && exit.stderr.includes('cannot be started'))
    return { ...result, outcome: 'unusable', detail: exit.stderr };
  if (!exit.cut) return result;
  const details: Record<NonNullable<Exit['cut']>, string> = {
    aborted: 'The run was stopped.',
    timeout: `It was ended at its limit of ${limits.minutes} minutes.`,
    idle: `It was ended after ${limits.idleMinutes} minutes without output.`,
    refused: `It was ended at its limit of ${limits.steps} steps.`,
  };
  return {
    ...result,
    reply: null,
    outcome: exit.cut === 'aborted' ? 'interrupted' : 'failed',
    detail: details[exit.cut],
  };
}
