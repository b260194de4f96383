import * as z from 'zod';
import { TIERS } from './agent.ts';
import { section } from './schema.ts';

const phaseSchema = section({
  name: z.string().min(1),
  does: z.enum(['baseline', 'plan', 'quote', 'build', 'verify']),
});

export const playbookSchema = section({
  description: z.string(),
  attempts: z.int().min(1),
  patience: z.int().min(1),
  phases: z.array(phaseSchema).min(1),
}).refine(({ phases }) => new Set(phases.map((phase) => phase.name)).size === phases.length, {
  error: 'two phases have the same name',
});

export const personaSchema = section({
  scope: z.enum(['read', 'task']),
  tier: z.enum(TIERS),
  prompt: z.string().trim().min(1),
});

export type Phase = z.output<typeof phaseSchema>;
export type Playbook = z.output<typeof playbookSchema> & { name: string };
export type Persona = z.output<typeof personaSchema> & { name: string };

/** The data under kit/ that the engine reads while it runs. */
export interface Kit {
  persona(name: string): Persona;
  /** Fills a prompt template. A variable that is missing or unused is an error. */
  prompt(name: string, variables: Record<string, string>): string;
}
