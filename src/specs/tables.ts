// Finds the rows of tables: Markdown's, those drawn in text, and those pasted from a spreadsheet with tabs.

/** A `row` has content. The `frame` is the header, the rules and the empty rows. */
export type TablePart = 'row' | 'frame';

const BAR = /(?<!\\)[|│┃║｜]/;
const FRAMED_ROW = /^[|│┃║｜].*[|│┃║｜]/;
const MAX_HEADER_WORDS = 3;

const isRule = (line: string): boolean =>
  /^[-=:+|\s–—｜\u2500-\u257f]+$/.test(line) && /[-=–—─━═]/.test(line) && /[+|｜\u2502-\u254b\u2551-\u256c]/.test(line);

const countTabs = (line: string): number => line.split('\t').length - 1;

/** For each line, its part in a table, or null. The lines have no indentation. */
export function tableParts(lines: readonly string[]): (TablePart | null)[] {
  const parts: (TablePart | null)[] = lines.map(() => null);
  for (let start = 0; start < lines.length; ) {
    const table = lines.slice(start, endOfTable(lines, start));
    const header = headerOf(table);
    for (const [index, line] of table.entries()) {
      parts[start + index] = index !== header && /[\p{L}\p{N}]/u.test(line) ? 'row' : 'frame';
    }
    start += Math.max(1, table.length);
  }
  return parts;
}

/** The index after the table that starts at `start`, or `start` itself if none does. */
function endOfTable(lines: readonly string[], start: number): number {
  const first = lines[start] ?? '';
  const second = lines[start + 1] ?? '';
  const hasBars = FRAMED_ROW.test(first) || isRule(first) || (BAR.test(first) && isRule(second));
  const hasTabs = countTabs(first) > 0 && countTabs(first) === countTabs(second);
  if (!hasBars && !hasTabs) return start;
  const belongs = (line: string): boolean => (hasBars ? BAR.test(line) || isRule(line) : countTabs(line) > 0);
  let end = start + 1;
  while (belongs(lines[end] ?? '')) end++;
  return end;
}

/** The index of the header, or -1. Where no rule sets it apart, a header is a first row of short labels. */
function headerOf(table: readonly string[]): number {
  const first = table.findIndex((line) => !isRule(line));
  const row = table[first] ?? '';
  const below = table[first + 1];
  if (below === undefined) return -1;
  // A drawn table has a rule above its first row, and may have one under every row.
  if (isRule(below) && (first === 0 || /[=═]/.test(below))) return first;
  const isLabel = (cell: string): boolean =>
    cell.trim().split(/\s+/).length <= MAX_HEADER_WORDS && !/[\d`(。]|^\s*\p{Ll}+\s+\S|\w{3}\.\s*$/u.test(cell);
  return row.split(BAR.test(row) ? BAR : '\t').every(isLabel) ? first : -1;
}
