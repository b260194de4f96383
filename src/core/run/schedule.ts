import { overlap } from '../paths.ts';
import type { RunState, TaskState } from './state.ts';

/**
 * The tasks to start now, longest remaining chain first. A task can start if its dependencies have landed and its paths
 * overlap no running task's. `parked` tasks are waiting for a person.
 */
export function schedule(
  state: RunState,
  { running, parked, slots }: { running: readonly TaskState[]; parked: ReadonlySet<string>; slots: number },
): TaskState[] {
  const isSettled = (id: string): boolean => ['done', 'skipped'].includes(state.tasks.get(id)?.status ?? 'done');
  const ready = [...state.tasks.values()]
    .filter((task) => task.status === 'pending' || task.status === 'running')
    .filter((task) => !running.includes(task) && !parked.has(task.id) && task.after.every(isSettled))
    .sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running') || b.chain - a.chain);

  const chosen: TaskState[] = [];
  for (const task of ready) {
    if (chosen.length >= slots) break;
    if (![...running, ...chosen].some((other) => overlap(other.paths, task.paths))) chosen.push(task);
  }
  return chosen;
}
