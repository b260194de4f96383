import path from 'node:path';
import { type Agent, type AgentExit, type Scope, type Spending, UNKNOWN_USAGE } from '../core/agents/agent.ts';
import { parseJson } from '../system/files.ts';
import {
  type CallEnding,
  ended,
  endingForError,
  type ProviderError,
  RETRY_PATIENCE_MS,
  replied,
  unfinished,
} from './ending.ts';
import { existingEntries } from './hide-files.ts';
import { mapServers } from './mcp-servers.ts';
import { opencodeCredentials } from './settings/opencode.ts';
import { timestampOf } from './timestamp.ts';
import { metered, NO_TOKENS, type Tokens } from './usage.ts';

const WRITERS: Record<Scope, string[]> = {
  read: [],
  documents: ['edit'],
  tests: ['edit', 'bash'],
  task: ['edit', 'bash'],
};

const SWITCHES = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'PROJECT_CONFIG', 'EXTERNAL_SKILLS'];

const SERVERS_FILE = 'servers.json';
const DATABASE = ['', '-wal'].map((ending) => `.local/share/opencode/opencode.db${ending}`);

/** When a stream ends with no finish reason, opencode asks again for ever. */
const MAX_CUT_STREAMS = 3;

/** The fields that Loki reads from `opencode run --format json`. */
interface StreamEvent {
  type?: string;
  sessionID?: string;
  part?: {
    text?: string;
    reason?: string;
    cost?: number;
    tokens?: { input?: number; output?: number; reasoning?: number; cache?: { read?: number; write?: number } };
  };
  error?: {
    name?: string;
    data?: { message?: string; statusCode?: number; responseBody?: string; responseHeaders?: Record<string, string> };
  };
}

interface Transcript {
  model: string | null;
  session?: string | undefined;
  steps: number;
  cutStreams: number;
  text: string;
  reason?: string | undefined;
  usd: number;
  tokens: Tokens;
  error?: ProviderError | undefined;
  /** The last error in opencode's log. */
  logged?: string;
  /** The error that opencode is retrying. */
  retrying?: string | undefined;
}

export const opencodeAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const { model, ...credentials } = opencodeCredentials(context, job.model);
    const mcp = mapServers(context.servers, (server) =>
      server.type === 'http'
        ? { type: 'remote', url: server.url, headers: server.headers, oauth: false }
        : { type: 'local', command: [server.command, ...server.args], environment: server.env },
    );
    const web = job.searchesWeb ? ['websearch', 'webfetch'] : [];
    // Sub-agents stay off, as opencode leaves their cost out of its events.
    const tools = [
      'read',
      'grep',
      'glob',
      ...WRITERS[job.scope],
      ...web,
      ...Object.keys(mcp).map((name) => `${name}_*`),
    ];
    const allowed = tools.map((tool) => [tool, 'allow']);
    const permission = { '*': 'deny', ...Object.fromEntries(allowed) };
    const transcript: Transcript = { model, steps: 0, cutStreams: 0, text: '', usd: 0, tokens: { ...NO_TOKENS } };
    return {
      ...credentials,
      argv: [
        // Only opencode's log, on stderr, shows the errors that it retries and the model that it chose.
        ...['sh', '-c', 'exec "$@" 2>&1', 'sh', ...program, 'run', '--print-logs'],
        ...['--log-level', model ? 'ERROR' : 'INFO', '--format', 'json', '--pure', '--title', 'loki'],
        ...['--dir', context.worktree, ...(model ? ['--model', model] : [])],
        ...(context.conversation ? ['--session', context.conversation.id] : []),
      ],
      hosts: [...(credentials.hosts ?? []), ...(job.searchesWeb ? ['mcp.exa.ai'] : [])],
      needlessHosts: ['registry.npmjs.org', 'models.dev'],
      conversation: () =>
        /^ses_\w+$/.test(transcript.session ?? '') ? { id: `${transcript.session}`, files: DATABASE } : null,
      env: {
        ...credentials.env,
        ...Object.fromEntries(SWITCHES.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          share: 'disabled',
          snapshot: false,
          formatter: false,
          lsp: false,
          permission,
        }),
        OPENCODE_CONFIG: path.join(context.home, SERVERS_FILE),
      },
      files: { ...credentials.files, [SERVERS_FILE]: JSON.stringify({ mcp }) },
      // opencode runs a repository's plugins even with `--pure` and with the project's config disabled.
      hides: existingEntries(context.worktree, ['.opencode', 'opencode.json', 'opencode.jsonc']),
      read: (line) => readEvent(transcript, line),
      isStuck: (silentMs) => transcript.cutStreams >= MAX_CUT_STREAMS || isRetryFutile(transcript.retrying, silentMs),
      spending: () => spendingOf(transcript),
      result: (exit) => ({ ...endingOf(transcript, exit), ...spendingOf(transcript) }),
    };
  };

const spendingOf = ({ model, steps, error, retrying, usd, tokens }: Transcript): Spending => ({
  model,
  usage: steps > 0 || error || retrying ? metered(usd, tokens) : UNKNOWN_USAGE,
});

function readEvent(transcript: Transcript, line: string): number {
  const { type, sessionID, part = {}, error } = Object(parseJson(line)) as StreamEvent;
  transcript.session ??= sessionID;
  if (type) transcript.retrying = undefined;
  else readLogLine(transcript, line);
  if (type === 'error') transcript.error = providerErrorOf(error, transcript.logged);
  if (type === 'step_start') transcript.text = '';
  if (type === 'text') transcript.text += `${part.text}\n`;
  if (type !== 'step_finish') return transcript.steps;
  const { input = 0, output = 0, reasoning = 0, cache: { read = 0, write = 0 } = {} } = part.tokens ?? {};
  transcript.tokens.input += input + read + write;
  transcript.tokens.cached += read;
  transcript.tokens.output += output + reasoning;
  transcript.usd += part.cost ?? 0;
  transcript.reason = part.reason;
  transcript.cutStreams = part.reason === 'unknown' ? transcript.cutStreams + 1 : 0;
  // opencode can recover from a context overflow by compacting, so a normal stop clears the error.
  if (part.reason === 'stop') transcript.error = undefined;
  return ++transcript.steps;
}

function readLogLine(transcript: Transcript, line: string): void {
  transcript.model ??= / providerID=(\S+) modelID=(\S+) .*small=false/.exec(line)?.slice(1).join('/') ?? null;
  if (!line.includes(' level=ERROR ')) return;
  transcript.logged = /error="((?:[^"\\]|\\.)*)"/.exec(line)?.[1] ?? line;
  if (line.includes('message="stream error"')) transcript.retrying = transcript.logged;
}

const isRetryFutile = (message: string | undefined, silentMs: number): boolean =>
  message !== undefined && (silentMs > RETRY_PATIENCE_MS || endingForError({ message }).obstacle?.is === 'limit');

function providerErrorOf({ name, data = {} }: StreamEvent['error'] = {}, logged?: string): ProviderError {
  const wait = Number(data.responseHeaders?.['retry-after']);
  return {
    // For opencode's own errors, such as an unknown model, the event only refers to the log.
    message: (name === 'UnknownError' && logged) || (data.message ?? `${name}`),
    status: name === 'ProviderAuthError' ? 401 : data.statusCode,
    body: `${name} ${data.responseBody ?? ''}`,
    resetsAt: timestampOf(Date.now() + wait * 1000),
  };
}

function endingOf({ error, retrying, reason, text, steps }: Transcript, exit: AgentExit): CallEnding {
  if (error) return endingForError(error);
  if (retrying) return endingForError({ message: retrying });
  if (reason === 'unknown') return ended('unavailable', "The model's answers keep breaking off.");
  if (reason === 'stop' && exit.code === 0) return replied(text);
  if (reason && exit.code === 0) return ended('failed', `opencode stopped early: ${reason}.`);
  const hasBegun = steps > 0 || exit.stdout.includes('"step_start"');
  return unfinished('opencode', steps > 0 ? exit : { ...exit, stderr: exit.stdout }, hasBegun);
}
