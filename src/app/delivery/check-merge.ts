import { type CheckRequest, type CheckResult, firstFailure } from '../../core/checks/check.ts';
import { EXIT, LokiError } from '../../core/errors.ts';
import { canRevise } from '../../core/revision/revisable.ts';
import type { RunState } from '../../core/run/state.ts';
import { clip, oneLine, shellQuote } from '../../core/text.ts';
import { finalRequest } from '../../engine/requests.ts';
import { LocalExecutor } from '../../executors/local/local-executor.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Repo } from '../../system/git/repo.ts';
import { ProcessTree } from '../../system/process/tree.ts';
import { removeWorkFolder } from '../../system/work-folder.ts';
import { sandboxWarning } from '../../workspace/confinement.ts';
import { currentSettings } from '../runs/current-settings.ts';
import { type DeliveryObserver, NOTHING_CHANGED } from './deliverable.ts';

export interface Merge {
  /** The user's branch, and the commit where it stands. */
  into: string;
  head: string;
  commit: string;
}

const MAX_PROBLEMS = 5;

/** Checks the merge of a run with the user's newer commits. Throws if it breaks what works on their branch. */
export async function checkMerge(
  repo: Repo,
  journal: Journal,
  merge: Merge,
  observer: DeliveryObserver,
): Promise<void> {
  const { into } = merge;
  observer.inform(`${into} has moved since the run began, so the merged commit is checked first. Ctrl-C stops that.`);
  const final = finalRequest(journal.state);
  const request = mergeRequest(journal.state, final, merge);
  const results = await checkAfterRun(repo, journal, observer, request);
  const failure = firstFailure(results);
  if (failure) {
    const problems = failure.problems.slice(0, MAX_PROBLEMS).map((problem) => clip(problem, 1000));
    const mend = canRevise(journal.state)
      ? `Have a builder mend it with \`loki revise --merge ${shellQuote(into)}\`.`
      : `Start the run again from ${into}.`;
    throw new LokiError(
      [`Merged with ${into}, the run fails the check "${failure.id}". ${NOTHING_CHANGED.apply}`, ...problems].join(
        '\n',
      ),
      `${mend} Or merge it as it is with \`loki apply --force\`, and fix it there.`,
      EXIT.blocked,
    );
  }
  const resting = final.claims.length - request.claims.length;
  const leftOut = resting > 0 ? `, and ${resting} more ${resting === 1 ? 'rests' : 'rest'} on your own tests` : '';
  for (const { id, status, summary, gaps } of results) {
    if (status === 'pass') observer.inform(`  ${id}: ${summary}${id === 'evidence' ? leftOut : ''}`);
    // Skip the gaps of `evidence`. They are on the receipt already, or say only that the tests pass on the user's
    // branch too.
    for (const { reason } of id === 'evidence' ? [] : gaps) observer.warn(oneLine(reason, 400));
  }
}

/** Runs checks for a run that has ended. */
export async function checkAfterRun(
  repo: Repo,
  journal: Journal,
  observer: DeliveryObserver,
  request: CheckRequest,
): Promise<CheckResult[]> {
  const { state, paths } = journal;
  const { manifest } = state;
  const { config, project } = currentSettings(repo.root, state, request.project);
  const warning = sandboxWarning(config);
  if (warning) observer.warn(warning);

  const executor = new LocalExecutor(repo, paths, { ...manifest, config, spec: state.originalSpec });
  try {
    const results = await executor.check({ ...request, project }, observer.stop);
    observer.stop.throwIfAborted();
    return results;
  } catch (error) {
    if (!observer.stop.aborted) throw error;
    throw new LokiError(`The check was stopped. ${NOTHING_CHANGED.apply}`, 'Run `loki apply` again.', EXIT.waiting);
  } finally {
    await ProcessTree.endAll(paths.pidDir);
    // The worktree of a call that is still open may hold the only copy of its work.
    if (state.calls.every(({ result }) => result)) await removeWorkFolder(paths.work);
  }
}

/** The user's branch is the base here, so what already fails on it is a gap and not held against the run. */
function mergeRequest(state: RunState, final: CheckRequest, { head, commit }: Merge): CheckRequest {
  return {
    ...final,
    stage: 'apply',
    project: { ...final.project, base: head },
    onto: head,
    head: commit,
    // The evidence tests must still pass, but they may pass on the user's branch too. Drop the claims that rest on
    // existing tests, which the user is free to change.
    claims: final.claims
      .filter(({ requirement, unchanged }) => !unchanged && requirement.proof !== 'unchanged')
      .map(({ requirement, tests }) => ({ requirement, tests, unchanged: true })),
    // The run's changes to tests and their settings were already checked during the run.
    expectedChanges: ['**'],
    hasPlan: state.plan !== null,
    mayBeEmpty: true,
  };
}
