import path from 'node:path';
import {
  type Agent,
  type AgentExit,
  type Scope,
  type Spending,
  UNKNOWN_USAGE,
  wholePrompt,
} from '../core/agents/agent.ts';
import { parseJson } from '../system/files.ts';
import { type CallEnding, ended, endingForError, replied, unfinished } from './ending.ts';
import { existingEntries } from './hide-files.ts';
import { mapServers } from './mcp-servers.ts';
import { CLINE_SETTINGS, clineCredentials } from './settings/cline.ts';
import { metered, NO_TOKENS } from './usage.ts';

const WITHHELD: Record<Scope, string[]> = {
  read: ['run_commands', 'editor', 'apply_patch'],
  documents: ['run_commands'],
  tests: [],
  task: [],
};

/** Cline has no option to stop it running these, so Loki hides them. */
const EXTENSIONS = ['.cline/hooks', '.cline/plugins', '.cline/agents', '.clinerules/hooks'];

const INSTRUCTION = 'Do the task below. End with submit_and_exit, and give your JSON reply as its summary.';

/** When the model answers in text and calls no tool, Cline asks again for ever. */
const MAX_TEXT_TURNS = 3;

/** The fields that Loki reads from `cline --json`. */
interface Line {
  type?: string;
  finishReason?: string;
  text?: string;
  model?: { id?: string };
  event?: Event;
}

interface Event {
  type?: string;
  contentType?: string;
  text?: string;
  hadToolCalls?: boolean;
  errorClass?: string;
  error?: { name?: string };
  totalInputTokens?: number;
  totalCacheReadTokens?: number;
  totalOutputTokens?: number;
  totalCost?: number;
}

interface Transcript {
  steps: number;
  textTurns: number;
  /** The last JSON object that the model wrote as text. */
  said: unknown;
  usage?: Event;
  error?: Event;
  result?: Line;
}

export const clineAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const { model, ...credentials } = clineCredentials(context);
    const settings = { telemetryOptOut: true, autoUpdateEnabled: false, disabledTools: WITHHELD[job.scope] };
    const mcpServers = mapServers(context.servers, (server) =>
      server.type === 'http' ? { ...server, type: 'streamableHttp' } : server,
    );
    const transcript: Transcript = { steps: 0, textTurns: 0, said: null };
    return {
      ...credentials,
      argv: [
        // Cline ignores stdin if it is the kind of pipe that Node creates, so the shell redirects a file to it.
        ...['sh', '-c', 'exec "$@" < "$0"', path.join(context.home, 'prompt.md'), ...program],
        ...['--json', '--yolo', '--cwd', context.worktree, ...(job.model ? ['--model', job.model] : []), INSTRUCTION],
      ],
      env: {
        ...credentials.env,
        CLINE_NO_AUTO_UPDATE: '1',
        CLINE_TELEMETRY_DISABLED: '1',
        CLINE_SESSION_BACKEND_MODE: 'local',
      },
      files: {
        ...credentials.files,
        'prompt.md': wholePrompt(job),
        [`${CLINE_SETTINGS}/cline_mcp_settings.json`]: JSON.stringify({ mcpServers }),
        [`${CLINE_SETTINGS}/global-settings.json`]: JSON.stringify(settings),
      },
      hides: existingEntries(context.worktree, EXTENSIONS).map(path.dirname),
      needlessHosts: ['*.cline.bot', 'models.dev'],
      input: '',
      read: (line) => readEvent(transcript, Object(parseJson(line)) as Line),
      isStuck: () => transcript.textTurns >= MAX_TEXT_TURNS,
      spending: () => spendingOf(transcript, job.model ?? model),
      result: (exit) => ({ ...endingOf(transcript, exit), ...spendingOf(transcript, job.model ?? model) }),
    };
  };

function spendingOf({ usage, result }: Transcript, asked: string | null): Spending {
  const { totalInputTokens: input = 0, totalCacheReadTokens: cached = 0, totalOutputTokens: output = 0 } = usage ?? {};
  const none = result ? metered(0, NO_TOKENS) : UNKNOWN_USAGE;
  return {
    model: result?.model?.id ?? asked,
    usage: usage ? metered(usage.totalCost, { input, cached, output }) : none,
  };
}

function readEvent(transcript: Transcript, line: Line): number {
  const event = line.event ?? {};
  if (line.type === 'run_result') transcript.result = line;
  if (event.type === 'error') transcript.error = event;
  if (event.type === 'usage') Object.assign(transcript, { usage: event, steps: transcript.steps + 1 });
  if (event.type === 'iteration_end' && transcript.textTurns < MAX_TEXT_TURNS)
    transcript.textTurns = event.hadToolCalls ? 0 : transcript.textTurns + 1;
  if (event.type === 'content_end' && event.contentType === 'text')
    transcript.said = replied(event.text ?? '').reply ?? transcript.said;
  return transcript.steps;
}

function endingOf({ result, error, said, textTurns }: Transcript, exit: AgentExit): CallEnding {
  const text = result?.text ?? '';
  if (result?.finishReason === 'completed' || textTurns >= MAX_TEXT_TURNS) {
    const ending = replied(text);
    return { ...ending, reply: ending.reply ?? said };
  }
  if (result?.finishReason !== 'error') {
    return result
      ? ended('failed', `Cline stopped early: ${result.finishReason}.`)
      : unfinished('cline', exit, exit.stdout.includes('"iteration_start"'));
  }
  // Cline reports no HTTP status, only the provider's message.
  return endingForError({ message: text, status: error?.errorClass === 'auth' ? 401 : null, body: error?.error?.name });
}
