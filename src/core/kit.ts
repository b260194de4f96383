import * as z from 'zod';
import type { Persona } from './persona.ts';
import { section } from './schema.ts';

const panelSchema = section({
  name: z.string().min(1),
  personas: z.array(z.string()).min(1),
  /** It meets only about new UI components and design-critical modules, and its members answer each other once. */
  debate: z.boolean().default(false),
  /** Its findings go to a person, not to a builder. */
  asksPerson: z.boolean().default(false),
});

const phaseSchema = section({
  name: z.string().min(1),
  does: z.enum(['baseline', 'pin', 'plan', 'quote', 'consent', 'build', 'verify', 'repair', 'council', 'iterate']),
  panels: z.array(panelSchema).default([]),
  rounds: z.int().min(1).default(3),
}).refine(({ does, panels }) => (does === 'council') === panels.length > 0, {
  error: 'a council needs "panels", and no other phase has them',
});

const NEEDS: Partial<Record<Phase['does'], Phase['does']>> = {
  pin: 'baseline',
  plan: 'baseline',
  iterate: 'baseline',
  quote: 'plan',
  consent: 'plan',
  build: 'plan',
  repair: 'verify',
  council: 'verify',
};

export const playbookSchema = section({
  description: z.string(),
  attempts: z.int().min(1),
  patience: z.int().min(1),
  phases: z.array(phaseSchema).min(1),
})
  .refine(({ phases }) => new Set(phases.map((phase) => phase.name)).size === phases.length, {
    error: 'two phases have the same name',
  })
  .refine(
    ({ phases }) =>
      phases.every(
        ({ does }, at) => !NEEDS[does] || phases.slice(0, at).some((earlier) => earlier.does === NEEDS[does]),
      ),
    {
      error:
        'a phase comes too early: plan and pin follow baseline; quote, consent and build follow plan; repair and council follow verify',
    },
  );

export type Panel = z.output<typeof panelSchema>;
export type Phase = z.output<typeof phaseSchema>;
export type Playbook = z.output<typeof playbookSchema> & { name: string };
export const hasStep = ({ phases }: Playbook, step: Phase['does']): boolean => phases.some(({ does }) => does === step);

/** The data under kit/ that the engine reads while it runs. */
export interface Kit {
  persona(name: string): Persona;
  /** Fills a prompt template. A variable that is missing or unused is an error. */
  prompt(name: string, variables: Record<string, string>): string;
}
