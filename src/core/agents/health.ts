// Tracks each agent's health. It is derived from the calls in the journal, so it survives a restart.
import type { AgentResult } from './agent.ts';

/** Why no task may call an agent for now. */
export interface AgentHealth {
  is: 'outage' | 'limit' | 'unusable';
  detail: string;
  /** When this kind of trouble began, when it was last seen, and when to try again; in ms since the epoch. */
  since: number;
  seen: number;
  until: number;
  strikes: number;
}

/** Seconds to wait before the next call, for each failure in a row. */
const BACKOFF = [1, 4, 15, 60, 240, 600];

/** An agent's health after a call that ran from `began` to `ended`. Null means healthy. */
export function healthAfter(
  before: AgentHealth | null,
  { outcome, obstacle, detail }: AgentResult,
  began: number,
  ended: number,
): AgentHealth | null {
  // A call that started before the trouble was last seen says nothing new about it.
  const isNews = !before || began >= before.seen;
  if (outcome === 'interrupted' || obstacle?.is === 'model') return before;
  if (outcome === 'replied' || outcome === 'failed') return isNews ? null : before;

  const is = outcome === 'unusable' ? 'unusable' : obstacle ? 'limit' : 'outage';
  if (before && !isNews && (is === 'outage' || is === before.is)) return before;
  const strikes = (before?.strikes ?? 0) + 1;
  const backoff = ended + 1000 * (BACKOFF[Math.min(strikes, BACKOFF.length) - 1] ?? 0);
  // The backoff still applies if the reset time has passed, so that Loki does not retry in a tight loop.
  const until = Math.max(backoff, Date.parse(obstacle?.resetsAt ?? '') || 0);
  return { is, detail, since: before?.is === is ? before.since : ended, seen: ended, until, strikes };
}

/** Whether Loki has stopped waiting for an agent. Only `loki resume` then tries it again. */
export function isGivenUp({ is, since, until, strikes }: AgentHealth, waitHours: number): boolean {
  if (is === 'limit') return until - since > waitHours * 3_600_000;
  return is === 'unusable' || strikes > BACKOFF.length;
}
