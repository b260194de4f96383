import path from 'node:path';
import {
  type Agent,
  type AgentExit,
  type Job,
  type Spending,
  UNKNOWN_USAGE,
  type Usage,
} from '../core/agents/agent.ts';
import { type CallEnding, ended, endingForError, replied, unfinished } from './ending.ts';
import { existingEntries } from './hide-files.ts';
import { readOwnFile } from './safe-read.ts';
import { aiderCredentials } from './settings/aider.ts';
import { metered } from './usage.ts';

const OFF = [
  ...['auto-commits', 'dirty-commits', 'gitignore', 'auto-lint', 'auto-test', 'suggest-shell-commands', 'detect-urls'],
  ...['analytics', 'check-update', 'show-release-notes', 'show-model-warnings', 'pretty', 'stream', 'fancy-input'],
];

/** Aider has no option to ignore a repository's settings or to keep its cache elsewhere, so Loki hides both. */
const SETTINGS = ['.aider.conf.yml', '.env', '.aider.model.settings.yml', '.aider.model.metadata.json'];
const CACHES = ['.aider.tags.cache.v3', '.aider.tags.cache.v4'];

/** Aider drops an answer's edits if the answer names a file that is not in the chat, and then asks again. */
const ADVICE =
  'You cannot run commands here. Write the JSON object without a code fence. If files are added to the chat after ' +
  'your answer, its edits were not applied, so give them all again.';

/** Aider puts a read-only file before all that changes from call to call, with its path. */
const STANDING_FILE = '.aider.instructions.md';

const STATUS_OF: Record<string, number> = {
  Authentication: 401,
  PermissionDenied: 403,
  NotFound: 404,
  BadRequest: 400,
  RateLimit: 429,
};

/**
 * Aider prints no events, and exits 0 on failure. Loki reads its log of the model's answers to tell them from Aider's
 * own output.
 */
export const aiderAgent =
  (program: string[]): Agent =>
  (job, context) => {
    const credentials = aiderCredentials(context, job.model);
    const inHome = (file: string): string => path.join(context.home, file);
    const answersSoFar = (): string[] => answersIn(readOwnFile(context.home, 'llm.log'));
    const reports: string[] = [];
    return {
      ...credentials,
      argv: [...program, ...flagsFor(job, inHome), ...(context.files ?? []).map((file) => `--file=${file}`)],
      needlessHosts: ['raw.githubusercontent.com', 'openaipublic.blob.core.windows.net', 'huggingface.co'],
      // With `--yes-always`, Aider would open the links in an error in a browser. COLUMNS stops it wrapping lines.
      env: {
        ...credentials.env,
        BROWSER: 'true',
        COLUMNS: '10000',
        PYTHONUNBUFFERED: '1',
        LITELLM_LOCAL_MODEL_COST_MAP: 'True',
      },
      // Aider treats a message that begins with / or ! as a command.
      files: { ...credentials.files, 'prompt.md': `Follow ${STANDING_FILE}. Your task:\n\n${job.prompt}\n${ADVICE}` },
      lends: { [STANDING_FILE]: job.standing ?? '' },
      hides: [...existingEntries(context.worktree, SETTINGS), ...CACHES],
      input: '',
      readUsage(line) {
        if (/^(Tokens|Cost|Main model|Model): /.test(line)) reports.push(line);
      },
      spending: () => spendingIn(withoutAnswers(reports, answersSoFar()), job),
      result(exit) {
        const answers = answersSoFar();
        const own = withoutAnswers(exit.stdout.split('\n'), answers);
        return { ...endingOf(answers, own, exit), ...spendingIn(own, job) };
      },
    };
  };

const flagsFor = ({ scope, model }: Job, inHome: (file: string) => string): string[] => [
  ...['--message-file', inHome('prompt.md'), '--llm-history-file', inHome('llm.log')],
  ...['--chat-history-file', inHome('chat.md'), '--input-history-file', inHome('input')],
  // Aider would pay for a summary of the chat, which nobody reads.
  ...['--max-chat-history-tokens', '1000000'],
  ...['--read', STANDING_FILE, '--yes-always', ...OFF.map((feature) => `--no-${feature}`)],
  ...(scope === 'read' ? ['--chat-mode', 'ask', '--dry-run'] : []),
  ...(model ? ['--model', model] : []),
];

/** The model's answer to each request in Aider's log. A failed request has an empty answer. */
const answersIn = (log: string): string[] =>
  log
    .split(/^LLM RESPONSE .*\n/m)
    .slice(1)
    .map((part) => (part.split(/^TO LLM /m)[0] ?? '').replace(/^ASSISTANT ?/gm, '').trim());

/** Aider's own output among these lines. */
function withoutAnswers(lines: readonly string[], answers: readonly string[]): string {
  const quoted = new Set(answers.flatMap((answer) => answer.split('\n')).map((line) => line.trim()));
  return lines.filter((line) => !quoted.has(line.trim())).join('\n');
}

const spendingIn = (own: string, { model }: Job): Spending => ({
  model: /^(?:Main model|Model): (\S+)/m.exec(own)?.[1] ?? model,
  usage: usageIn(own),
});

function endingOf(answers: string[], own: string, exit: AgentExit): CallEnding {
  if (/has hit a token limit/.test(own)) return ended('failed', 'The model has hit a token limit.');
  if (exit.code === 0 && answers.at(-1)) return replied(answers.join('\n'));
  const [message, kind = ''] = [...own.matchAll(/^litellm\.(\w+?)(?:Error)?:.*/gm)].at(-1) ?? [];
  if (message)
    return endingForError({
      message,
      status: /provider not provided/i.test(message) ? 404 : STATUS_OF[kind],
      body: kind,
    });
  return unfinished('aider', { ...exit, stderr: `${own}\n${exit.stderr}` }, answers.length > 0);
}

/** Aider rounds its token counts, as in 2.4k. */
function usageIn(own: string): Usage {
  const reports = own.match(/^Tokens: .*/gm)?.join('\n');
  if (!reports) return UNKNOWN_USAGE;
  const sum = (what: string): number =>
    [...reports.matchAll(new RegExp(`([\\d.]+)(k?) ${what}`, 'g'))].reduce(
      (total, [, amount, thousands]) => total + Math.round(Number(amount) * (thousands ? 1000 : 1)),
      0,
    );
  const usd = [...own.matchAll(/Cost: \$[\d.]+ message, \$([\d.]+) session/g)].at(-1)?.[1];
  return metered(Number(usd ?? 0), { input: sum('sent'), cached: sum('cache hit'), output: sum('received') });
}
