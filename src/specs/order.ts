import type { SpecTask } from '../core/planning/spec.ts';
import { listSome, unique } from '../core/text.ts';
import type { Findings } from './findings.ts';

const WIDEST_JOIN = 8;

export const inFileOrder = (tasks: Iterable<SpecTask>): SpecTask[] =>
  [...tasks].sort((a, b) => (a.lines[0] ?? 0) - (b.lines[0] ?? 0));

/** Makes each step wait for the one before. Between two wide steps one task goes first, to keep the edges linear. */
export function chain(steps: readonly SpecTask[][]): void {
  let before: string[] = [];
  for (const step of steps) {
    const [first] = step;
    if (!first) continue;
    const isWide = Math.min(before.length, step.length) > WIDEST_JOIN;
    for (const task of step) task.after = isWide && task !== first ? [first.id] : [...before];
    before = step.map(({ id }) => id);
  }
}

/** Tasks of one rank share a step, lowest rank first. */
export function stepsByRank(ranked: readonly (readonly [number, SpecTask])[]): SpecTask[][] {
  const steps = new Map<number, SpecTask[]>();
  for (const [rank, task] of ranked.toSorted(([a], [b]) => a - b)) {
    if (!steps.get(rank)?.push(task)) steps.set(rank, [task]);
  }
  return [...steps.values()];
}

/** Once every file is read: resolves the edges, and warns of what does not add up. */
export function settle(findings: Findings): void {
  const { tasks, aliases } = findings;
  for (const task of tasks.values()) {
    const meant = (id: string): string[] | undefined => aliases.get(id)?.filter((other) => other !== task.id);
    task.dependsOn = unique(task.dependsOn.flatMap((id) => (tasks.has(id) ? id : (meant(id) ?? id))));
    const unknown = task.dependsOn.filter((id) => !tasks.has(id));
    if (unknown.length > 0) findings.warnAbout(task, `${task.id} depends on ${listSome(unknown)}, not in this spec.`);
    const cited =
      findings.requirements.size > 0 ? task.requirements.filter((id) => !findings.requirements.has(id)) : [];
    if (cited.length > 0) findings.warnAbout(task, `${task.id} cites ${listSome(cited)}, not among the requirements.`);
  }
  markFinished(findings);
  breakCycles(findings);
}

function markFinished(findings: Findings): void {
  const unfinished = new Set<string | null>();
  for (const task of [...findings.tasks.values()].reverse()) {
    task.finished = task.done && !unfinished.has(task.id);
    if (task.done && !task.finished) findings.warnAbout(task, `${task.id} is marked done, but has open subtasks.`);
    const isNeeded = !task.traits.some((trait) => ['optional', 'cancelled', 'deferred'].includes(trait));
    if (isNeeded && !task.finished) unfinished.add(task.parent);
  }
}

/** A task's start or end, which waits for others. `implied` is the part of `waits` that comes from `after` alone. */
interface Moment {
  task: SpecTask;
  waits: Set<Moment>;
  implied: Set<Moment>;
  next: Moment[];
}

function moments(tasks: ReadonlyMap<string, SpecTask>): Moment[] {
  const moment = (task: SpecTask): Moment => ({ task, waits: new Set(), implied: new Set(), next: [] });
  const spans = new Map([...tasks].map(([id, task]) => [id, { start: moment(task), end: moment(task) }]));
  const link = (later: Moment, earlier: Moment | undefined, isImplied = false): void => {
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

/** Walks the plan in order. Where it is stuck, implied order gives way; what is stuck after that is a declared cycle. */
function breakCycles(findings: Findings): void {
  const left = new Set(moments(findings.tasks));
  const ready = [...left].filter(({ waits }) => waits.size === 0);
  while (left.size > 0) {
    const moment = ready.pop() ?? unstick(left, findings);
    if (!left.delete(moment)) continue;
    for (const later of moment.next) if (later.waits.delete(moment) && later.waits.size === 0) ready.push(later);
  }
}

function unstick(left: ReadonlySet<Moment>, findings: Findings): Moment {
  const first = (among: ReadonlySet<Moment>): Moment => among.values().next().value as Moment;
  const trail = new Set<Moment>();
  let moment = first(left);
  while (!trail.has(moment)) {
    trail.add(moment);
    const declared = [...moment.waits].find((earlier) => !moment.implied.has(earlier));
    if (!declared) {
      const dropped = new Set([...moment.waits].map(({ task }) => task.id));
      moment.task.after = moment.task.after.filter((id) => !dropped.has(id));
      return moment;
    }
    moment = declared;
  }
  const path = [...trail];
  const ids = unique(path.slice(path.indexOf(moment)).map(({ task }) => task.id));
  findings.warnAbout(moment.task, `the dependencies of ${listSome(ids, 10)} form a cycle.`);
  return moment;
}
