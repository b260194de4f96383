// The part of `fold` that tracks calls and the agents' health.

import { healthAfter, isGivenUp } from '../agents/health.ts';
import { modelKey } from '../agents/route.ts';
import { required } from '../errors.ts';
import type { CallResult } from '../run/executor.ts';
import type { RunState } from '../run/state.ts';

export function finishCall(state: RunState, id: number, result: CallResult, at: string): void {
  const call = required(state.calls[id - 1], `call ${id}`);
  const { key, agent, startedAt } = call;
  call.result = result;
  state.spentUsd += result.usage.usd ?? 0;
  if (result.outcome === 'replied' || result.outcome === 'failed') state.settled.set(key, result);
  if (result.obstacle?.is === 'model') state.missingModels.set(modelKey(call), result.detail);
  else if (result.outcome === 'unavailable') state.refusals.set(key, [...(state.refusals.get(key) ?? []), agent]);

  const health = healthAfter(state.agentHealth.get(agent) ?? null, result, Date.parse(startedAt), Date.parse(at));
  if (health) state.agentHealth.set(agent, health);
  else state.agentHealth.delete(agent);
}

/**
 * Lets a resumed run try the agents that Loki gave up on, as a person may have fixed a login or bought credit. An agent
 * that Loki is still waiting for keeps its wait.
 */
export function retryAbandonedAgents(state: RunState): void {
  state.missingModels.clear();
  state.awaited = null;
  for (const [agent, health] of state.agentHealth) {
    if (isGivenUp(health, state.manifest.config.limits.waitHours)) state.agentHealth.delete(agent);
  }
}
