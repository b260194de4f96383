import type { Agent, AgentExit } from '../core/agents/agent.ts';
import { parseJson } from '../system/files.ts';
import { shipped } from '../system/paths.ts';
import type { BridgeEvent } from './acp-bridge.ts';
import { type Ending, ended, replied, troubled, unfinished } from './ending.ts';
import { usageOf } from './usage.ts';

const AUTHENTICATION_REQUIRED = -32000;

export const bridgeFile = (): string => shipped('dist', 'acp-bridge.mjs');

interface Transcript {
  steps: number;
  text: string;
  hasBegun: boolean;
  model: string | null;
  usd: number | null;
  last?: Extract<BridgeEvent, { type: 'end' | 'error' | 'no-model' }>;
}

/** Any agent that speaks the Agent Client Protocol, behind a bridge that prints what it says as JSON lines. */
export const acpAgent =
  (program: string[]): Agent =>
  (job) => {
    const seen: Transcript = { steps: 0, text: '', hasBegun: false, model: null, usd: null };
    return {
      argv: [process.execPath, bridgeFile(), job.scope, job.model ?? '', ...program],
      env: {},
      read: (line) => note(seen, Object(parseJson(line)) as BridgeEvent),
      // Some agents report the last request's tokens and others the whole call's, so Loki leaves the count unknown.
      result: (exit) => ({
        ...endingOf(seen, `${program[0]}`, exit),
        model: seen.model ?? job.model,
        usage: usageOf(seen.usd || null, null, null),
      }),
    };
  };

function note(seen: Transcript, event: BridgeEvent): number {
  if (event.type === 'session') Object.assign(seen, { hasBegun: true, model: event.model });
  if (event.type === 'end' || event.type === 'error' || event.type === 'no-model') seen.last = event;
  if (event.type !== 'update') return seen.steps;
  const { update } = event;
  if (update.sessionUpdate === 'tool_call') Object.assign(seen, { steps: seen.steps + 1, text: `${seen.text}\n` });
  if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
    seen.text += update.content.text;
  if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') seen.usd = update.cost.amount;
  return seen.steps;
}

function endingOf({ last, text, hasBegun }: Transcript, name: string, exit: AgentExit): Ending {
  if (!last) return unfinished(name, exit, hasBegun);
  if (last.type === 'no-model') return { ...ended('unavailable', last.message), obstacle: { is: 'model' } };
  if (last.type === 'end') {
    if (last.stopReason !== 'end_turn') return ended('failed', `${name} stopped early: ${last.stopReason}.`);
    return text ? replied(text) : ended('unavailable', `${name} ended its turn without a word or a tool call.`);
  }
  if (!hasBegun || last.code === AUTHENTICATION_REQUIRED) return ended('unusable', `${name}: ${last.message}`);
  // Some agents give the provider's HTTP status as the code.
  return troubled({ message: last.message, status: last.code > 0 ? last.code : null, body: JSON.stringify(last.data) });
}
