// Finds the lines of Markdown that hold no tasks or items: front matter, fenced code and comments.

const FENCE = /^(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}|~{3,})/;

/** The number of lines that front matter takes, with its two rules. */
export function frontMatterLength(lines: readonly string[]): number {
  const start = lines.findIndex((line) => line.trim() !== '');
  if (lines[start]?.trim() !== '---' || !/^[\w-]+:/.test(lines[start + 1] ?? '')) return 0;
  return lines.findIndex((line, index) => index > start && line.trimEnd() === '---') + 1;
}

/** The lines, blank where they are front matter, fenced code or a comment. */
export function visibleLines(lines: readonly string[]): string[] {
  // Plans quote whole documents, with code blocks of their own, in a fence that is no longer than the inner ones. That
  // reading holds only if it closes every fence.
  const nested = hideBlocks(lines, true);
  return nested.isClosed ? nested.visible : hideBlocks(lines, false).visible;
}

function hideBlocks(lines: readonly string[], mayNest: boolean): { visible: string[]; isClosed: boolean } {
  const frontMatter = frontMatterLength(lines);
  const fences: string[] = [];
  let inComment = false;
  const visible = lines.map((line, index) => {
    if (index < frontMatter) return '';
    const words = line.trim();
    const [opening = '', ticks = ''] = FENCE.exec(words) ?? [];
    const fence = fences.at(-1);
    if (fence) {
      if (ticks === words && ticks.startsWith(fence)) fences.pop();
      else if (mayNest && ticks === fence && /^[\w+-]+$/.test(words.slice(ticks.length))) fences.push(ticks);
    } else if (inComment || words.startsWith('<!--')) inComment = !words.includes('-->');
    else if (ticks && !words.slice(opening.length).includes(ticks.slice(0, 3))) fences.push(ticks);
    else return line;
    return '';
  });
  return { visible, isClosed: fences.length === 0 };
}
