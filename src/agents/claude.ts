import {
  type Agent,
  type AgentExit,
  type AgentResult,
  type Job,
  type Outcome,
  type Tier,
  UNKNOWN_USAGE,
} from '../core/agent.ts';
import { listSome, oneLine, unique } from '../core/text.ts';
import { parseJson } from '../system/files.ts';
import { instantOf } from './instant.ts';
import { lastJsonObject } from './last-json.ts';
import { usageOf } from './usage.ts';

const MODELS: Record<Tier, string> = { fast: 'haiku', standard: 'sonnet', deep: 'opus' };

/** The fields that Loki reads from `--output-format stream-json`. */
interface StreamEvent {
  type?: string;
  subtype?: string;
  model?: string;
  error?: string;
  message?: { id?: string };
  is_error?: boolean;
  terminal_reason?: string;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  total_cost_usd?: number;
  usage?: Record<string, number | undefined>;
  rate_limit_info?: { status?: string; resetsAt?: number };
  permission_denials?: { tool_name?: string }[];
}

interface Transcript {
  model: string | null;
  error: string | undefined;
  result: StreamEvent | undefined;
  limit?: StreamEvent['rate_limit_info'];
}

/** Claude Code in print mode. */
export const claudeAgent =
  (program: string[]): Agent =>
  (job) => {
    const seen: Transcript = { model: null, error: undefined, result: undefined };
    const turns = new Set<string | undefined>();
    return {
      argv: [...program, ...flagsFor(job)],
      env: {
        // Its default of ten retries spends three minutes on a wrong key.
        CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? '2',
        DISABLE_AUTOUPDATER: '1',
        CLAUDECODE: undefined,
      },
      read(line) {
        const event = Object(parseJson(line)) as StreamEvent;
        if (event.type === 'system' && event.subtype === 'init') seen.model = event.model ?? null;
        if (event.type === 'rate_limit_event') seen.limit = event.rate_limit_info;
        if (event.type === 'result') seen.result = event;
        if (event.type === 'assistant') {
          seen.error = event.error;
          turns.add(event.message?.id);
        }
        return turns.size;
      },
      result: (exit) => resultOf(seen, exit),
    };
  };

function flagsFor({ scope, model, tier, limits }: Job): string[] {
  const writes = scope !== 'read';
  const tools = writes ? 'Bash,Read,Edit,Write,Grep,Glob' : 'Read,Grep,Glob';
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
    ...['--model', model ?? MODELS[tier], '--max-turns', String(limits.steps)],
    ...['--permission-mode', 'dontAsk', '--tools', tools, ...(writes ? ['--allowedTools', 'Bash,Edit,Write'] : [])],
    // The repository's own settings could otherwise run hooks and servers unasked.
    ...['--setting-sources', 'user', '--strict-mcp-config'],
    ...(limits.usd === null ? [] : ['--max-budget-usd', Math.max(limits.usd, 0.0001).toFixed(4)]),
  ];
}

function resultOf({ model, error, result, limit }: Transcript, exit: AgentExit): AgentResult {
  if (!result) {
    const detail = `claude exited with ${exit.code ?? 'a signal'} and no result. ${oneLine(exit.stderr, 400)}`.trim();
    // Without even a first event, it refused its flags or cannot run here.
    return {
      outcome: model || exit.code === null ? 'failed' : 'unusable',
      reply: null,
      detail,
      model,
      usage: UNKNOWN_USAGE,
    };
  }
  const outcome = outcomeOf(result, error);
  const denied = unique((result.permission_denials ?? []).map(({ tool_name = 'a tool' }) => tool_name));
  const detail = [
    outcome === 'replied' ? '' : oneLine(result.result || result.errors?.join(' ') || `${result.terminal_reason}`, 400),
    denied.length > 0 ? `Claude Code was denied the use of ${listSome(denied)}.` : '',
  ];
  const tokens = result.usage ?? {};
  const input =
    (tokens.input_tokens ?? 0) + (tokens.cache_read_input_tokens ?? 0) + (tokens.cache_creation_input_tokens ?? 0);
  return {
    outcome,
    ...(outcome === 'unavailable' && result.api_error_status === 404 && { obstacle: { is: 'model' } }),
    ...(outcome === 'unavailable' &&
      limit?.status === 'rejected' && { obstacle: { is: 'limit', resetsAt: instantOf(limit.resetsAt) } }),
    reply: outcome === 'replied' ? (result.structured_output ?? lastJsonObject(result.result ?? '')) : null,
    detail: detail.filter(Boolean).join(' '),
    model,
    usage: usageOf(result.total_cost_usd, input, tokens.output_tokens),
  };
}

/** API failures also have the subtype "success", so only these fields tell them apart. */
function outcomeOf(result: StreamEvent, error: string | undefined): Outcome {
  if (!result.is_error && result.subtype === 'success') return 'replied';
  if (result.terminal_reason !== 'api_error') return 'failed';
  const needsPerson = error === 'authentication_failed' || error === 'billing_error';
  if (needsPerson || [401, 403].includes(result.api_error_status ?? 0)) return 'unusable';
  return result.api_error_status === 400 ? 'failed' : 'unavailable';
}
