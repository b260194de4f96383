import { LokiError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { plain } from './plain.ts';

export const MAX_BODY = 65_536;
const MIN_ROOM = 1000;

const BEGIN = '<!-- loki:begin. `loki pr` rewrites this part. Write above or below it. -->';
const END = '<!-- loki:end -->';
const JOINER = '\u2060';
const CUT = '\n\n_The rest does not fit here. `loki receipt show` prints all of it._';

/**
 * Breaks up mentions and issue references, so that GitHub notifies nobody and closes nothing. It inserts a word joiner,
 * because a backslash does not stop GitHub, and a code span is plain text once a squash merge copies it into a commit
 * message.
 */
const inert = (text: string): string =>
  text
    .replaceAll('&#8288;', JOINER)
    .replace(/@(?=\w)|#(?=\d)|GH-(?=\d)|\/(?:issues|pull)\/(?=\d)|<(?=!--)/gi, `$&${JOINER}`);

/** Shortens a receipt's Markdown. It cuts before an unindented line, which is never inside a code fence. */
export function fitted(page: string, max: number): string {
  if (page.length <= max) return page;
  const start = page.slice(0, max - CUT.length);
  return start.slice(0, [...start.matchAll(/\n(?=\S)/g)].at(-1)?.index ?? 0).trimEnd() + CUT;
}

export const pullTitle = (title: string): string => oneLine(inert(plain(title)), 256);

/**
 * Adds or replaces Loki's section of a pull request's body. `lead` is Loki's own text; `page` may quote untrusted text.
 */
export function pullBody(existing: string, lead: readonly string[], page: string): string {
  const begin = existing.indexOf(BEGIN);
  const end = begin < 0 ? -1 : existing.indexOf(END, begin);
  // If a marker was deleted, Loki's old text cannot be told from a person's, so keep all of it.
  const [before, after] =
    end < 0
      ? [existing && `${existing.replaceAll(BEGIN, '')}\n\n`, '']
      : [existing.slice(0, begin), existing.slice(end + END.length)];
  const around = (part: string): string => `${before}${[BEGIN, ...lead, part, END].join('\n\n')}${after}`;
  const room = MAX_BODY - around('').length;
  if (room < MIN_ROOM)
    throw new LokiError("The pull request's description leaves no room for the receipt.", 'Shorten it on GitHub.');
  return around(fitted(inert(page).trimEnd(), room));
}
