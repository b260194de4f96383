import { fromMarkdown } from 'mdast-util-from-markdown';

const normalize = (heading: string): string => heading.toLowerCase().replace(/^[\s\d.)*]+|[^\p{L}\p{N}]/gu, '');

/** The lines under a Markdown heading, with those of its subsections, or null if there is no such heading. */
export function sectionLines(text: string, title: string): { n: number; line: string }[] | null {
  const lines = text.split(/\r?\n/);
  const headings = fromMarkdown(text).children.flatMap((node) =>
    node.type === 'heading' && node.position
      ? { depth: node.depth, first: node.position.start.line, last: node.position.end.line }
      : [],
  );
  // A document's title may equal the heading of its section, so the last matching heading counts.
  const heading = headings.findLast(
    ({ first }) => normalize((lines[first - 1] ?? '').replace(/^\s*#+/, '')) === normalize(title),
  );
  if (!heading) return null;
  const next = headings.find(({ first, depth }) => first > heading.first && depth <= heading.depth);
  return lines
    .map((line, index) => ({ n: index + 1, line }))
    .slice(heading.last, next && next.first - 1)
    .filter(({ n }) => !headings.some(({ first, last }) => first <= n && n <= last));
}

/** Whether the lines hold at least `minWords` different words, not counting headings, comments and placeholders. */
export function saysSomething(lines: readonly string[], minWords: number): boolean {
  const words = new Intl.Segmenter('en', { granularity: 'word' });
  const seen = new Set<string>();
  for (const line of lines) {
    if (/^\s*(#|<!--|\W*(TODO|TBD|lorem ipsum)\b)/i.test(line)) continue;
    for (const { segment, isWordLike } of words.segment(line.slice(0, 2000))) if (isWordLike) seen.add(segment);
    if (seen.size >= minWords) return true;
  }
  return false;
}
