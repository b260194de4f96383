import { unique } from '../text.ts';
import type { Task } from './plan.ts';

/**
 * Sorts tasks so that dependencies come first, and otherwise keeps their order. It leaves out tasks that are in a cycle
 * or depend on one.
 */
export function inOrder<T extends Pick<Task, 'id' | 'dependsOn'>>(tasks: readonly T[]): T[] {
  const known = new Set(tasks.map((task) => task.id));
  const placed = new Map<string, T>();
  for (let size = -1; size < placed.size; ) {
    size = placed.size;
    for (const task of tasks) {
      if (!placed.has(task.id) && task.dependsOn.every((id) => placed.has(id) || !known.has(id))) {
        placed.set(task.id, task);
      }
    }
  }
  return [...placed.values()];
}

export interface Position {
  /** The requirements that this task is the last to serve, and so must prove. */
  due: string[];
  /** Its dependencies, and the other tasks that serve what it must prove. */
  after: string[];
  /** The length of the longest chain of tasks that it starts. */
  chain: number;
}

/**
 * Finds each task's position. `landed` tasks are sorted first, so that a task that a revised plan adds to a requirement
 * must still prove it.
 */
export function positions(tasks: readonly Task[], landed: ReadonlySet<string> = new Set()): Map<string, Position> {
  const ordered = inOrder(tasks).sort((a, b) => Number(landed.has(b.id)) - Number(landed.has(a.id)));
  const servingTasks = new Map<string, Task[]>();
  for (const task of ordered) {
    for (const id of unique(task.requirements)) servingTasks.set(id, [...(servingTasks.get(id) ?? []), task]);
  }
  // Research writes no tests, so it proves a requirement only if nothing else serves it.
  for (const [id, all] of servingTasks) {
    const builder = all.findLastIndex(({ category }) => category !== 'research');
    if (builder >= 0) servingTasks.set(id, all.slice(0, builder + 1));
  }
  const result = new Map<string, Position>();
  for (const task of ordered) {
    const due = unique(task.requirements).filter((id) => servingTasks.get(id)?.at(-1) === task);
    const others = due.flatMap((id) => servingTasks.get(id)?.slice(0, -1) ?? []);
    const after = unique([...task.dependsOn, ...others.map(({ id }) => id)]);
    result.set(task.id, { due, after, chain: 1 });
  }
  for (const { after, chain } of [...result.values()].reverse()) {
    for (const id of after) {
      const earlier = result.get(id);
      if (earlier) earlier.chain = Math.max(earlier.chain, chain + 1);
    }
  }
  return result;
}

/** These ids and all that can be reached from them through `next`, nearest first. */
export function reachable(ids: Iterable<string>, next: (id: string) => readonly string[]): string[] {
  const found = new Set(ids);
  for (const id of found) for (const other of next(id)) found.add(other);
  return [...found];
}
