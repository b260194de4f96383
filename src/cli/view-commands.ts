import type { Command } from 'commander';
import type { DiffOptions } from '../app/commands/diff.ts';
import { count } from '../core/text.ts';
import { type Reporting, report, warn } from './output.ts';

export const RUN = ['[run]', 'the run (default: the latest)'] as const;

const showStatus = (isFull: boolean) => async (run: string | undefined, options: Reporting) => {
  const { statusText } = await import('../report/status-text.ts');
  const { getStatus, hasLaterVerify } = await import('../app/commands/status.ts');
  const status = await getStatus(process.cwd(), run, isFull ? 'any' : 'build');
  report(options, status, (shown, style) => statusText(shown, style, { isFull }));
  if (!isFull && run === undefined && !options.json && hasLaterVerify(process.cwd(), status.run))
    warn('This is the latest build. `loki why` shows the `loki verify` that came after it.');
};

async function showLog(run: string | undefined, options: Reporting & { verify?: boolean }): Promise<void> {
  const { findRun, readRun } = await import('../app/runs/find.ts');
  const { entries, state, isAnchored } = readRun(findRun(process.cwd(), run));
  if (options.verify) {
    const anchor = isAnchored ? 'it ends where Loki last left it' : 'this machine has no record of where it should end';
    const result = { run: state.manifest.run, intact: true, events: entries.length, anchored: isAnchored };
    report(options, result, () => `The chain of ${count(entries.length, 'event')} is intact, and ${anchor}.`);
    return;
  }
  const { logLine } = await import('../report/log.ts');
  report(options, { run: state.manifest.run, events: entries }, ({ events }, style) =>
    events
      .map(
        (entry) =>
          `${style.dim(`${String(entry.seq).padStart(4)} ${entry.at.slice(0, 19)}Z`)}  ${logLine(entry, state).text}`,
      )
      .join('\n'),
  );
}

async function showDiff(run: string | undefined, options: DiffOptions & Reporting): Promise<void> {
  const [{ diff }, { diffstatLines, patchText }] = await Promise.all([
    import('../app/commands/diff.ts'),
    import('../report/diff-text.ts'),
  ]);
  const result = await diff(process.cwd(), run, options);
  for (const warning of result.warnings) warn(warning);
  report(options, result, ({ patch }, style) =>
    patch ? patchText(patch, style) : diffstatLines(result, style).join('\n'),
  );
}

export function addViewCommands(program: Command): void {
  program.commandsGroup('Inspect a run:');
  program
    .command('status')
    .description("show a run's tasks, verdict and open questions")
    .argument(...RUN)
    .action(showStatus(false));
  program
    .command('why')
    .description('say why a run stopped, and what to run next')
    .argument(...RUN)
    .action(showStatus(true));
  program
    .command('diff')
    .description("show a run's whole change")
    .argument(...RUN)
    .option('--stat', 'show only the files, with their added and removed lines')
    .option('--last', 'show only what the latest revision changed')
    .action(showDiff);
  program
    .command('log')
    .description("print a run's audit log")
    .argument(...RUN)
    .option('--verify', "only check the journal's hash chain")
    .action(showLog);
}
