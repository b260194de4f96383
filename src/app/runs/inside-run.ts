import { LokiError } from '../../core/errors.ts';

/** Set for every agent that Loki starts, and so for all that the agent starts. */
export const INSIDE_RUN = 'LOKI_RUN';

export function refuseInsideRun(): void {
  const run = process.env[INSIDE_RUN];
  if (!run) return;
  throw new LokiError(
    `An agent of run ${run} cannot start or control a run.`,
    'Do the task that you were given, and reply.',
  );
}
