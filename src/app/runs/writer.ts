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
 * Does some work as a run's writer. Meanwhile the readable views follow the journal and `notify` hears of
 * questions; afterwards the lock is released. Neither a view nor a notification can fail the work.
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
    // The command may itself answer or resume, so the lock goes first.
    journal.close();
    await notifier.sent();
  }
}

/** The same for a run that stands still. Null, with nothing done, while another process is its writer. */
export async function withRunLockIfFree<T>(
  run: StoredRun,
  work: (journal: Journal) => T | Promise<T>,
): Promise<{ result: T } | null> {
  const journal = await Journal.open(run.paths);
  return journal && { result: await withRunLock(run, journal, warnOnConsole, async () => work(journal)) };
}
