import { unique } from '../text.ts';
import { originalIdOf } from './affected.ts';
import { reachable } from './graph.ts';
import { importedWork } from './imported.ts';
import type { Plan, Task } from './plan.ts';
import type { Spec } from './spec.ts';

/**
 * Repairs dependencies after a revision. A dependency on a replaced task moves to its replacement, and one on a dropped
 * task moves to that task's own dependencies.
 */
export function relinked(tasks: readonly Task[], plan: Plan, landed: ReadonlySet<string>, spec: Spec): Task[] {
  const imported = new Map(importedWork(spec).units.map(({ id, dependsOn }) => [id, dependsOn]));
  const names = new Map([...plan.tasks, ...tasks].map((task) => [task.id, originalIdOf(task)]));
  const nameFor = (id: string): string => names.get(id) ?? id;
  const old = byName(plan.tasks);
  const now = byName(tasks);
  const successors = (ids: readonly string[]): string[] => {
    const dropped = (name: string): Task[] => (now.has(name) ? [] : (old.get(name) ?? []));
    const wanted = reachable(ids.map(nameFor), (name) => dropped(name).flatMap((task) => task.dependsOn.map(nameFor)));
    return wanted.flatMap((name) => now.get(name)?.map(({ id }) => id) ?? (old.has(name) ? [] : name));
  };
  return tasks.map((task) => {
    if (landed.has(task.id)) return { ...task, dependsOn: task.dependsOn.filter((id) => landed.has(id)) };
    const name = originalIdOf(task);
    const isSibling = (id: string): boolean => nameFor(id) === name;
    // Among imported tasks, only the new spec gives the order.
    const own = task.dependsOn.filter((id) => !isSibling(id) && !(imported.has(name) && imported.has(nameFor(id))));
    const others = successors([...(imported.get(name) ?? []), ...own]).filter((id) => !isSibling(id));
    const siblings = task.dependsOn.filter((id) => now.get(name)?.some((other) => other.id === id));
    return { ...task, dependsOn: unique([...siblings, ...others]) };
  });
}

function byName(tasks: readonly Task[]): Map<string, Task[]> {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) if (!groups.get(originalIdOf(task))?.push(task)) groups.set(originalIdOf(task), [task]);
  return groups;
}
