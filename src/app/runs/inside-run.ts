import { INSIDE_RUN } from '../../core/agents/agent.ts';
import { LokiError } from '../../core/errors.ts';
import { processTable } from '../../system/process/table.ts';

export function refuseInsideRun(): void {
  const run = process.env[INSIDE_RUN];
  if (!run) return;
  throw new LokiError(
    `An agent of run ${run} cannot start or control a run.`,
    'Do the task that you were given, and reply.',
  );
}

const MARK = new RegExp(`(?:^|[\\0 ])${INSIDE_RUN}=([\\w-]+)`);

/**
 * Copies the run's id from an ancestor process's environment. An agent may start this process without that variable,
 * but the agent's own environment still has it.
 */
export function inheritEnclosingRun(): void {
  const rows = new Map(processTable().map((row) => [row.pid, row]));
  for (let row = rows.get(process.ppid); row && !process.env[INSIDE_RUN]; row = rows.get(row.parent)) {
    rows.delete(row.pid);
    const run = MARK.exec(row.environment())?.[1];
    if (run) process.env[INSIDE_RUN] = run;
  }
}
