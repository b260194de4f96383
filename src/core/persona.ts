import * as z from 'zod';
import { SCOPES, type Scope, type Step, TIERS } from './agent.ts';
import { section } from './schema.ts';

export const personaSchema = section({
  scope: z.enum(SCOPES),
  veto: z.boolean().default(false),
  tier: z.enum(TIERS),
  prompt: z.string().trim().min(1),
});

export type Persona = z.output<typeof personaSchema> & { name: string };

/** Whoever plans, reviews, votes or looks into a stall only reads, whatever they may write at other times. */
export const scopeAt = (step: Step, { scope }: Persona): Scope =>
  step === 'build' || step === 'document' ? scope : 'read';
