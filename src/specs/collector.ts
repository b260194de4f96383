import type { Spec, SpecRequirement, SpecTask } from '../core/planning/spec.ts';
import { oneLine, unique } from '../core/text.ts';
import type { Data } from './data.ts';
import { MAX_TASKS, tooManyTasks } from './limits.ts';
import { pathsIn } from './paths.ts';
import { type Status, statusOf } from './status.ts';
import { traitsIn } from './traits.ts';

export type TaskDraft = Pick<SpecTask, 'id' | 'title' | 'lines'> & Partial<SpecTask> & { data?: Data };

const MAX_ID_LENGTH = 110;

/**
 * Collects what readers find. Readers give line numbers in the current file, and this converts them to lines of the
 * whole spec's text.
 */
export class Collector {
  title = '';
  prepared: Spec['prepared'];
  issue: Spec['issue'];
  readonly tasks = new Map<string, SpecTask>();
  readonly requirements = new Map<string, SpecRequirement>();
  readonly warnings: string[] = [];
  /** Other names that a dependency may use for tasks. For example, a plan's id stands for its last task. */
  readonly aliases = new Map<string, string[]>();
  /** For each task, the others that it names in words that Loki did not understand. */
  readonly mentions = new Map<SpecTask, Set<SpecTask>>();
  readonly withDerivedIds = new Set<SpecTask>();
  /** The tasks of the current file, each with its lines there, or with its value in JSON or YAML. */
  readonly sources = new Map<SpecTask, number[] | Data>();
  /** The lines of the current file that a reader used, and those among them whose boxes it took into account. */
  readonly readLines = new Set<number>();
  readonly taskLines = new Set<number>();
  private readonly places = new Map<SpecTask, string>();
  private readonly repeats = new Map<string, number>();
  private name = '';
  private offset = 0;

  open(name: string, firstLine: number): void {
    this.name = name;
    this.offset = firstLine - 1;
    this.sources.clear();
    this.readLines.clear();
    this.taskLines.clear();
  }

  warn(line: number, text: string): void {
    this.warnings.push(`${this.name} line ${line}: ${text}`);
  }

  warnAbout(task: SpecTask, text: string): void {
    this.warnings.push(`${this.places.get(task)}: ${text}`);
  }

  mention(task: SpecTask, other: SpecTask): void {
    if (!this.mentions.get(task)?.add(other)) this.mentions.set(task, new Set([other]));
  }

  /** Notes that the boxes on these lines belong to a task, although they are no tasks themselves. */
  takeBoxes(lines: number[]): void {
    this.place(lines);
    for (const line of lines) this.taskLines.add(line);
  }

  /** What a task's field for its state means. An unknown word leaves the task open, with a warning. */
  status(id: string, { text, line }: Data): Status {
    const status = statusOf(text);
    if (!status) this.warn(line, `${id} has the unknown status "${oneLine(text, 40)}", so it is open.`);
    return status ?? { done: false, traits: [] };
  }

  /** An id that the reader made up may repeat without a warning. */
  addTask({ data, ...draft }: TaskDraft, isIdDerived = false): SpecTask {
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
    this.sources.set(task, data ?? draft.lines);
    if (isIdDerived) this.withDerivedIds.add(task);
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
