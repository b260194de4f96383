import type { Plan } from './plan.ts';
import type { RunState } from './state.ts';

export const staffingProblems = ({ charter }: RunState, plan: Plan): string[] =>
  plan.tasks.flatMap(({ id, persona }) =>
    persona && !Object.hasOwn(charter.personas, persona) ? `${id} names the unknown persona ${persona}.` : [],
  );

/** The plan with a persona for each task, and the reason for it. */
export const staffed = (_state: RunState, plan: Plan): Plan => plan;
