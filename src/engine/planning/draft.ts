import { isTestFile } from '../../core/checks/file-roles.ts';
import { keepImported } from '../../core/planning/keep-imported.ts';
import type { Plan } from '../../core/planning/plan.ts';
import { revisedPlan } from '../../core/planning/replan.ts';
import { loopId, tasksWith, tipOf } from '../../core/run/state.ts';
import type { Run } from '../run.ts';

/**
 * Turns a planner's reply into a plan, by restoring what the spec declares and the work that a revision does not
 * affect.
 */
export async function planFrom({ state, repo }: Run, reply: Plan): Promise<Plan> {
  const { spec, plan, plannedSpec, manifest } = state;
  const draft = keepImported(reply, spec);
  if (!plan || !plannedSpec) return draft;

  const [before, changed] = await Promise.all([repo.list(manifest.base), repo.changed(manifest.base, tipOf(state))]);
  const prefix = loopId('');
  const used = [
    ...[...state.loops.keys()].flatMap((loop) => (loop.startsWith(prefix) ? loop.slice(prefix.length) : [])),
    ...state.questions.flatMap((question) => ('task' in question && question.task) || []),
    ...tasksWith(state, 'done', 'skipped').map(({ id }) => id),
  ];
  const past = {
    plan,
    spec: plannedSpec,
    landed: new Set(tasksWith(state, 'done').map(({ id }) => id)),
    used: new Set(used),
    proved: new Set(state.evidence.keys()),
    ownTests: changed.filter((file) => isTestFile(file) && !before.has(file)),
  };
  return revisedPlan(past, spec, draft);
}
