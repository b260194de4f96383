import { clip } from '../core/text.ts';
import { plainly } from './plain.ts';
import type { Receipt } from './receipt/schema.ts';

/** A receipt's problem or gap, with the file and line that its text names. */
export interface Diagnostic {
  check: string;
  level: 'error' | 'warning';
  text: string;
  place: { file: string; line: number } | null;
}

type Files = Pick<ReadonlySet<string>, 'has'>;

const MAX_NAME_WORDS = 4;

/**
 * Finds the first of the commit's files that the text names, preferring one with a line number. A name may contain
 * spaces.
 */
export function placeIn(text: string, files: Files): Diagnostic['place'] {
  const words = text.slice(0, 4000).split(/\s/);
  const places = words.flatMap((_, start) =>
    Array.from({ length: MAX_NAME_WORDS }, (__, more) => {
      const phrase = words.slice(start, start + more + 1).join(' ');
      const bare = phrase.replace(/^[("'`]+/, '').replace(/^(\.|<local>)\//, '');
      const [, name = bare.replace(/[)"'`.,:;]+$/, ''), line = 0] = /^(.+?)[:(](\d{1,9})\b/.exec(bare) ?? [];
      return { file: name, line: Number(line) };
    }).filter(({ file }) => files.has(file)),
  );
  const place = places.find(({ line }) => line > 0) ?? places[0];
  return place ? { file: place.file, line: place.line || 1 } : null;
}

/** Errors come first, as GitHub shows only the first few annotations. */
export function diagnosticsOf(unsafe: Receipt, files: Files): Diagnostic[] {
  const { facts, assessments, gaps, failures, blockers } = plainly(unsafe);
  const results = [...facts, ...assessments];
  const problems = results.flatMap(({ id, problems: texts }) => texts.map((text) => ({ check: id, text })));
  // An empty change fails with no problem in any check.
  const errors =
    problems.length > 0 ? problems : [...failures, ...blockers].map((text) => ({ check: 'verdict', text }));
  return [
    ...errors.map((error): Diagnostic => ({ ...error, level: 'error', place: placeIn(error.text, files) })),
    ...gaps.map(
      ({ id, reason, remedy }): Diagnostic => ({
        check: results.find((result) => result.gaps.some((gap) => gap.id === id))?.id ?? 'verdict',
        level: 'warning',
        text: `${reason}\n${remedy}`,
        place: placeIn(reason, files),
      }),
    ),
  ];
}

const MAX_MESSAGE = 4000;

const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const property = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** Formats a diagnostic as a GitHub Actions workflow command. Escaping keeps it on one line. */
export function annotation({ check, level, text, place }: Diagnostic): string {
  const where = place ? `,file=${property(place.file)},line=${place.line}` : '';
  return `::${level} title=${property(`Loki: ${check}`)}${where}::${data(clip(text, MAX_MESSAGE))}\n`;
}
