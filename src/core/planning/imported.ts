// Turns a spec's own task list into the tasks that are left to build.
import { LokiError } from '../errors.ts';
import type { RunState } from '../run/state.ts';
import { listSome, oneLine, unique } from '../text.ts';
import { inOrder } from './graph.ts';
import type { Plan } from './plan.ts';
import type { Spec, SpecTask, TaskTrait } from './spec.ts';
import { TaskTree } from './task-tree.ts';

/** One task for a builder. */
export interface Unit
  extends Pick<SpecTask, 'id' | 'title' | 'detail' | 'dependsOn' | 'acceptance' | 'paths' | 'lines'> {
  /** The requirements that the task cites and the spec declares. */
  requirements: string[];
  /** Its parents, nearest first. */
  above: string[];
  /** The "write a failing test" tasks that were merged into this one. */
  joined: string[];
}

export interface ImportedWork {
  tree: TaskTree;
  units: Unit[];
  setAside: Plan['setAside'];
}

const NOT_BUILT: [TaskTrait, string][] = [
  ['cancelled', 'is cancelled.'],
  ['deferred', 'is deferred.'],
  ['manual', 'is a manual step. It is not done: a person must do it.'],
  ['optional', 'is optional.'],
  ['checkpoint', "is a checkpoint: what follows it starts once what precedes it has passed the project's checks."],
];

export const isTrusted = ({ finished, traits }: SpecTask): boolean => finished && !traits.includes('cancelled');

export const takenOnTrust = ({ spec }: RunState): SpecTask[] => spec.tasks.filter(isTrusted);

export function importedWork(spec: Spec): ImportedWork {
  const tree = new TaskTree(spec.tasks);
  const whyNot = (task: SpecTask): string | undefined =>
    NOT_BUILT.find(([trait]) => tree.line(task).some(({ traits }) => traits.includes(trait)))?.[1];
  const unticked = tree.tasks.filter((task) => !isTrusted(task));
  const open = tree.leaves.filter((task) => !task.finished && !whyNot(task));
  const isOpen = new Set(open);
  const setAside = unticked
    .filter(({ id }) => !tree.leavesOf(id).some((leaf) => isOpen.has(leaf)))
    .map((task) => ({
      lines: task.lines.slice(0, 1),
      reason: `${task.id} (${oneLine(task.title, 60)}) ${whyNot(task) ?? 'has no subtask left to build.'}`,
    }));

  const hosts = new Map(open.map((task, at) => [task, isRed(task) ? hostOf(task, open, at) : undefined]));
  const isBuilt = (task: SpecTask): boolean => isOpen.has(task) && !hosts.get(task);
  const declared = new Set(spec.requirements.map(({ id }) => id));
  const units = open.filter(isBuilt).map((task): Unit => {
    const tests = open.filter((test) => hosts.get(test) === task);
    const own = [task, ...tests];
    const above = tree.line(task).slice(1);
    const dependsOn = [
      ...tree.waitsFor(task, isBuilt),
      ...tests
        .flatMap((test) => tree.waitsFor(test, isBuilt))
        .filter((other) => open.indexOf(other) < open.indexOf(task)),
    ];
    return {
      id: task.id,
      title: task.title || task.id,
      detail: detailOf(task, above, tests),
      dependsOn: unique(dependsOn.map(({ id }) => id)),
      requirements: unique([...own, ...above].flatMap((one) => one.requirements)).filter((id) => declared.has(id)),
      acceptance: own.flatMap(({ acceptance }) => acceptance),
      paths: unique(own.flatMap(({ paths }) => paths)),
      lines: own.flatMap(({ lines }) => lines),
      above: above.map(({ id }) => id),
      joined: tests.map(({ id }) => id),
    };
  });
  return { tree, units, setAside };
}

const isRed = ({ traits }: SpecTask): boolean => traits.includes('failing-test');

const stems = ({ paths }: SpecTask): string[] =>
  paths.map((file) => file.replace(/^.*\/(test_)?|([._-](test|spec))?\.\w+$/g, '')).filter(Boolean);

/**
 * The task that makes a failing test pass. In doubt it picks a later task, as an earlier one might be unable to pass
 * the test.
 */
function hostOf(test: SpecTask, open: readonly SpecTask[], at: number): SpecTask | undefined {
  const later = open.slice(at + 1).filter((task) => !isRed(task));
  const first = open.findIndex((task, index) => index > at && !isRed(task));
  const end = open.findIndex((task, index) => index > first && isRed(task));
  const own = stems(test);
  const stretch = open.slice(at + 1, end < 0 ? undefined : end).filter((task) => !isRed(task));
  const isAlone = ![open[at - 1], open[at + 1]].some((task) => task && isRed(task));
  return (
    later.find(({ dependsOn }) => dependsOn.includes(test.id)) ??
    later.find((task) => stems(task).some((stem) => own.includes(stem))) ??
    stretch.findLast(({ requirements }) => requirements.some((id) => test.requirements.includes(id))) ??
    stretch.at(isAlone ? 0 : -1)
  );
}

function detailOf(task: SpecTask, above: readonly SpecTask[], tests: readonly SpecTask[]): string {
  const whole = ({ id, title, detail }: SpecTask): string => `${id}: ${title}\n${detail}`.trim();
  return [
    task.detail,
    ...task.verify.map((check) => `Its plan checks it with: ${check}`),
    ...(isRed(task) ? ['Its tests must pass when it ends, so it also builds what they test.'] : []),
    ...tests.map((test) => `It also does this, and makes the tests pass. ${whole(test)}`),
    ...above.map((parent) => [`It is part of ${whole(parent)}`, ...parent.acceptance].join('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Throws if the spec's own tasks cannot be built as they stand. */
export function refuseUnbuildable(spec: Spec): void {
  const { tree, units } = importedWork(spec);
  const name = spec.source ?? 'the spec';
  const unknown = tree.tasks
    .filter(({ finished, traits }) => !finished && !traits.includes('cancelled'))
    .flatMap(({ id, dependsOn }) => dependsOn.filter((on) => !tree.has(on)).map((on) => `${id} depends on ${on}`));
  if (unknown.length > 0) {
    throw new LokiError(
      `In ${name}, ${listSome(unknown)}, but there is no such task.`,
      'Correct or remove the dependency, or name the folder that holds the whole plan. Nothing was spent on it.',
    );
  }
  const placed = new Set(inOrder(units));
  const stuck = units.filter((unit) => !placed.has(unit)).map(({ id }) => id);
  if (stuck.length > 0) {
    throw new LokiError(
      `In ${name}, a cycle of dependencies holds up ${listSome(stuck, 10)}.`,
      'Remove one dependency of the cycle. Nothing was spent on it.',
    );
  }
  // Any spec with a checkbox is read as a checklist, so its other list items may still be work to do.
  const hasOtherWork = spec.format === 'checklist' && spec.items.length > 0;
  if (tree.tasks.length > 0 && units.length === 0 && !hasOtherWork) {
    const state = tree.leaves.every(isTrusted) ? 'already ticked as done' : 'ticked, or is not for an agent to build';
    throw new LokiError(
      `Every task in ${name} is ${state}, so there is nothing to build.`,
      'Untick a task or add one; `loki spec show` lists them. `loki verify` checks work that exists. Nothing was spent on it.',
    );
  }
}
