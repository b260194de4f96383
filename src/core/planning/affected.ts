// Finds which parts of a plan are still valid after its spec has changed.

import { importedWork, type Unit } from './imported.ts';
import type { Plan, Requirement, Task } from './plan.ts';
import type { Spec } from './spec.ts';
import { lineMover, normalizedText } from './spec-change.ts';

export interface Impact {
  /** The requirements that have not changed, with their new line numbers. */
  unchanged: Requirement[];
  /** The original ids of the tasks to redo or drop. */
  affected: Set<string>;
  setAside: Plan['setAside'];
}

/** The id that the spec or the planner gave a task. Its parts and its redone versions share this id. */
export const originalIdOf = (task: Task): string => task.redoes ?? task.lineage?.whole.id ?? task.id;

export function impactOf(plan: Plan, old: Spec, spec: Spec): Impact {
  const move = lineMover(old, spec);
  const declaredIn = ({ requirements }: Spec, id: string) => requirements.find((item) => item.id === id);
  const unchanged = plan.requirements.flatMap((item) => {
    const was = declaredIn(old, item.id);
    const is = declaredIn(spec, item.id);
    const lines = move(item.lines);
    const isSame = was && is ? normalizedText(was.text) === normalizedText(is.text) : !was && !is;
    return lines && isSame ? [{ ...item, lines: is?.lines ?? lines }] : [];
  });
  const unchangedIds = new Set(unchanged.map(({ id }) => id));
  const before = normalizedUnits(old);
  const now = normalizedUnits(spec);
  const isAffected = (task: Task): boolean =>
    task.requirements.some((id) => !unchangedIds.has(id)) ||
    before.get(originalIdOf(task)) !== now.get(originalIdOf(task));
  const setAside = plan.setAside.flatMap((entry) => {
    const lines = move(entry.lines);
    return lines ? [{ ...entry, lines }] : [];
  });
  return { unchanged, affected: new Set(plan.tasks.filter(isAffected).map(originalIdOf)), setAside };
}

/**
 * The normalized content of each imported task. Dependencies are left out, as a new order is no reason to redo a task.
 */
function normalizedUnits(spec: Spec): Map<string, string> {
  const written = spec.format === 'loki' ? (spec.prepared?.plan.tasks ?? []) : [];
  const normalizedUnit = ({ id, title, detail, acceptance, paths, requirements }: Unit): string => {
    const own = written.find((task) => task.id === id);
    const more = own ? JSON.stringify({ ...own, dependsOn: [] }) : '';
    return normalizedText([title, detail, ...acceptance, ...paths, ...requirements, more].join('|'));
  };
  return new Map(importedWork(spec).units.map((unit) => [unit.id, normalizedUnit(unit)]));
}
