import type { SpecTask } from './spec.ts';

/** The tasks of a spec as the tree that they form. */
export class TaskTree {
  readonly leaves: SpecTask[];
  private readonly byId: Map<string, SpecTask>;
  private readonly below = new Map<string, SpecTask[]>();

  constructor(readonly tasks: readonly SpecTask[]) {
    this.byId = new Map(tasks.map((task) => [task.id, task]));
    const parents = new Set(tasks.map(({ parent }) => parent));
    this.leaves = tasks.filter(({ id }) => !parents.has(id));
    for (const leaf of this.leaves) {
      for (const { id } of this.line(leaf)) if (!this.below.get(id)?.push(leaf)) this.below.set(id, [leaf]);
    }
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  /** The task, its parent, and so on upwards. */
  line(task: SpecTask): SpecTask[] {
    const parent = task.parent === null ? undefined : this.byId.get(task.parent);
    return parent ? [task, ...this.line(parent)] : [task];
  }

  leavesOf(id: string): SpecTask[] {
    return this.below.get(id) ?? [];
  }

  /**
   * The nearest leaves that this one waits for and that pass `counts`. Dependencies are followed through the other
   * leaves.
   */
  waitsFor(leaf: SpecTask, counts: (task: SpecTask) => boolean): SpecTask[] {
    const direct = (task: SpecTask): SpecTask[] =>
      this.line(task).flatMap(({ dependsOn, after }) => [...dependsOn, ...after].flatMap((id) => this.leavesOf(id)));
    const before = new Set(direct(leaf));
    for (const task of before) if (!counts(task)) for (const next of direct(task)) before.add(next);
    return [...before].filter(counts);
  }
}
