import type { Listing } from '../../../system/git/repo.ts';

/** The first thing on a line that runs. Lines count from 1, and columns from 0 in UTF-16 units. */
export interface ExecutableLine {
  line: number;
  column: number;
  /** The statement that it is part of: where that starts, and the lines that it has to itself. */
  statement: { line: number; column: number; lines: number[] };
}

/** A product file, with the new or changed lines of it that can run. */
export interface Target {
  file: string;
  text: string;
  spots: ExecutableLine[];
  /** False for a language that Loki cannot parse. Every changed line is then a spot, until a report says more. */
  isParsed: boolean;
}

/** What one run of the tests left behind. */
export interface Traces {
  checkout: string;
  /** Where the probes wrote, outside the checkout. */
  folder: string;
  committed: Listing;
  /** When the run started, by the file system's clock. */
  sinceMs: number;
}

/** `inert`: the line turns out to hold nothing that runs. */
export type Reading = 'ran' | 'missed' | 'inert' | 'unknown';

/** One source of coverage. It gives a reading for each of a target's spots, or null if it cannot speak for the file. */
export type Measure = (target: Target) => Reading[] | null;

export const readEach = ({ spots }: Target, ran: (spot: ExecutableLine) => boolean): Reading[] =>
  spots.map((spot) => (ran(spot) ? 'ran' : 'missed'));

/** A line ran if any source saw it run. */
export function combine(target: Target, measures: readonly Measure[]): Reading[] {
  const all = measures.map((measure) => measure(target));
  return target.spots.map(
    (_, index) =>
      (['ran', 'missed', 'inert'] as const).find((one) => all.some((readings) => readings?.[index] === one)) ??
      'unknown',
  );
}
