import { matcher } from '../paths.ts';
import { reachable } from './graph.ts';
import type { Plan, Task } from './plan.ts';

/** Reports each reference that is not among `files`, and that no earlier task may write. */
export function referenceProblems({ tasks }: Plan, files: readonly string[]): string[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return tasks.flatMap((task) =>
    (task.references ?? [])
      .filter((reference) => {
        const names = [reference, reference.replace(/^(\.\/)+|(:\d[\d:-]*|#[^/]*)$/g, '')];
        if (files.some(matcher(names))) return false;
        const earlier = pathsBefore(task, byId);
        return !names.some(matcher(earlier)) && !earlier.some(matcher(names));
      })
      .map(
        (reference) =>
          `Task ${task.id} refers to ${reference}, which does not exist, and no task that it depends on writes it.`,
      ),
  );
}

const pathsBefore = (task: Task, byId: ReadonlyMap<string, Task>): string[] =>
  reachable(task.dependsOn, (id) => byId.get(id)?.dependsOn ?? []).flatMap((id) => byId.get(id)?.paths ?? []);
