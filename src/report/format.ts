import type { Status } from '../core/checks/check.ts';
import type { Headline } from '../core/checks/verdict.ts';
import type { ReviewComment } from '../core/review/review.ts';
import { count, dollars } from '../core/text.ts';

export type Style = Record<'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan', (text: string) => string>;

export interface Cost {
  /** The total of the calls with a known cost. Null if there were calls and none has a known cost. */
  usd: number | null;
  calls: number;
  unpricedCalls: number;
  /** Set if part of the total is at the cautious price for models with no known one. */
  isAssumed?: boolean | undefined;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function describeCost({ usd, calls, unpricedCalls, isAssumed }: Cost): string {
  const price =
    usd === null ? 'cost unknown' : dollars(usd) + (unpricedCalls > 0 ? ` and ${unpricedCalls} of unknown cost` : '');
  return `${count(calls, 'agent call')}, ${price}${isAssumed ? ' at a cautious price, as the real one is unknown' : ''}`;
}

export function paintHeadline(headline: Headline, style: Style): string {
  const colour = headline === 'VERIFIED' ? style.green : headline === 'NOT VERIFIED' ? style.red : style.yellow;
  return style.bold(colour(headline));
}

export const mark = (status: Status, style: Style): string =>
  ({ pass: style.green('✓'), fail: style.red('✗'), gap: style.yellow('?'), 'n/a': style.dim('–') })[status];

export const indent = (text: string, by = 2): string => text.replace(/^(?=.)/gm, ' '.repeat(by));

/** A titled block followed by a blank line, or nothing if it has no lines. */
export const block = (title: string, lines: readonly string[], style: Style): string[] =>
  lines.length > 0 ? [style.bold(title), ...lines.map((line) => indent(line)), ''] : [];

const MAX_LISTED = 40;

/** The first entries of a list that could fill many screens, with a line that counts the rest. */
export const firstOf = (entries: readonly string[]): string[] =>
  entries.length > MAX_LISTED
    ? [...entries.slice(0, MAX_LISTED), `And ${entries.length - MAX_LISTED} more. \`--json\` lists them all.`]
    : [...entries];

export const widest = (texts: readonly string[]): number => texts.reduce((max, text) => Math.max(max, text.length), 0);

/** Such as `src/a.js:3`. Empty for a finding about no file. */
export const placeOf = ({ file, line }: Pick<ReviewComment, 'file' | 'line'>): string =>
  `${file ?? ''}${file && line ? `:${line}` : ''}`;
