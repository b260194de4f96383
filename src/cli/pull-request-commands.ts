import { type Command, InvalidArgumentError } from 'commander';
import type { PullOptions } from '../app/commands/pull-request.ts';
import type { WatchOptions } from '../app/watch/watcher.ts';
import { EXIT } from '../core/errors.ts';
import { count, dollars } from '../core/text.ts';
import { plain } from '../report/plain.ts';
import { inform, type Reporting, report, warn } from './output.ts';
import { money, wholeNumber } from './run-commands.ts';
import { RUN } from './view-commands.ts';

const OUTCOMES = { opened: 'Opened', updated: 'Updated', unchanged: 'Already up to date:' };

async function pr(run: string | undefined, options: PullOptions & Reporting & { dryRun?: boolean }): Promise<void> {
  const { previewPullRequest, pullRequest } = await import('../app/commands/pull-request.ts');

  // Ctrl-C ends this process at once, so the stop signal is never used.
  const observer = { inform, warn, stop: new AbortController().signal };
  if (options.dryRun) {
    const preview = await previewPullRequest(process.cwd(), run, options, observer);
    report(options, preview, ({ title, body }) => plain(`${title}\n\n${body}`));
    return inform(`Nothing was pushed.${preview.url ? ` \`loki pr\` would update ${preview.url}` : ''}`);
  }
  report(options, await pullRequest(process.cwd(), run, options, observer), ({ how, url, branch, commit }) =>
    plain(`${OUTCOMES[how]} ${url}\n${branch} is at ${commit.slice(0, 8)}.`),
  );
}

async function watchForge(options: WatchOptions & Reporting): Promise<void> {
  const [{ watch }, { withLog }] = await Promise.all([import('../app/watch/index.ts'), import('./with-log.ts')]);
  const watched = await withLog(options, (observer) => watch(process.cwd(), options, observer));
  report(options, watched, ({ today }) => `Today: ${count(today.jobs, 'job')}, ${dollars(today.usd)}.`);
  if (options.once && watched.events.some(({ kind }) => kind === 'error')) process.exitCode = EXIT.error;
}

/** Both forges read a comma as "and", and GitLab gives these two words a meaning of their own. */
function oneLabel(text: string): string {
  if (/^\s*(any|none)?\s*$|,/i.test(text))
    throw new InvalidArgumentError('It must be the name of one label, without a comma, and not "any" or "none".');
  return text.trim();
}

const withPlaceFlags = (command: Command): Command =>
  command
    .option('--remote <name>', 'where to push (default: origin)')
    .option('--repo <owner/repo>', "where pull requests go, if the remote is a fork (default: the remote's)")
    .option('--draft', 'open a new pull request as a draft');

export function addPullRequestCommands(program: Command): void {
  program.commandsGroup('Merge the result:');
  withPlaceFlags(program.command('pr'))
    .description("push a run's branch, and open or update its pull request on GitHub or GitLab")
    .argument(...RUN)
    .option('--base <branch>', "the branch to merge into (default: the repository's default one)")
    .option('--title <text>', "the pull request's title (default: a subject in the repository's commit convention)")
    .option('--dry-run', 'print the title and the description, and push nothing')
    .option(
      '--force',
      'send the run even if it is blocked, not verified, from a confidential issue, or builds on commits that you have not pushed; the push itself is never forced',
    )
    .action(pr);

  const watching = program
    .command('watch')
    .description("answer review comments, failed checks and conflicts on Loki's pull requests")
    .option('--label <name>', 'also build the issues to which a trusted person gives this label', oneLabel)
    .option('--once', 'poll one time, finish that work, and exit')
    .option('--interval <seconds>', 'the time between polls (default: 60)', wholeNumber)
    .option('--daily-budget <usd>', 'the most to spend in a day (default: 50)', money)
    .option('--daily-jobs <n>', 'the most builds and revisions in a day (default: 20)', wholeNumber)
    .option('--playbook <name>', 'the playbook for labelled issues (default: build)')
    .option('--agent <name>', 'use only this agent')
    .option('--model <name>', 'use one model for every call: a tier (fast, standard, deep), a model, or AGENT:MODEL');
  withPlaceFlags(watching).action(watchForge);
}
