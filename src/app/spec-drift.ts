import fs from 'node:fs';
import path from 'node:path';
import { refuseUnbuildable } from '../core/planning/imported.ts';
import { describeChange, isSameSpec, withoutNewTicks } from '../core/planning/spec-change.ts';
import type { Spec } from '../core/spec.ts';
import type { RunState } from '../core/state.ts';
import type { Journal } from '../journal/journal.ts';
import { readSpec } from '../specs/read-spec.ts';
import type { Repo } from '../system/repo.ts';
import { placedSpec, warnAbout } from './place-spec.ts';

const MOST_SHOWN = 60;

/** Such a playbook keeps its spec on the run's branch. */
const writesItsSpec = ({ charter }: RunState): boolean =>
  charter.playbook.phases.some(({ documents }) => documents.length > 0);

/** The person's spec as it was last read, and never one that the run's agents wrote. It changes only on a resume. */
export const givenSpec = (state: RunState): Spec => (writesItsSpec(state) ? state.charter.spec : state.spec);

/** If the spec's files have changed, shows how, and sends the run back to its planning. */
export async function followSpec(
  repo: Repo,
  journal: Journal,
  watcher: Record<'warn' | 'inform', (text: string) => void>,
): Promise<void> {
  const { state } = journal;
  const { phases } = state.charter.playbook;
  const planning = phases.find(({ does }) => does.includes('plan'));
  const named = state.spec.folder ?? state.spec.source;
  if (!named || !planning || writesItsSpec(state) || state.applied) return;
  if (!fs.existsSync(path.resolve(repo.root, named)))
    return watcher.warn(`${named} is not there, so the run keeps the spec as it was.`);

  const read = placedSpec(readSpec(named, repo.root), repo.root, repo.root);
  if (isSameSpec(state.spec, read)) return;
  const spec = withoutNewTicks(state.spec, read);
  watcher.inform(
    `${named} has changed, so what it affects is planned again:\n${describeChange(state.spec, spec, MOST_SHOWN)}`,
  );
  warnAbout(spec, watcher.warn);
  refuseUnbuildable(spec);

  // The new spec comes last: after a kill before it, the change is found again.
  if (state.finishedPhases.includes(planning.name))
    journal.record({ type: 'phase.reopened', phase: planning.name, note: null });
  journal.record({ type: 'spec.revised', spec });
}
