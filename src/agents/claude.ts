import path from 'node:path';
import type { Agent, CallContext, Conversation, Job, Obstacle } from '../core/agents/agent.ts';
import { listSome, unique } from '../core/text.ts';
import { isFile, listFolder, parseJson } from '../system/files.ts';
import { ClaudeUsage, type UsageEvent } from './claude-usage.ts';
import { type CallEnding, ended, endingForError, replied, unfinished } from './ending.ts';
import { serversFile } from './mcp-servers.ts';
import { claudeCredentials } from './settings/claude.ts';
import { timestampOf } from './timestamp.ts';

const STANDING_FILE = 'standing.md';
const CONVERSATIONS = '.claude/projects';

const VARIABLES = {
  // By default Claude Code retries ten times, which takes three minutes when the key is wrong.
  CLAUDE_CODE_MAX_RETRIES: '2',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  // A sub-agent in the background would end the call with a second result, or outlive it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // A real suite, or Loki's checks, can take longer than the usual two minutes.
  BASH_DEFAULT_TIMEOUT_MS: '600000',
};

/** The fields that Loki reads from `--output-format stream-json`. */
interface StreamEvent extends UsageEvent {
  subtype?: string;
  session_id?: string;
  mcp_servers?: { name: string; status: string }[];
  model?: string;
  error?: string;
  terminal_reason?: string;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  rate_limit_info?: { status?: string; resetsAt?: number; rateLimitType?: string };
  permission_denials?: { tool_name?: string }[];
}

interface Transcript {
  model: string | null;
  error?: string | undefined;
  limit?: StreamEvent['rate_limit_info'];
  failedServers?: string[];
  result?: StreamEvent;
}

/** Claude Code in print mode. */
export const claudeAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const credentials = claudeCredentials(context);
    const transcript: Transcript = { model: null };
    const usage = new ClaudeUsage();
    const turns = new Set<string | undefined>();
    const { home, sandbox } = context;
    const servers = serversFile(home, context.servers);
    return {
      ...credentials,
      argv: [...program, ...flagsFor(job, context), ...(servers ? ['--mcp-config', servers.file] : [])],
      env: {
        ...VARIABLES,
        ...credentials.env,
        DISABLE_AUTOUPDATER: '1',
        // Without this, Claude Code does not let root bypass its permission prompts.
        ...(sandbox && { IS_SANDBOX: '1' }),
      },
      files: { ...credentials.files, ...servers?.files, ...(job.standing && { [STANDING_FILE]: job.standing }) },
      input: job.prompt,
      conversation: () => conversationIn(home, transcript.result?.session_id),
      // These repeat each answer in small pieces, and a secret that is split between two could not be masked.
      unlogged: /^\{"type":"stream_event".*\n?/gm,
      spending: () => ({ model: transcript.model, usage: usage.total }),
      read(line) {
        const event = Object(parseJson(line)) as StreamEvent;
        usage.read(event);
        if (event.type === 'system' && event.subtype === 'init') transcript.model = event.model ?? null;
        if (event.mcp_servers)
          transcript.failedServers = event.mcp_servers
            .filter(({ status }) => status === 'failed')
            .map(({ name }) => name);
        if (event.type === 'rate_limit_event') transcript.limit = event.rate_limit_info;
        if (event.type === 'result') transcript.result = event;
        // A sub-agent's turns do not count for `--max-turns` either. The budget holds it.
        if (event.type === 'assistant' && !event.parent_tool_use_id) {
          turns.add(event.message?.id);
          transcript.error = event.error;
          if (event.message?.model !== '<synthetic>') transcript.model = event.message?.model ?? transcript.model;
        }
        return turns.size;
      },
      result(exit) {
        const { model, result } = transcript;
        if (!result) return { ...unfinished('claude', exit, model !== null), model, usage: usage.total };
        const ending = endingOf(result, transcript);
        const servers = (transcript.failedServers ?? []).map((name) => `The MCP server ${name} did not start.`);
        return {
          ...ending,
          detail: [ending.detail, denials(result), ...servers].filter(Boolean).join(' '),
          model,
          usage: usage.total,
        };
      },
    };
  };

/** A sub-agent gets no tool that its parent lacks, and shares its budget and its sandbox. */
function flagsFor(job: Job, { home, sandbox, servers = {}, conversation, reachesWeb }: CallContext): string[] {
  const { scope, model, schema, limits } = job;
  const hasShell = scope === 'task' || scope === 'tests';
  const granted = [
    ...(hasShell ? ['Bash'] : []),
    ...(scope === 'read' ? [] : ['Edit', 'Write']),
    ...(job.searchesWeb ? ['WebSearch', ...(reachesWeb ? ['WebFetch'] : [])] : []),
    'Agent',
  ];
  // `dontAsk` refuses edits to files such as .npmrc, whatever is allowed. Loki's sandbox and its checks guard those.
  const mode = hasShell && sandbox ? 'bypassPermissions' : 'dontAsk';
  return [
    ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
    ...(conversation ? ['--resume', conversation.id] : []),
    ...(model ? ['--model', model] : []),
    ...['--max-turns', String(limits.steps)],
    ...['--permission-mode', mode, '--tools', ['Read', 'Grep', 'Glob', ...granted].join(',')],
    ...['--allowedTools', [...granted, ...Object.keys(servers).map((name) => `mcp__${name}`)].join(',')],
    // The repository's own settings could otherwise run hooks and servers unasked.
    ...['--setting-sources', 'user', '--strict-mcp-config'],
    // The provider caches the system prompt. It must not name the worktree, which differs from call to call.
    '--exclude-dynamic-system-prompt-sections',
    ...(job.standing ? ['--append-system-prompt-file', path.join(home, STANDING_FILE)] : []),
    ...(schema ? ['--json-schema', JSON.stringify({ ...schema, $schema: undefined })] : []),
    ...(limits.usd === null ? [] : ['--max-budget-usd', Math.max(limits.usd, 0.0001).toFixed(4)]),
  ];
}

function conversationIn(home: string, id = ''): Conversation | null {
  if (!/^[\da-f-]{36}$/.test(id)) return null;
  const files = listFolder(path.join(home, CONVERSATIONS)).map((folder) => `${CONVERSATIONS}/${folder}/${id}.jsonl`);
  return { id, files: files.filter((file) => isFile(path.join(home, file))) };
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
    const isForOneModel = /opus|sonnet|overage_included/.test(limit.rateLimitType ?? '');
    const obstacle: Obstacle = isForOneModel ? { is: 'model' } : { is: 'limit', resetsAt: timestampOf(limit.resetsAt) };
    return { ...ended('unavailable', message), obstacle };
  }
  return endingForError({ message, status: result.api_error_status, body: error });
}

function denials({ permission_denials = [] }: StreamEvent): string {
  const tools = unique(permission_denials.map(({ tool_name = 'a tool' }) => tool_name));
  return tools.length > 0 ? `Claude Code was denied the use of ${listSome(tools)}.` : '';
}
