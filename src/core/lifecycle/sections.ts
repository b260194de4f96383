const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;

const gist = (heading: string): string => heading.toLowerCase().replace(/^[\s\d.)*]+|[^\p{L}\p{N}]/gu, '');

/** The lines under a Markdown heading, with those of its subsections, or null if there is no such heading. */
export function sectionLines(text: string, title: string): { n: number; line: string }[] | null {
  let found: { n: number; line: string }[] | null = null;
  let depth: number = 0;
  let isFenced: boolean = false;
  for (const [at, line] of text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .entries()) {
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    const [, marks = '', heading = ''] = (!isFenced && HEADING.exec(line)) || [];
    if (marks && marks.length <= depth) depth = 0;
    // A document may bear the name of its one section, so a heading within a match starts it again.
    if (marks && gist(heading) === gist(title)) [found, depth] = [[], marks.length];
    else if (depth > 0 && !marks) found?.push({ n: at + 1, line });
  }
  return found;
}

/** Whether these lines hold so many different words, leaving out headings, comments and placeholders. */
export function saysSomething(lines: readonly string[], fewestWords: number): boolean {
  const words = new Intl.Segmenter('en', { granularity: 'word' });
  const seen = new Set<string>();
  for (const line of lines) {
    if (/^\s*(#|<!--|\W*(TODO|TBD|lorem ipsum)\b)/i.test(line)) continue;
    for (const { segment, isWordLike } of words.segment(line.slice(0, 2000))) if (isWordLike) seen.add(segment);
    if (seen.size >= fewestWords) return true;
  }
  return false;
}
