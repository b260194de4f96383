import fs from 'node:fs';
import path from 'node:path';
import { explain } from '../../core/errors.ts';
import { Journal } from '../../journal/journal.ts';
import { readJournal } from '../../journal/read.ts';
import { plain } from '../../report/plain.ts';
import { AUDIT_HEADER, auditLine, viewsOf } from '../../report/views.ts';
import { replaceFile } from '../../system/files.ts';
import { type StoredRun, statusIn } from './find.ts';
import { Notifier } from './notify.ts';

type Warn = (text: string) => void;

export const warnOnConsole: Warn = (text) => console.warn(`! ${plain(text)}`);

const VIEW_DELAY_MS = 500;

/**
 * Runs `work` while holding the run's lock, then releases it. Meanwhile it keeps the view files up to date and tells
 * the `notify` command of overdue questions. A failed view or notification does not fail the work.
 */
export async function withRunLock<T>(
  run: StoredRun,
  journal: Journal,
  warn: Warn,
  work: (notifier: Notifier) => Promise<T>,
): Promise<T> {
  const { state, paths } = journal;
  const notifier = new Notifier(run, warn);
  const audit = path.join(paths.folder, 'audit.md');
  let timer: NodeJS.Timeout | undefined;
  let hasFailed = false;
  const tryTo = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      if (!hasFailed) warn(`The views beside the journal could not be written: ${explain(error).message}`);
      hasFailed = true;
    }
  };
  const writeViews = (isLive: boolean): void => {
    timer = undefined;
    const views = viewsOf(state, statusIn({ ...run, isNamed: true }, state, isLive));
    for (const [name, content] of Object.entries(views))
      replaceFile(path.join(paths.folder, name), content, { durable: false });
  };

  tryTo(() =>
    replaceFile(
      audit,
      AUDIT_HEADER +
        readJournal(paths)
          .entries.map((entry) => auditLine(entry, state))
          .join(''),
      { durable: false },
    ),
  );
  journal.subscribe((entry) => {
    tryTo(() => fs.appendFileSync(audit, auditLine(entry, state)));
    timer ??= setTimeout(() => tryTo(() => writeViews(true)), VIEW_DELAY_MS);
    if (entry.type === 'question.flagged') notifier.send('overdue', state, entry.id);
  });
  try {
    return await work(notifier);
  } finally {
    clearTimeout(timer);
    tryTo(() => writeViews(false));
    // Release the lock first, because the `notify` command may itself answer a question or resume the run.
    journal.close();
    await notifier.sent();
  }
}

/** Like `withRunLock`, but takes the lock itself. Returns null, and does nothing, if another process holds it. */
export async function withRunLockIfFree<T>(
  run: StoredRun,
  work: (journal: Journal) => T | Promise<T>,
): Promise<{ result: T } | null> {
  const journal = await Journal.open(run.paths);
  return journal && { result: await withRunLock(run, journal, warnOnConsole, async () => work(journal)) };
}
