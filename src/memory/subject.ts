import type { PromptTarget, Subject } from '../core/config/memory.ts';
import type { Spec } from '../core/planning/spec.ts';
import type { RunState, TaskState } from '../core/run/state.ts';
import { unique } from '../core/text.ts';

/** Only this much of a spec is used to tell what it is about. */
const MAX_CHARACTERS = 100_000;

export function subjectOfSpec({ title, text }: Pick<Spec, 'title' | 'text'>): Subject {
  const start = text.slice(0, MAX_CHARACTERS);
  const files = start.split(/[\s`'"(),]+/).filter((word) => word.length < 200 && /^[\w.-]+\/.*\.\w+$/.test(word));
  return { title, text: start, paths: unique(files) };
}

/** The task that a prompt is for. A panel or the plan may have the same name as a task, so check the step first. */
export const taskOf = (state: RunState, { step, task }: PromptTarget): TaskState | undefined =>
  ['plan', 'review', 'vote'].includes(step) ? undefined : state.tasks.get(task);

export function subjectOf(state: RunState, task: TaskState | undefined): Subject {
  const { spec } = state.manifest;
  if (!task) {
    const whole = subjectOfSpec(spec);
    return { ...whole, paths: unique([...whole.paths, ...[...state.tasks.values()].flatMap(({ paths }) => paths)]) };
  }
  const lines = [
    ...(state.plan?.requirements ?? []).filter(({ id }) => task.requirements.includes(id)).map(({ text }) => text),
    ...task.acceptance,
    ...task.adds.map((name) => `new dependency ${name}`),
    ...(task.origin === 'goal' ? [spec.text] : []),
  ];
  return { title: task.title, text: lines.join('\n').slice(0, MAX_CHARACTERS), paths: task.paths };
}
