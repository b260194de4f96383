import { isTestFile } from '../../core/checks/file-roles.ts';
import { matcher } from '../../core/paths.ts';
import { NO_CHANGE, ruleOn } from '../../core/planning/amend.ts';
import type { AddedTask } from '../../core/planning/plan.ts';
import { landedPin, tasksWith, tipOf } from '../../core/run/state.ts';
import { unique } from '../../core/text.ts';
import type { Run } from '../run.ts';
import { judgingCommands } from './amendments.ts';

type Outline = Pick<AddedTask, 'id' | 'origin' | 'title' | 'acceptance' | 'paths'> & Partial<AddedTask>;

/** Adds a task of the engine's own. Its id gives way to the planner's. */
export function addTask({ state, journal }: Run, outline: Outline): void {
  let { id } = outline;
  while (state.tasks.has(id)) id += '+';
  const usual = {
    requirements: [],
    dependsOn: [],
    changesTests: [],
    adds: [],
    category: 'general' as const,
    designCritical: false,
  };
  const task = { ...usual, persona: 'builder', findings: [], mostAttempts: null, ...outline, id };
  journal.record({ type: 'task.added', task });
}

/**
 * Where a task that fixes landed work may write: wherever the tasks that wrote these files could, and in the
 * files themselves if a rule would grant them.
 * It may also rework the tests that this run brought, but not the base's, nor those that pin behaviour.
 */
export async function pathsForFix(
  { state, repo }: Run,
  files: readonly string[],
): Promise<Pick<AddedTask, 'paths' | 'changesTests'>> {
  const landed = tasksWith(state, 'done').filter(({ origin }) => origin === 'plan');
  const owners = landed.filter(({ paths }) => files.some(matcher(paths)));
  const start = landedPin(state)?.commit ?? state.manifest.base;
  const [before, changed] = await Promise.all([repo.list(start), repo.changed(start, tipOf(state))]);
  const planned = (owners.length > 0 ? owners : landed).flatMap((task) => task.paths);
  const around = { paths: planned, held: [], existing: new Set(before.keys()), changed: [], isTestsOnly: false };
  const asked = { ...NO_CHANGE, paths: files.filter((file) => before.has(file)) };
  const paths = unique([...planned, ...ruleOn(asked, { ...around, commands: judgingCommands(state) }).granted]);
  return {
    paths,
    changesTests: changed.filter((file) => isTestFile(file) && !before.has(file)).filter(matcher(paths)),
  };
}
