import { priceList } from '../agents/prices.ts';
import { type ExitCode, LokiError } from '../core/errors.ts';
import { type Charter, JOURNAL_FORMAT } from '../core/events.ts';
import { exitCodeOf } from '../core/outcome.ts';
import { conduct } from '../engine/conduct.ts';
import { Control } from '../engine/control.ts';
import { drain } from '../journal/inbox.ts';
import { Journal, type Listener } from '../journal/journal.ts';
import type { RunStatus } from '../report/status.ts';
import { Family } from '../system/family.ts';
import { removeFolder } from '../system/files.ts';
import { runPlaces } from '../system/places.ts';
import type { Repo } from '../system/repo.ts';
import { attend } from './attend.ts';
import { sandboxFor } from './confinement.ts';
import { openGuide } from './guide.ts';
import { refuseInsideRun } from './inside-run.ts';
import { loadKit, loadPersonas } from './kit.ts';
import { LocalExecutor } from './local-executor.ts';
import { writeReceipt } from './receipts.ts';
import { prepareStore, requireRepo } from './repository.ts';
import { findRun, type StoredRun, statusIn } from './runs.ts';
import { specDrift } from './spec-drift.ts';
import { VERSION } from './version.ts';

/** How a front end follows a run, and stops it. */
export interface Watcher {
  onEvent: Listener;
  warn(text: string): void;
  /** Text for the person that is neither an event nor a warning. */
  inform(text: string): void;
  stop: AbortSignal;
}

export interface Result {
  root: string;
  status: RunStatus;
  exitCode: ExitCode;
}

export type Terms = Omit<Charter, 'format' | 'loki' | 'personas'>;

export function begin(repo: Repo, terms: Terms, acceptsQuote: boolean, watcher: Watcher): Promise<Result> {
  const charter: Charter = { format: JOURNAL_FORMAT, loki: VERSION, personas: loadPersonas(), ...terms };
  const run = { id: charter.run, root: repo.root, places: runPlaces(repo.root, charter.run) };
  prepareStore(repo.root);
  const journal = Journal.create(run.places, charter);
  watcher.onEvent({ type: 'run.started', seq: 1, at: journal.state.startedAt, ...charter }, journal.state);
  return drive(repo, run, journal, watcher, { acceptsQuote, isResumed: false });
}

export async function resume(
  cwd: string,
  wanted: string | undefined,
  acceptsQuote: boolean,
  watcher: Watcher,
): Promise<Result> {
  refuseInsideRun();
  const run = findRun(cwd, wanted);
  const repo = await requireRepo(run.root);
  const journal = await Journal.open(run.places);
  if (!journal)
    throw new LokiError(
      `Run ${run.id} is already running, in another process.`,
      '`loki status` shows it, and `loki stop` ends it.',
    );
  return drive(repo, run, journal, watcher, { acceptsQuote, isResumed: true });
}

/** Runs a run in this process until it ends, and leaves nothing behind but its journal, its branch and its receipt. */
function drive(
  repo: Repo,
  run: StoredRun,
  journal: Journal,
  watcher: Watcher,
  { acceptsQuote, isResumed }: { acceptsQuote: boolean; isResumed: boolean },
): Promise<Result> {
  const { state, places } = journal;
  const control = new Control();
  const stop = (): void => control.stop();
  watcher.stop.addEventListener('abort', stop);
  if (watcher.stop.aborted) stop();
  journal.subscribe(watcher.onEvent);
  return attend(run, journal, watcher.warn, async (notifier) => {
    journal.subscribe((entry) => {
      if (entry.type === 'question.asked' && !(entry.kind === 'quote' && acceptsQuote))
        notifier.send('question', state, entry.id);
    });
    await Family.endAll(places.register);
    // An order to pause or stop was meant for the last process, and is dropped here.
    if (isResumed) drain(journal);
    const hasWork = state.ending?.reason !== 'finished';
    if (hasWork) {
      const drift = isResumed && specDrift(run.root, state);
      if (drift) watcher.warn(drift);
      const sandbox = sandboxFor(repo, state.charter.config).name;
      if (isResumed) journal.record({ type: 'run.resumed' });
      if (!state.sandboxes.includes(sandbox)) journal.record({ type: 'run.confined', sandbox });
      const executor = new LocalExecutor(repo, places, state.charter);
      const guide = await openGuide(repo, journal, watcher.warn);
      await conduct({
        state,
        journal,
        repo,
        executor,
        kit: loadKit(state),
        guide,
        priceOf: priceList(state.charter.config.models.prices),
        mask: (text) => text,
        control,
        acceptsQuote,
      }).finally(guide.close);
    }
    if (state.verdict) await writeReceipt(repo, places, state);
    // The worktree of a call that is still open may hold the only copy of its work.
    if (state.calls.every(({ result }) => result)) await removeFolder(places.work);
    if (hasWork && !state.charter.given) notifier.send('ended', state);
    return { root: run.root, status: statusIn(run, state, false), exitCode: exitCodeOf(state) };
  }).finally(() => watcher.stop.removeEventListener('abort', stop));
}
