// What a run knows of each agent's health. It follows from the calls' outcomes, so a restart forgets nothing.
import type { AgentResult } from './agent.ts';

/** Why an agent is left alone, for all tasks. */
export interface AgentHealth {
  is: 'outage' | 'limit' | 'unusable';
  detail: string;
  /** When this kind of trouble began, when it was last seen, and when to try again; in ms since the epoch. */
  since: number;
  seen: number;
  until: number;
  strikes: number;
}

/** Seconds to leave an agent alone after each failure in a row. */
const BACKOFF = [1, 4, 15, 60, 240, 600];

/** The standing after a call that began at `began` and ended at `ended`. Null is good health. */
export function healthAfter(
  before: AgentHealth | null,
  { outcome, obstacle, detail }: AgentResult,
  began: number,
  ended: number,
): AgentHealth | null {
  // A call that was already under way when the trouble was seen neither confirms nor ends it.
  const isNews = !before || began >= before.seen;
  if (outcome === 'interrupted' || obstacle?.is === 'model') return before;
  if (outcome === 'replied' || outcome === 'failed') return isNews ? null : before;

  const is = outcome === 'unusable' ? 'unusable' : obstacle ? 'limit' : 'outage';
  if (before && !isNews && (is === 'outage' || is === before.is)) return before;
  const strikes = (before?.strikes ?? 0) + 1;
  const backoff = ended + 1000 * (BACKOFF[Math.min(strikes, BACKOFF.length) - 1] ?? 0);
  // A reset time that has passed already is no reason to spin.
  const until = Math.max(backoff, Date.parse(obstacle?.resetsAt ?? '') || 0);
  return { is, detail, since: before?.is === is ? before.since : ended, seen: ended, until, strikes };
}

/** Loki waits for it no longer, and only a person's `resume` gives it another try. */
export function isGivenUp({ is, since, until, strikes }: AgentHealth, waitHours: number): boolean {
  if (is === 'limit') return until - since > waitHours * 3_600_000;
  return is === 'unusable' || strikes > BACKOFF.length;
}
