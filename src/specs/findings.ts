import type { Spec, SpecRequirement, SpecTask } from '../core/planning/spec.ts';
import { oneLine, unique } from '../core/text.ts';
import { MAX_TASKS, tooManyTasks } from './limits.ts';
import { pathsIn, traitsIn } from './words.ts';

export type TaskDraft = Pick<SpecTask, 'id' | 'title' | 'lines'> & Partial<SpecTask>;

const MAX_ID_LENGTH = 110;

/**
 * Collects what readers find. Readers give line numbers in the current file, and this converts them to lines of the
 * whole spec's text.
 */
export class Findings {
  title = '';
  prepared: Spec['prepared'];
  issue: Spec['issue'];
  readonly tasks = new Map<string, SpecTask>();
  readonly requirements = new Map<string, SpecRequirement>();
  readonly warnings: string[] = [];
  /** Other names that a dependency may use for tasks. For example, a plan's id stands for its last task. */
  readonly aliases = new Map<string, string[]>();
  /** The lines of the current file that a reader used, and those among them where a task starts. */
  readonly readLines = new Set<number>();
  readonly taskLines = new Set<number>();
  private readonly places = new Map<SpecTask, string>();
  private readonly repeats = new Map<string, number>();
  private name = '';
  private offset = 0;

  open(name: string, firstLine: number): void {
    this.name = name;
    this.offset = firstLine - 1;
    this.readLines.clear();
    this.taskLines.clear();
  }

  warn(line: number, text: string): void {
    this.warnings.push(`${this.name} line ${line}: ${text}`);
  }

  warnAbout(task: SpecTask, text: string): void {
    this.warnings.push(`${this.places.get(task)}: ${text}`);
  }

  /** An id that the reader made up may repeat without a warning. */
  addTask(draft: TaskDraft, isIdDerived = false): SpecTask {
    if (this.tasks.size >= MAX_TASKS) throw tooManyTasks(this.name);
    const [line = 1] = draft.lines;
    const title = oneLine(draft.title, Infinity);
    const task: SpecTask = {
      done: false,
      finished: false,
      parent: null,
      dependsOn: [],
      after: [],
      detail: '',
      acceptance: [],
      verify: [],
      ...draft,
      id: this.freeId(draft.id, this.tasks, isIdDerived ? null : line),
      title,
      lines: this.place(draft.lines),
      requirements: unique(draft.requirements ?? []),
      paths: draft.paths ?? pathsIn(`${title}\n${draft.detail ?? ''}`),
      traits: unique([...(draft.traits ?? []), ...traitsIn(title)]),
    };
    if (title === '') this.warn(line, `${task.id} has no title.`);
    this.tasks.set(task.id, task);
    this.taskLines.add(line);
    this.places.set(task, `${this.name} line ${line}`);
    return task;
  }

  addRequirement(wanted: string, text: string, lines: number[]): void {
    const id = this.freeId(wanted, this.requirements, lines[0] ?? 1);
    this.requirements.set(id, { id, text: oneLine(text, Infinity), lines: this.place(lines) });
  }

  private place(lines: number[]): number[] {
    for (const line of lines) this.readLines.add(line);
    return lines.map((line) => line + this.offset);
  }

  private freeId(given: string, taken: ReadonlyMap<string, unknown>, line: number | null): string {
    const wanted = oneLine(given, MAX_ID_LENGTH).replace(/\p{C}/gu, '?') || '?';
    let id = wanted;
    while (taken.has(id)) {
      const repeat = (this.repeats.get(wanted) ?? 1) + 1;
      this.repeats.set(wanted, repeat);
      id = `${wanted}~${repeat}`;
    }
    if (id !== wanted && line !== null) this.warn(line, `the id ${wanted} is used twice, so this one is ${id}.`);
    return id;
  }
}
