import { priceList } from '../../agents/prices.ts';
import { type ExitCode, LokiError } from '../../core/errors.ts';
import { exitCodeOf } from '../../core/run/outcome.ts';
import { openQuestions } from '../../core/run/state.ts';
import { conduct } from '../../engine/conduct.ts';
import { Control } from '../../engine/control.ts';
import { adoptEdits } from '../../engine/lifecycle/going-back.ts';
import { drain } from '../../journal/inbox.ts';
import { Journal, type Listener } from '../../journal/journal.ts';
import type { RunStatus } from '../../report/status.ts';
import type { Repo } from '../../system/git/repo.ts';
import { Family } from '../../system/process/tree.ts';
import { removeWorkFolder } from '../../system/work-folder.ts';
import { sandboxFor } from '../../workspace/confinement.ts';
import { projectMask } from '../../workspace/secrets/project-mask.ts';
import { refuseArchived } from '../commands/phases.ts';
import { openGuide } from '../knowledge/guide.ts';
import { writeReceipt } from '../receipts/index.ts';
import { loadKit } from '../setup/kit.ts';
import { charterOf, type Terms } from '../setup/manifest.ts';
import { prepareStore, requireRepo } from '../setup/repository.ts';
import { unacceptedLack } from '../setup/sandbox-choice.ts';
import { operatorFor } from './deploy-runner.ts';
import { usesWorkers, withExecutor } from './executors.ts';
import { findRun, type StoredRun, statusIn, storedRun } from './find.ts';
import { refuseInsideRun } from './inside-run.ts';
import { followMove, noteRoot } from './moved-run.ts';
import { followSpec } from './spec-drift.ts';
import { attend } from './writer.ts';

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

export async function begin(repo: Repo, terms: Terms, acceptsQuote: boolean, watcher: Watcher): Promise<Result> {
  const charter = await charterOf(repo, terms);
  if (!charter.given && (await repo.resolve('refs/heads/loki')))
    throw new LokiError(
      `git cannot make the branch ${charter.branch} while there is one named "loki".`,
      'Rename that one: git branch -m loki NEW-NAME',
    );
  if (usesWorkers(charter)) await (await import('./workers.ts')).requireWorkers(repo, charter, watcher);
  const run = storedRun(repo.root, charter.run);
  prepareStore(repo.root);
  const journal = Journal.create(run.places, charter);
  noteRoot(run);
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
  followMove(run);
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
      if (entry.type !== 'question.asked') return;
      // `--yes` answers some questions at once, and nobody needs to hear of those.
      queueMicrotask(
        () => openQuestions(state).some(({ id }) => id === entry.id) && notifier.send('question', state, entry.id),
      );
    });
    await Family.endAll(places.register);
    // An order to pause or stop was meant for the last process, and is dropped here.
    if (isResumed) drain(journal);
    refuseArchived(state);
    if (isResumed) await followSpec(repo, journal, watcher);
    if (isResumed) await adoptEdits({ state, journal, repo });
    const hasWork = state.ending?.reason !== 'finished';
    const guide = await openGuide(repo, journal, watcher.warn);
    if (hasWork) {
      const runsAgentsHere = state.charter.config.agents.length > 0 && !usesWorkers(state.charter);
      const missingSandbox = runsAgentsHere ? unacceptedLack(state.charter.config) : null;
      const sandbox = sandboxFor(repo, state.charter.config).name;
      await withExecutor(repo, journal, watcher.warn, async (executor) => {
        if (isResumed) journal.record({ type: 'run.resumed' });
        if (!missingSandbox && !state.sandboxes.includes(sandbox)) journal.record({ type: 'run.confined', sandbox });
        const mask = projectMask(repo.root, state.charter.config.checks, state.idea.text).text;
        await conduct({
          state,
          journal,
          repo,
          executor,
          kit: loadKit(),
          guide,
          priceOf: priceList(state.charter.config.models.prices),
          mask,
          operator: operatorFor(repo, state.charter, mask),
          control,
          missingSandbox,
          acceptsQuote,
        });
      });
    }
    await guide.close();
    if (state.verdict) await writeReceipt(repo, places, state);
    // The worktree of a call that is still open may hold the only copy of its work.
    if (state.calls.every(({ result }) => result)) await removeWorkFolder(places.work);
    if (hasWork && !state.charter.given) notifier.send('ended', state);
    return { root: run.root, status: statusIn(run, state, false), exitCode: exitCodeOf(state) };
  }).finally(() => watcher.stop.removeEventListener('abort', stop));
}
