import type { Verdict } from '../checks/verdict.ts';
import { EXIT, type ExitCode } from '../errors.ts';
import { blockedTasks, type RunState } from './state.ts';

export function exitCodeOfVerdict({ headline, blockers }: Verdict): ExitCode {
  if (headline === 'NOT VERIFIED' || blockers.length > 0) return EXIT.blocked;
  return headline === 'VERIFIED' ? EXIT.ok : EXIT.gaps;
}

/** The exit code of the command that ran this run until it ended. */
export function exitCodeOf(state: RunState): ExitCode {
  const reason = state.ending?.reason;
  if (reason === 'error') return EXIT.error;
  if (reason === 'finished' && state.verdict) return exitCodeOfVerdict(state.verdict);
  const hasFailed =
    reason === 'blocked' || reason === 'archived' || reason === 'finished' || blockedTasks(state).length > 0;
  return hasFailed ? EXIT.blocked : EXIT.waiting;
}

export const isDeliverable = (state: RunState): boolean => exitCodeOf(state) <= EXIT.gaps;
