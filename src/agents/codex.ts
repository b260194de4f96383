import { type Agent, type Spending, UNKNOWN_USAGE, type Usage } from '../core/agents/agent.ts';
import { parseJson } from '../system/files.ts';
import { sandboxMode } from './codex-sandbox.ts';
import { type CodexTokens, readSession, sessionFile } from './codex-session.ts';
import { type CallEnding, endingForError, RETRY_PATIENCE_MS, replied, unfinished } from './ending.ts';
import { existingEntries } from './hide-files.ts';
import { codexCredentials } from './settings/codex.ts';
import { metered, usageSince } from './usage.ts';

/** The fields that Loki reads from `codex exec --json`. */
interface StreamEvent {
  type?: string;
  thread_id?: string;
  message?: string;
  error?: { message?: string };
  item?: { id?: string; type?: string; text?: string };
  usage?: CodexTokens;
}

export const codexAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const { conversation } = context;
    const credentials = codexCredentials(context, job.searchesWeb ?? false);
    const flags = [
      '--json',
      '--skip-git-repo-check',
      '--ignore-rules',
      '--sandbox',
      sandboxMode(program, job.scope, context),
    ];
    let thread = '';
    let used: Usage = UNKNOWN_USAGE;
    const steps = new Set<string | undefined>();
    let answer = '';
    let hasBegun = false;
    let retrying: string | undefined;
    let last: StreamEvent | undefined;
    const spending = (): Spending => {
      const session = readSession(context.home);
      const tokens = last?.usage ?? session.tokens ?? (last && {});
      const { input_tokens: input = 0, cached_input_tokens: cached = 0, output_tokens: output = 0 } = tokens ?? {};
      if (tokens) used = metered(undefined, { input, cached, output });
      return {
        model: session.model ?? job.model,
        usage: tokens ? usageSince(conversation?.used, used) : UNKNOWN_USAGE,
      };
    };
    return {
      ...credentials,
      argv: [
        ...[...program, 'exec', ...flags, ...(job.model ? ['--model', job.model] : [])],
        ...[...(conversation ? ['resume', conversation.id] : []), '-'],
      ],
      needlessHosts: ['ab.chatgpt.com'],
      conversation: () =>
        /^[\da-f-]{36}$/.test(thread) ? { id: thread, files: [sessionFile(context.home)], used } : null,
      hides: existingEntries(context.worktree, ['.codex']),
      read(line) {
        const event = Object(parseJson(line)) as StreamEvent;
        if (event.type === 'thread.started') thread = event.thread_id ?? '';
        if (event.type === 'turn.started') hasBegun = true;
        if (event.type === 'turn.completed' || event.type === 'turn.failed') last = event;
        if (event.type === 'error') retrying = event.message;
        if (!event.item || event.item.type === 'error') return steps.size;
        retrying = undefined;
        if (event.item.type === 'agent_message') answer = event.item.text ?? '';
        else if (event.item.type !== 'reasoning') steps.add(event.item.id);
        return steps.size;
      },
      // Only a 429 counts. After another error, silence may mean that the retry worked and the model is thinking.
      isStuck: (silentMs) => statusIn(retrying ?? '') === 429 && silentMs > RETRY_PATIENCE_MS,
      spending,
      result(exit) {
        const error = last?.error?.message ?? retrying;
        const failure = error ? endingOf(error) : unfinished('codex', exit, hasBegun);
        return { ...(last?.type === 'turn.completed' ? replied(answer) : failure), ...spending() };
      },
    };
  };

const statusIn = (message: string): number | undefined =>
  Number(/\bstatus"?:? ?(\d{3})\b/.exec(message)?.[1]) || undefined;

/** Codex's error events have only a message. For an invalid request, that message is the provider's JSON. */
const endingOf = (message: string): CallEnding =>
  endingForError({
    message,
    status: statusIn(message) ?? (message.includes('invalid_request_error') ? 400 : undefined),
    resetsAt: resetIn(message),
  });

/** Codex gives the reset in local time, rounded down to the minute. It leaves out the date if that is today. */
function resetIn(message: string): string | null {
  const [, day, time] = /try again at (?:(\w{3} \d+)\w\w, )?((?:\d{4} )?\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const reset = time ? Date.parse(`${day ?? new Date().toDateString()} ${time}`) : Number.NaN;
  return Number.isNaN(reset) ? null : new Date(reset + 60_000).toISOString();
}
