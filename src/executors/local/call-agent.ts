import { usageOfBoth } from '../../agents/usage.ts';
import type { AgentResult, Login, Spending } from '../../core/agents/agent.ts';
import { type Call, type CallOptions, loginsFor } from './prepare-call.ts';
import { isRenewalDue, noteFailure, renewLogins } from './renew-logins.ts';
import { cannotStart, runAgent } from './run-agent.ts';

/** Makes one call of an agent. If its login would expire during the call, that is renewed first. */
export async function callAgent(request: Call, options: CallOptions): Promise<AgentResult> {
  let logins: Login[];
  try {
    logins = loginsFor(request, options);
  } catch (error) {
    return cannotStart(error);
  }
  const renewal = await renewLogins(logins, request, options);
  if (renewal?.outcome === 'unavailable' || renewal?.outcome === 'interrupted') return renewal;

  const withRenewal = <T extends Spending>(spent: T): T =>
    renewal ? { ...spent, usage: usageOfBoth(renewal.usage, spent.usage) } : spent;
  const { meter } = options;
  const result = withRenewal(
    await runAgent(request, { ...options, meter: meter && ((spending) => meter(withRenewal(spending))) }),
  );
  if (result.outcome === 'unusable' || result.outcome === 'failed') noteFailure(logins);
  // The token may have expired during the call. The next try renews it.
  return result.outcome === 'unusable' && isRenewalDue(logins) ? { ...result, outcome: 'unavailable' } : result;
}
