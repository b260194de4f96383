import { EXIT, LokiError } from '../core/errors.ts';
import { isDeliverable } from '../core/outcome.ts';
import type { RunState } from '../core/state.ts';

/** Why `apply` and `pr` need `--force` for this run, or null if they do not. */
export function objectionTo(state: RunState): string | null {
  if (isDeliverable(state)) return null;
  const { verdict, charter } = state;
  const standing = !verdict ? 'unfinished' : verdict.headline === 'NOT VERIFIED' ? verdict.headline : 'blocked';
  return `Run ${charter.run} is ${standing}.`;
}

export function refuseNoWork({ charter }: RunState, tip: string, outcome: string): void {
  if (tip !== charter.base) return;
  throw new LokiError(
    `Run ${charter.run} has landed no work. ${outcome}`,
    '`loki why` says what happened.',
    EXIT.blocked,
  );
}
