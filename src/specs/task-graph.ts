import type { SpecTask } from '../core/planning/spec.ts';
import { listSome, unique } from '../core/text.ts';
import type { Collector } from './collector.ts';

/** Resolves dependencies once every file is read, and warns of unknown ids and cycles. */
export function resolveTaskGraph(collector: Collector): void {
  const { tasks, aliases } = collector;
  for (const task of tasks.values()) {
    const meant = (id: string): string[] | undefined => aliases.get(id)?.filter((other) => other !== task.id);
    task.dependsOn = unique(task.dependsOn.flatMap((id) => (tasks.has(id) ? id : (meant(id) ?? id))));
    const unknown = task.dependsOn.filter((id) => !tasks.has(id));
    if (unknown.length > 0) collector.warnAbout(task, `${task.id} depends on ${listSome(unknown)}, not in this spec.`);
    const cited =
      collector.requirements.size > 0 ? task.requirements.filter((id) => !collector.requirements.has(id)) : [];
    if (cited.length > 0) collector.warnAbout(task, `${task.id} cites ${listSome(cited)}, not among the requirements.`);
  }
  markFinished(collector);
  orderMentions(collector, sortTopologically(collector));
}

/**
 * A task that names another may need it, or be needed by it. So the two do not run together, and the one that the plan
 * puts first stays first. The new edges follow `sorted`, so they make no cycle.
 */
function orderMentions(collector: Collector, sorted: readonly SpecTask[]): void {
  const starts = new Map([...sorted.entries()].reverse().map(([at, task]) => [task, at]));
  const ends = new Map(sorted.map((task, at) => [task, at]));
  const isBefore = (first: SpecTask, second: SpecTask): boolean => (ends.get(first) ?? 0) < (starts.get(second) ?? 0);
  const declares = (task: SpecTask | undefined, other: SpecTask): boolean =>
    task !== undefined &&
    (task.dependsOn.includes(other.id) || declares(collector.tasks.get(task.parent ?? ''), other));
  for (const [task, named] of collector.mentions) {
    const others = [...named].filter((other) => !declares(task, other) && !declares(other, task));
    for (const other of others) {
      if (isBefore(other, task)) task.after.push(other.id);
      else if (isBefore(task, other)) other.after.push(task.id);
    }
    const ids = others.filter((other) => !(task.done && other.done)).map(({ id }) => id);
    if (ids.length === 0) continue;
    const names = `task ${task.id} names ${ids.length > 1 ? 'tasks' : 'task'} ${listSome(ids)}`;
    collector.warnAbout(task, `${names}, but not as a dependency that Loki can read. They run one after another.`);
  }
  for (const task of collector.tasks.values()) task.after = unique(task.after);
}

function markFinished(collector: Collector): void {
  const unfinished = new Set<string | null>();
  for (const task of [...collector.tasks.values()].reverse()) {
    task.finished = task.done && !unfinished.has(task.id);
    if (task.done && !task.finished) collector.warnAbout(task, `${task.id} is marked done, but has open subtasks.`);
    const isNeeded = !task.traits.some((trait) => ['optional', 'cancelled', 'deferred'].includes(trait));
    if (isNeeded && !task.finished) unfinished.add(task.parent);
  }
}

/**
 * A task's start or end, as a node in the dependency graph. `implied` is the part of `waits` that comes only from
 * `after`.
 */
interface Point {
  task: SpecTask;
  waits: Set<Point>;
  implied: Set<Point>;
  next: Point[];
}

function pointsOf(tasks: ReadonlyMap<string, SpecTask>): Point[] {
  const newPoint = (task: SpecTask): Point => ({ task, waits: new Set(), implied: new Set(), next: [] });
  const spans = new Map([...tasks].map(([id, task]) => [id, { start: newPoint(task), end: newPoint(task) }]));
  const link = (later: Point, earlier: Point | undefined, isImplied = false): void => {
    if (!earlier || later.waits.has(earlier)) return;
    later.waits.add(earlier);
    if (isImplied) later.implied.add(earlier);
    earlier.next.push(later);
  };
  for (const { start, end } of spans.values()) {
    const { parent, dependsOn, after } = start.task;
    const above = parent === null ? undefined : spans.get(parent);
    link(end, start);
    link(start, above?.start);
    if (above) link(above.end, end);
    for (const id of dependsOn) link(start, spans.get(id)?.end);
    for (const id of after) link(start, spans.get(id)?.end, true);
  }
  return [...spans.values()].flatMap(({ start, end }) => [start, end]);
}

/**
 * Sorts the graph topologically. Where a cycle blocks that, implied edges are dropped. A cycle of declared dependencies
 * gets a warning. Each task is returned twice, where it starts and where it ends. Free tasks keep the order of the file.
 */
function sortTopologically(collector: Collector): SpecTask[] {
  const left = new Set(pointsOf(collector.tasks));
  const places = new Map([...left].map((point, at) => [point, at]));
  const ready = [...left].filter(({ waits }) => waits.size === 0);
  const sorted: SpecTask[] = [];
  while (left.size > 0) {
    ready.sort((a, b) => (places.get(b) ?? 0) - (places.get(a) ?? 0));
    const point = ready.pop() ?? breakCycle(left, collector);
    if (!left.delete(point)) continue;
    sorted.push(point.task);
    for (const later of point.next) if (later.waits.delete(point) && later.waits.size === 0) ready.push(later);
  }
  return sorted;
}

/** Follows declared dependencies until it finds a point that waits only on implied ones, or meets a cycle. */
function breakCycle(left: ReadonlySet<Point>, collector: Collector): Point {
  const first = (among: ReadonlySet<Point>): Point => among.values().next().value as Point;
  const trail = new Set<Point>();
  let point = first(left);
  while (!trail.has(point)) {
    trail.add(point);
    const declared = [...point.waits].find((earlier) => !point.implied.has(earlier));
    if (!declared) {
      const dropped = new Set([...point.waits].map(({ task }) => task.id));
      point.task.after = point.task.after.filter((id) => !dropped.has(id));
      return point;
    }
    point = declared;
  }
  const path = [...trail];
  const ids = unique(path.slice(path.indexOf(point)).map(({ task }) => task.id));
  collector.warnAbout(point.task, `the dependencies of ${listSome(ids, 10)} form a cycle.`);
  return point;
}
