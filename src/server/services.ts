import type { Context } from 'hono';
import type { FollowedRun } from '../app/dashboard/follow.ts';
import type { Previews } from '../app/dashboard/previews.ts';
import type { RunCatalog } from '../app/dashboard/run-catalog.ts';
import type { DeliveryObserver } from '../app/delivery/deliverable.ts';
import { plainly } from '../report/plain.ts';

/** What all requests to one dashboard share. */
export interface Services {
  /** The folder in which the dashboard was started. */
  cwd: string;
  catalog: RunCatalog;
  previews: Previews;
  closing: AbortSignal;
}

export const runOf = ({ catalog }: Services, context: Context): FollowedRun =>
  catalog.find(context.req.param('run') ?? '');

/**
 * Sends JSON without control characters. Those that reorder text could make a document look different from what is
 * signed.
 */
export const send = (context: Context, value: object): Response => context.json(plainly(value));

/** Gives the result of `work`, with the warnings that a terminal would have shown meanwhile. */
export async function withWarnings<T extends object>(
  { closing }: Services,
  work: (observer: DeliveryObserver) => Promise<T>,
): Promise<T & { warnings: string[] }> {
  const warnings: string[] = [];
  const result = await work({ warn: (text) => warnings.push(text), inform: () => undefined, stop: closing });
  return { ...result, warnings };
}
