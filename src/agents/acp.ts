import type { Agent, AgentExit, Spending } from '../core/agents/agent.ts';
import { parseJson } from '../system/files.ts';
import { shipped } from '../system/paths.ts';
import type { BridgeEvent } from './acp-bridge.ts';
import { type CallEnding, ended, endingForError, replied, unfinished } from './ending.ts';
import { serversFile } from './mcp-servers.ts';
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
  (job, { home, servers }) => {
    const mcp = serversFile(home, servers);
    const transcript: Transcript = { steps: 0, text: '', hasBegun: false, model: null, usd: null };
    // Some agents report the last request's tokens and others the whole call's, so Loki leaves the count unknown.
    const spending = (): Spending => ({
      model: transcript.model ?? job.model,
      usage: usageOf(transcript.usd || null, null, null),
    });
    return {
      argv: [process.execPath, bridgeFile(), job.scope, job.model ?? '', ...program],
      env: { LOKI_MCP_CONFIG: mcp?.file },
      ...(mcp && { files: mcp.files }),
      read: (line) => readEvent(transcript, Object(parseJson(line)) as BridgeEvent),
      spending,
      result: (exit) => ({ ...endingOf(transcript, `${program[0]}`, exit), ...spending() }),
    };
  };

function readEvent(transcript: Transcript, event: BridgeEvent): number {
  if (event.type === 'session') Object.assign(transcript, { hasBegun: true, model: event.model });
  if (event.type === 'end' || event.type === 'error' || event.type === 'no-model') transcript.last = event;
  if (event.type !== 'update') return transcript.steps;
  const { update } = event;
  if (update.sessionUpdate === 'tool_call')
    Object.assign(transcript, { steps: transcript.steps + 1, text: `${transcript.text}\n` });
  if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
    transcript.text += update.content.text;
  if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') transcript.usd = update.cost.amount;
  return transcript.steps;
}

function endingOf({ last, text, hasBegun }: Transcript, name: string, exit: AgentExit): CallEnding {
  if (!last) return unfinished(name, exit, hasBegun);
  if (last.type === 'no-model') return { ...ended('unavailable', last.message), obstacle: { is: 'model' } };
  if (last.type === 'end') {
    if (last.stopReason !== 'end_turn') return ended('failed', `${name} stopped early: ${last.stopReason}.`);
    return text ? replied(text) : ended('unavailable', `${name} ended its turn without a word or a tool call.`);
  }
  if (!hasBegun || last.code === AUTHENTICATION_REQUIRED) return ended('unusable', `${name}: ${last.message}`);
  // Some agents give the provider's HTTP status as the code.
  return endingForError({
    message: last.message,
    status: last.code > 0 ? last.code : null,
    body: JSON.stringify(last.data),
  });
}
