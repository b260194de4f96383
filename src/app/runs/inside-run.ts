import { INSIDE_RUN } from '../../core/agents/agent.ts';
import { LokiError } from '../../core/errors.ts';

export function refuseInsideRun(): void {
  const run = process.env[INSIDE_RUN];
  if (!run) return;
  throw new LokiError(
    `An agent of run ${run} cannot start or control a run.`,
    'Do the task that you were given, and reply.',
  );
}
