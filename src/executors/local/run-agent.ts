import { setTimeout as sleep } from 'node:timers/promises';
import { forgetConversation, saveConversation } from '../../agents/conversation.ts';
import { ended } from '../../agents/ending.ts';
import { hide, unhide } from '../../agents/hide-files.ts';
import { grantsOf, type LoginCopy } from '../../agents/login.ts';
import { type AgentResult, UNKNOWN_USAGE } from '../../core/agents/agent.ts';
import { CAPABILITIES } from '../../core/agents/capabilities.ts';
import { allowsHost } from '../../core/agents/hosts.ts';
import { explain } from '../../core/errors.ts';
import { whileRunning } from '../../system/process/running.ts';
import { removeHome } from '../../system/sandbox/short-temp.ts';
import { maskData } from '../../workspace/secrets/mask.ts';
import { type Call, type CallOptions, type PreparedCall, prepareCall } from './prepare-call.ts';
import { WATCH_MS, type Watched, watchAgent } from './watch-agent.ts';

export function cannotStart(error: unknown): AgentResult {
  const { message, remedy } = explain(error);
  return { ...ended('unusable', `${message} ${remedy}`), model: null, usage: UNKNOWN_USAGE };
}

/** Runs one agent process within its limits. */
export async function runAgent(request: Call, options: CallOptions): Promise<AgentResult> {
  let prepared: PreparedCall;
  try {
    prepared = await prepareCall(request, options);
  } catch (error) {
    return cannotStart(error);
  }
  const { invocation, logins, mask, gateway } = prepared;
  const { worktree, home } = options;
  hide(worktree, invocation);
  const { persona, task, step } = request.job;
  const exit = await whileRunning(task && step === 'build' ? `the ${persona} of ${task}` : `the ${persona}`, () =>
    watchAgent(prepared, request.job, { ...options, mask: (text) => options.mask(mask.name(text)) }),
  ).finally(() => {
    unhide(worktree);
    return gateway?.close();
  });
  for (const login of logins) login.sync();
  const result = maskData(withRefusals(resultOf(invocation.result(exit), exit, request), prepared), mask, mask.name);

  const conversation = result.outcome === 'replied' ? invocation.conversation?.() : null;
  if (conversation) saveConversation(worktree, home, conversation);
  if (result.outcome === 'unusable' && (await wasOvertaken(logins))) return { ...result, outcome: 'unavailable' };
  // The program, or its provider, may refuse an old conversation. That says nothing about the task or the agent.
  const isRefused = prepared.isContinued && !exit.cut && (result.usage.outputTokens ?? exit.steps) === 0;
  if (!isRefused || !['unusable', 'failed'].includes(result.outcome)) return result;
  forgetConversation(worktree);
  await removeHome(home);
  return runAgent(request, options);
}

/** Whether another process has renewed the login. It may be about to write the new token. */
async function wasOvertaken(logins: readonly LoginCopy[]): Promise<boolean> {
  const mayBeRenewed = ({ login, wasRenewedElsewhere }: LoginCopy): boolean =>
    !wasRenewedElsewhere && grantsOf(login).length > 0;
  for (let ticks = 3; ticks > 0 && logins.some(mayBeRenewed); ticks--) {
    await sleep(WATCH_MS);
    for (const login of logins) login.sync();
  }
  return logins.some((login) => login.wasRenewedElsewhere);
}

/** If a host was refused before the model said a word, that host is the provider, and waiting would not help. */
function withRefusals(result: AgentResult, { gateway, invocation }: PreparedCall): AgentResult {
  const refused = [...(gateway?.refused ?? [])].filter(
    (host) => !allowsHost(invocation.needlessHosts ?? [], host, 443),
  );
  if (refused.length === 0) return result;
  const wasTurnedAway = ['unavailable', 'unusable'].includes(result.outcome) && !result.usage.outputTokens;
  return { ...result, refused, ...(wasTurnedAway && !gateway?.wasUsed() && { outcome: 'unusable', isCutOff: true }) };
}

function resultOf(result: AgentResult, exit: Watched, { agent, job: { limits } }: Call): AgentResult {
  const { model, usage } = result;
  if (exit.code === 127 && exit.stderr.includes('cannot be started'))
    return { ...ended('unusable', exit.stderr), model, usage };
  if (!exit.cut) return result;
  const details: Record<NonNullable<Watched['cut']>, string> = {
    aborted: 'The run was stopped.',
    budget: "It was ended, as the run's budget is spent.",
    timeout: `It was ended at its limit of ${limits.minutes} minutes.`,
    idle: `It was ended after ${limits.idleMinutes} minutes without output.`,
    resources: `It was ended, as it ${exit.excess}.`,
    refused: `It was ended at its limit of ${limits.steps} steps.`,
  };
  // Silence before the first step is a provider's outage. Later, one of the agent's own commands may be hanging, if it
  // can run any.
  const isOutage = exit.cut === 'idle' && (exit.steps === 0 || !CAPABILITIES[agent.type].shell);
  const isInterrupted = exit.cut === 'aborted' || exit.cut === 'budget';
  const outcome = isInterrupted ? 'interrupted' : isOutage ? 'unavailable' : 'failed';
  return { ...ended(outcome, details[exit.cut]), model, usage, wasEnded: true };
}
