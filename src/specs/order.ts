// The order that a plan's format implies, which readers record in each task's `after`.
import type { SpecTask } from '../core/planning/spec.ts';

const MAX_JOIN_WIDTH = 8;

export const inFileOrder = (tasks: Iterable<SpecTask>): SpecTask[] =>
  [...tasks].sort((a, b) => (a.lines[0] ?? 0) - (b.lines[0] ?? 0));

/**
 * Makes each step wait for the one before. Between two wide steps, one task runs first and the rest wait for it, so the
 * number of edges stays linear.
 */
export function chain(steps: readonly SpecTask[][]): void {
  let before: string[] = [];
  for (const step of steps) {
    const [first] = step;
    if (!first) continue;
    const isWide = Math.min(before.length, step.length) > MAX_JOIN_WIDTH;
    for (const task of step) task.after = isWide && task !== first ? [first.id] : [...before];
    before = step.map(({ id }) => id);
  }
}

export const chainOneByOne = (tasks: readonly SpecTask[]): void => chain(tasks.map((task) => [task]));

/** Tasks of one rank share a step, lowest rank first. */
export function stepsByRank(ranked: readonly (readonly [number, SpecTask])[]): SpecTask[][] {
  const steps = new Map<number, SpecTask[]>();
  for (const [rank, task] of ranked.toSorted(([a], [b]) => a - b)) {
    if (!steps.get(rank)?.push(task)) steps.set(rank, [task]);
  }
  return [...steps.values()];
}
