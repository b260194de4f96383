import { isTestFile } from '../../core/checks/file-roles.ts';
import { required } from '../../core/errors.ts';
import type { Past } from '../../core/planning/replan.ts';
import { testerFiles, triedFor } from '../../core/product/tester.ts';
import { allQuestions, landedPin, loopId, type RunState, tasksWith, tipOf } from '../../core/run/state.ts';
import { unique } from '../../core/text.ts';
import type { Run } from '../run.ts';

/** What a revised plan must take into account. */
export async function pastOf({ state, repo }: Run): Promise<Past> {
  const start = landedPin(state)?.commit ?? state.manifest.base;
  const [before, changed] = await Promise.all([repo.list(start), repo.changed(start, tipOf(state))]);
  const prefix = loopId('');
  const used = [
    ...[...state.loops.keys()].flatMap((loop) => (loop.startsWith(prefix) ? loop.slice(prefix.length) : [])),
    ...allQuestions(state).flatMap((question) => ('task' in question && question.task) || []),
    ...tasksWith(state, 'done', 'skipped').map(({ id }) => id),
  ];
  const testers = testerFiles(state);
  const isBuilders = (file: string): boolean =>
    isTestFile(file) && !before.has(file) && !testers.includes(file) && !state.byPerson.paths.includes(file);
  return {
    plan: required(state.plan, 'the plan'),
    spec: required(state.plannedSpec, 'the planned spec'),
    landed: new Set(tasksWith(state, 'done').map(({ id }) => id)),
    used: new Set(used),
    proved: new Set(state.evidence.keys()),
    tests: { titles: ownTestTitles(state), builders: changed.filter(isBuilders), testers },
  };
}

/** The titles of the tests that prove each built requirement, the builder's and the tester's. */
export const ownTestTitles = (state: RunState): Map<string, string[]> =>
  new Map([...state.evidence].map(([id, { tests }]) => [id, unique([...tests, ...triedFor(state, id)])]));
