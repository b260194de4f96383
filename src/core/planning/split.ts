// The rule for a builder's proposal to replace its task with smaller ones.

import type { ProposedPart } from '../agents/replies.ts';
import { isLokiFile } from '../checks/file-roles.ts';
import { isGlob, leavesRepository, matcher, tidy } from '../paths.ts';
import { listSome, unique } from '../text.ts';
import { inOrder } from './graph.ts';
import type { Plan, Task } from './plan.ts';

const MAX_PARTS = 5;

export type SplitRuling =
  | { problems: string[] }
  /** `growth` says what goes beyond the task, which only a person may grant. */
  | { plan: Plan; parts: Task[]; growth: string[] };

/** Validates a proposed split. `task` includes its amendments. */
export function ruleOnSplit(
  plan: Plan,
  task: Task,
  proposed: readonly ProposedPart[],
  attemptsLeft: number,
): SplitRuling {
  const whole = plan.tasks.find(({ id }) => id === task.id);
  if (!whole || whole.lineage) return { problems: ['Only a task of the plan can be split, and only once.'] };
  if (proposed.length < 2 || proposed.length > MAX_PARTS)
    return { problems: [`A split has 2 to ${MAX_PARTS} parts, and this has ${proposed.length}.`] };

  const drafts = proposed.map((part, index): Task => {
    const dependsOn = part.dependsOn.filter((id) => !whole.dependsOn.includes(id) || proposed.some((p) => p.id === id));
    const { changesTests } = task;
    return { ...whole, ...part, id: part.id ?? String(index + 1), dependsOn, changesTests };
  });
  const problems = faultsOf(task, drafts);
  if (problems.length > 0) return { problems };

  const beyond = ({ paths }: Task): string[] => paths.filter((path) => !isWithin(tidy(path), task.paths));
  const parts = numbered(plan, whole, inOrder(drafts)).map(
    (part): Task => ({ ...part, lineage: { whole, mostAttempts: attemptsLeft, grantedPaths: beyond(part) } }),
  );
  const growth = parts.flatMap((part) => [
    ...beyond(part).map((path) => `${part.id} would write ${path}, which is outside the paths of ${task.id}`),
    ...(part.requirements.length === 0 ? [`${part.id} serves no requirement`] : []),
  ]);
  return { plan: { ...plan, tasks: replaced(plan.tasks, whole, parts) }, parts, growth };
}

function faultsOf(task: Task, parts: readonly Task[]): string[] {
  const ids = parts.map(({ id }) => id);
  if (unique(ids).length < ids.length) return ['Two parts have the same id.'];
  const dropped = task.requirements.filter((id) => !parts.some(({ requirements }) => requirements.includes(id)));
  return [
    ...(dropped.length > 0 ? [`No part serves ${listSome(dropped)}.`] : []),
    ...(inOrder(parts).length < parts.length ? ['The parts depend on each other in a cycle.'] : []),
    ...parts.flatMap((part) =>
      [
        ...(part.acceptance.length > 0 ? [] : ['has no acceptance criteria']),
        ...(part.paths.length > 0 ? [] : ['has no paths to write']),
        ...part.paths.filter(leavesRepository).map((path) => `has the path ${path}, outside the repository`),
        ...part.dependsOn.filter((id) => !ids.includes(id)).map((id) => `depends on ${id}, which is no part`),
        ...part.requirements
          .filter((id) => !task.requirements.includes(id))
          .map((id) => `serves ${id}, which is no requirement of ${task.id}`),
      ].map((fault) => `Part ${part.id} ${fault}.`),
    ),
  ];
}

/** Gives the parts their ids. Loki chooses them, so that no part inherits another task's history. */
function numbered(plan: Plan, whole: Task, parts: readonly Task[]): Task[] {
  const idOf = (draft: string): string => {
    let id = `${whole.id}.${parts.findIndex((part) => part.id === draft) + 1}`;
    while (plan.tasks.some((task) => task.id === id)) id += '+';
    return id;
  };
  return parts.map((part) => ({
    ...part,
    id: idOf(part.id),
    dependsOn: [...whole.dependsOn, ...part.dependsOn.map(idOf)],
  }));
}

function replaced(tasks: readonly Task[], whole: Task, parts: Task[]): Task[] {
  const ids = parts.map(({ id }) => id);
  return tasks.flatMap((task) =>
    task === whole ? parts : { ...task, dependsOn: task.dependsOn.flatMap((id) => (id === whole.id ? ids : id)) },
  );
}

/** A placeholder name that only a wildcard can match. */
const ANY = '§'.repeat(40);

/** Whether every file that the pattern matches is among these paths. */
function isWithin(pattern: string, paths: readonly string[]): boolean {
  if (paths.map(tidy).includes(pattern)) return true;
  if (isLokiFile(pattern)) return false;
  const mayBeFolder = !isGlob(pattern) && !/\.[^/]+$/.test(pattern);
  const widest = (mayBeFolder ? `${pattern}/**` : pattern).replaceAll('**', Array(12).fill(ANY).join('/'));
  return matcher(paths)(widest.replace(/[*?]/g, ANY));
}
