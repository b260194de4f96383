// Renews an agent's login in a call of its own. That call gets a fixed prompt, an empty folder and empty caches. Nothing
// that a project or another agent wrote can steer it, so Loki trusts the tokens that its program saves.
import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { forgetConversation } from '../../agents/conversation.ts';
import { grantsOf } from '../../agents/login.ts';
import type { AgentResult, Job, Login } from '../../core/agents/agent.ts';
import { removeFolder } from '../../system/files.ts';
import { removeHome } from '../../system/sandbox/short-temp.ts';
import type { Call, CallOptions } from './prepare-call.ts';
import { runAgent } from './run-agent.ts';

/** Programs try to renew a token when it has five minutes left. */
const MARGIN_MS = 5 * 60_000;

const PROMPT = 'This call only renews your login. Use no tool, and reply with {"summary": "Ready."}';

/** A refresh token works only once, so two renewals must not overlap. */
const oneAtATime = pLimit(1);
/** The reasons that a renewal has been tried for. A file may hold an old login that its program never uses or renews. */
const tried = new Set<string>();
/** The tokens that a call failed with. One that names no expiry is then taken to have expired. */
const failed = new Set<string>();

/** A key for each token that expires before `deadline`, unless a renewal was tried. Its expiry gives it a second try. */
function reasonsToRenew(logins: readonly Login[], deadline: number): string[] {
  const reasons = logins.flatMap((login) =>
    grantsOf(login).flatMap(({ access, expiresAt }) => {
      const end = expiresAt ?? (failed.has(`${login.from} ${access}`) ? 0 : Infinity);
      return end < deadline ? `${login.from} ${access} ${end < Date.now() + MARGIN_MS ? 'expired' : 'expiring'}` : [];
    }),
  );
  return reasons.filter((reason) => !tried.has(reason));
}

export const isRenewalDue = (logins: readonly Login[]): boolean =>
  reasonsToRenew(logins, Date.now() + MARGIN_MS).length > 0;

export function noteFailure(logins: readonly Login[]): void {
  for (const login of logins) for (const { access } of grantsOf(login)) failed.add(`${login.from} ${access}`);
}

/** Renews the logins that would expire during a call. Returns the renewal's result, or null if none was needed. */
export async function renewLogins(
  logins: readonly Login[],
  request: Call,
  options: CallOptions,
): Promise<AgentResult | null> {
  const deadline = Date.now() + request.job.limits.minutes * 60_000 + MARGIN_MS;
  if (reasonsToRenew(logins, deadline).length === 0) return null;
  return oneAtATime(async () => {
    const reasons = reasonsToRenew(logins, deadline);
    if (reasons.length === 0) return null;
    const result = await runRenewal(request, options, deadline);
    const wasCutOff = result.outcome === 'unavailable' || result.outcome === 'interrupted';
    if (!wasCutOff) for (const reason of reasons) tried.add(reason);
    return result;
  });
}

async function runRenewal({ agent, job }: Call, options: CallOptions, renewsUntil: number): Promise<AgentResult> {
  const { run, root, sandbox, limits, pidDir, log, mask, meter, signal, hosts = [], isSandboxOff = false } = options;
  const worktree = `${options.worktree}.renewal`;
  const home = `${worktree}.home`;
  const renewal: Job = {
    ...{ step: 'research', task: 'login', attempt: 1, persona: job.persona, tier: job.tier, model: job.model },
    ...{ scope: 'read', prompt: PROMPT, schema: null },
    limits: { minutes: 3, idleMinutes: 2, steps: 3, usd: job.limits.usd },
  };
  fs.mkdirSync(worktree, { recursive: true });
  try {
    return await runAgent(
      { agent, job: renewal },
      {
        ...{ run, root, limits, pidDir, mask, meter, signal, hosts, isSandboxOff, worktree, home, renewsUntil },
        sandbox: sandbox.withCaches(path.join(home, '.caches', 'tools')),
        log: log.replace(/(\.log)?$/, '.login.log'),
        readable: [],
        variables: {},
      },
    );
  } finally {
    forgetConversation(worktree);
    await Promise.all([removeFolder(worktree), removeHome(home)]);
  }
}
