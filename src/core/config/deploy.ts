import * as z from 'zod';
import { section } from './schema.ts';

const command = z.string().trim().min(1).optional();

const sloSchema = section({
  name: z.string().min(1),
  /** A command whose output ends in the measured number. */
  measure: z.string().trim().min(1),
  atMost: z.number().optional(),
  atLeast: z.number().optional(),
}).refine(({ atMost, atLeast }) => atMost !== undefined || atLeast !== undefined, {
  error: 'an SLO needs "atMost" or "atLeast"',
});

export const deploySettings = section({
  staging: command,
  smoke: command,
  canary: command,
  production: command,
  health: command,
  rollback: command,
  healthyMinutes: z.number().positive().default(15),
  slos: z.array(sloSchema).default([]),
})
  .refine(({ canary, production, health, rollback }) => !(canary || production) || (production && health && rollback), {
    error: 'to deploy to production, Loki needs "production", "health" and "rollback"',
  })
  .refine(({ staging, smoke }) => Boolean(staging) === Boolean(smoke), { error: '"staging" and "smoke" go together' })
  .prefault({});

export type Slo = z.output<typeof sloSchema>;

export type DeployEnvironment = 'staging' | 'canary' | 'production';

export interface DeployResult {
  /** Null if it was ended at its time limit. */
  exitCode: number | null;
  /** The end of what it printed. */
  output: string;
}

/** A deploy command as the journal records it. Without a result, its outcome is unknown. */
export interface DeployAction {
  starts: number;
  result: DeployResult | null;
}

/**
 * Runs the user's deploy commands in a checkout of a commit, outside the sandbox. Processes that they start may keep
 * running.
 */
export type DeployRunner = (
  request: { command: string; commit: string; environment: DeployEnvironment },
  signal: AbortSignal,
) => Promise<DeployResult>;
