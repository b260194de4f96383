// Commands that move a run to another phase while it is not running.

import type { Phase } from '../../core/config/playbook.ts';
import { LokiError, required } from '../../core/errors.ts';
import { phaseLabel, phasesLeft } from '../../core/lifecycle/phases.ts';
import { type RunState, tipOf } from '../../core/run/state.ts';
import { suggest } from '../../core/text.ts';
import { commitTree, hold, syncBranch } from '../../engine/branch.ts';
import type { Journal } from '../../journal/journal.ts';
import type { RunStatus } from '../../report/status.ts';
import { writerFor } from '../delivery/change-message.ts';
import { withExecutor } from '../runs/executors.ts';
import { findRun, readRun, type StoredRun } from '../runs/find.ts';
import { refuseInsideRun } from '../runs/inside-run.ts';
import { warnOnConsole, withRunLockIfFree } from '../runs/writer.ts';
import { requireRepo } from '../setup/repository.ts';
import { salvageCalls } from './clean.ts';

export function refuseArchived({ archived }: RunState): void {
  if (archived) throw new LokiError(archived, 'Its branch and journal are kept. Start a new run.');
}

async function whileStopped(run: StoredRun, work: (journal: Journal) => void | Promise<void>): Promise<RunStatus> {
  refuseInsideRun();
  refuseArchived(readRun(run).state);
  if (await withRunLockIfFree(run, work)) return readRun(run).status;
  throw new LokiError(`Run ${run.id} is running.`, 'End it first, with `loki stop`.');
}

function choose(state: RunState, name: string, fits: (phase: Phase) => boolean, what: string): Phase {
  const phases = state.manifest.playbook.phases.filter(fits);
  const phase = phases.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (phase) return phase;
  const names = phases.map((each) => each.name);
  throw new LokiError(`"${name}" is no phase ${what}. ${suggest(name, names)}`, '`loki status` shows the phases.');
}

/** Marks a phase that runs on demand as the one to do at the next `resume`. */
export const queueOnDemandPhase = (cwd: string, wanted: string | undefined, name: string): Promise<RunStatus> =>
  whileStopped(findRun(cwd, wanted), (journal) => {
    const { state } = journal;
    const phase = choose(state, name, ({ onDemand }) => onDemand, 'that starts on demand');
    const [next] = phasesLeft(state);
    if (next && !next.onDemand)
      throw new LokiError(`${phase.name} cannot begin before ${next.name} has ended.`, 'Run `loki resume` first.');
    const isUnderWay = next?.name === phase.name && state.ending?.reason !== 'blocked';
    if (!isUnderWay) journal.record({ type: 'phase.requested', phase: phase.name });
  });

/** Returns a run to a phase's checkpoint. It adds a commit and an event, so the later history stays on record. */
export async function rollback(cwd: string, wanted: string | undefined, name: string): Promise<RunStatus> {
  const run = findRun(cwd, wanted);
  const repo = await requireRepo(run.root);
  return whileStopped(run, async (journal) => {
    const { state } = journal;
    const phase = choose(state, name, (each) => state.checkpoints.has(each.name), 'with a checkpoint');

    await salvageCalls(repo, journal);
    await syncBranch({ state, repo });
    const tree = await repo.treeOf(required(state.checkpoints.get(phase.name), 'the checkpoint').commit);
    const title = `Roll back to the end of ${phaseLabel(phase)}`;
    const why = 'A person asked for this with `loki rollback`. The later commits stay on the branch, as a record.';
    await withExecutor(repo, journal, warnOnConsole, async (executor) => {
      const run = { ...writerFor(repo, state), journal, executor, control: { signal: new AbortController().signal } };
      const commit = await hold(run, await commitTree(run, tree, [tipOf(state)], { kind: 'revert', title, why }));
      journal.record({ type: 'run.rolledBack', phase: phase.name, commit });
    });
    await syncBranch({ state, repo });
  });
}
