import { CAPABILITIES } from '../core/agents/capabilities.ts';
import { agentName, agentOf } from '../core/agents/route.ts';
import { scopeAt } from '../core/config/persona.ts';
import { personaOf, type RunState } from '../core/run/state.ts';
import { unique } from '../core/text.ts';

export function isolationOf({ sandboxes, manifest }: RunState): string {
  const used = sandboxes.filter((name) => name !== null).join(' and ');
  if (used)
    return sandboxes.includes(null) ? `partial: ${used} for a part of the run, and no sandbox for the rest` : used;
  const why = manifest.config.sandbox === 'off' ? 'loki.yaml turns it off' : 'this machine has none that holds';
  return `none: commands ran in separate checkouts, but with no sandbox, as ${why}`;
}

/** Caveats for calls in which the agent program could not be denied tools outside the persona's scope. */
export function unenforcedScopes(state: RunState): string[] {
  const sentences = state.calls.flatMap((call) => {
    const agent = agentOf(state, call);
    const scope = scopeAt(call.step, personaOf(state, call.persona));
    const can = CAPABILITIES[agent.type];
    if (scope === 'documents' && !can.shellFree)
      return `The agent ${agentName(agent)} cannot be denied a shell, so personas that write documents may have had one. Their diffs were held to documents.`;
    if (scope === 'read' && !can.readOnly && state.sandboxes.includes(null))
      return `The agent ${agentName(agent)} has no read-only mode, and no sandbox stood in for one. What its readers wrote in their worktrees was thrown away.`;
    return [];
  });
  return unique(sentences);
}
