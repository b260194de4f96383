import * as z from 'zod';
import type { Step } from './agent.ts';
import { section } from './schema.ts';

export const memorySettings = section({ shared: z.boolean().default(false) }).prefault({});

/** What a prompt is about. */
export interface Occasion {
  step: Step;
  persona: string;
  /** The task's id, or the name of the panel or loop. */
  task: string;
  /** The agent's type, as some read AGENTS.md by themselves. */
  agent: string;
}

/** Lessons, skills and the project's own instructions. */
export interface Guide {
  /** The part of a prompt that this occasion calls for, which is often nothing. */
  advise(occasion: Occasion): Promise<string>;
}
