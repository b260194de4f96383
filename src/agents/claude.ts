import { type Agent, type Job, type Obstacle, type Scope, UNKNOWN_USAGE, type Usage } from '../core/agents/agent.ts';
import { listSome, unique } from '../core/text.ts';
import { parseJson } from '../system/files.ts';
import { type CallEnding, ended, endingForError, replied, unfinished } from './ending.ts';
import { claudeCredentials } from './settings/claude.ts';
import { timestampOf } from './timestamp.ts';
import { metered } from './usage.ts';

const WRITERS: Record<Scope, string[]> = {
  read: [],
  documents: ['Edit', 'Write'],
  tests: ['Bash', 'Edit', 'Write'],
  task: ['Bash', 'Edit', 'Write'],
};

/** The fields that Loki reads from `--output-format stream-json`. */
interface StreamEvent {
  type?: string;
  subtype?: string;
  model?: string;
  error?: string;
  message?: { id?: string; model?: string };
  is_error?: boolean;
  terminal_reason?: string;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  total_cost_usd?: number;
  usage?: Record<string, number | undefined>;
  rate_limit_info?: { status?: string; resetsAt?: number; rateLimitType?: string };
  permission_denials?: { tool_name?: string }[];
}

interface Transcript {
  model: string | null;
  error?: string | undefined;
  limit?: StreamEvent['rate_limit_info'];
  result?: StreamEvent;
}

/** Claude Code in print mode. */
export const claudeAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const credentials = claudeCredentials(context);
    const transcript: Transcript = { model: null };
    const turns = new Set<string | undefined>();
    return {
      ...credentials,
      argv: [...program, ...flagsFor(job)],
      // By default Claude Code retries ten times, which takes three minutes when the key is wrong.
      env: { CLAUDE_CODE_MAX_RETRIES: '2', ...credentials.env, DISABLE_AUTOUPDATER: '1' },
      read(line) {
        const event = Object(parseJson(line)) as StreamEvent;
        if (event.type === 'system' && event.subtype === 'init') transcript.model = event.model ?? null;
        if (event.type === 'rate_limit_event') transcript.limit = event.rate_limit_info;
        if (event.type === 'result') transcript.result = event;
        if (event.type === 'assistant') {
          transcript.error = event.error;
          if (event.message?.model !== '<synthetic>') transcript.model = event.message?.model ?? transcript.model;
          turns.add(event.message?.id);
        }
        return turns.size;
      },
      result(exit) {
        const { model, result } = transcript;
        if (!result) return { ...unfinished('claude', exit, model !== null), model, usage: UNKNOWN_USAGE };
        const ending = endingOf(result, transcript);
        return { ...ending, detail: `${ending.detail} ${denials(result)}`.trim(), model, usage: usageIn(result) };
      },
    };
  };

function flagsFor({ scope, model, schema, limits }: Job): string[] {
  const writers = WRITERS[scope];
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
    ...(model ? ['--model', model] : []),
    ...['--max-turns', String(limits.steps)],
    ...['--permission-mode', 'dontAsk', '--tools', ['Read', 'Grep', 'Glob', ...writers].join(',')],
    ...(writers.length > 0 ? ['--allowedTools', writers.join(',')] : []),
    // The repository's own settings could otherwise run hooks and servers unasked.
    ...['--setting-sources', 'user', '--strict-mcp-config'],
    ...(schema ? ['--json-schema', JSON.stringify({ ...schema, $schema: undefined })] : []),
    ...(limits.usd === null ? [] : ['--max-budget-usd', Math.max(limits.usd, 0.0001).toFixed(4)]),
  ];
}

/** A failed API request also has the subtype "success", so the error fields decide how the call ended. */
function endingOf(result: StreamEvent, { error, limit }: Transcript): CallEnding {
  if (!result.is_error && result.subtype === 'success') {
    const ending = replied(result.result ?? '');
    return { ...ending, reply: result.structured_output ?? ending.reply };
  }
  const message = result.result || result.errors?.join(' ') || `${result.terminal_reason}`;
  if (result.terminal_reason !== 'api_error') return ended('failed', message);
  if (error === 'authentication_failed' || error === 'billing_error') return ended('unusable', message);
  // With a subscription, an ordinary 429 also has the status "rejected". Only a usage limit has a type or a reset time.
  if (limit?.status === 'rejected' && result.api_error_status === 429 && (limit.resetsAt || limit.rateLimitType)) {
    const isForOneModel = /opus|sonnet/.test(limit.rateLimitType ?? '');
    const obstacle: Obstacle = isForOneModel ? { is: 'model' } : { is: 'limit', resetsAt: timestampOf(limit.resetsAt) };
    return { ...ended('unavailable', message), obstacle };
  }
  return endingForError({ message, status: result.api_error_status, body: error });
}

function denials({ permission_denials = [] }: StreamEvent): string {
  const tools = unique(permission_denials.map(({ tool_name = 'a tool' }) => tool_name));
  return tools.length > 0 ? `Claude Code was denied the use of ${listSome(tools)}.` : '';
}

function usageIn({ total_cost_usd, usage = {} }: StreamEvent): Usage {
  const { input_tokens = 0, cache_read_input_tokens: cached = 0, cache_creation_input_tokens = 0 } = usage;
  const input = input_tokens + cached + cache_creation_input_tokens;
  return metered(total_cost_usd, { input, cached, output: usage.output_tokens ?? 0 });
}
