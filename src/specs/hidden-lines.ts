// Finds the lines of Markdown that hold no tasks or items: front matter, fenced code and comments.

const FENCE = /^(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}|~{3,})/;

/** The number of lines that front matter takes, with its two rules. */
export function frontMatterLength(lines: readonly string[]): number {
  const start = lines.findIndex((line) => line.trim() !== '');
  if (lines[start]?.trim() !== '---' || !/^[\w-]+:/.test(lines[start + 1] ?? '')) return 0;
  return lines.findIndex((line, index) => index > start && line.trimEnd() === '---') + 1;
}

export interface Visibility {
  /** The file's lines, blank where they are front matter, fenced code or a comment. */
  visible: string[];
  /** The line that opens a code block or a comment which is never closed, if one does. */
  unclosedLine: number | null;
}

/** A block that is never closed is taken for a slip, and hides nothing. Otherwise it would drop the rest of a spec. */
export function visibilityOf(lines: readonly string[]): Visibility {
  // Plans quote whole documents, with code blocks of their own, in a fence that is no longer than the inner ones. That
  // reading holds only if it closes every fence.
  const nested = hideBlocks(lines, true);
  const { visible, unclosedLine } = nested.unclosedLine === null ? nested : hideBlocks(lines, false);
  const rest = lines.slice(unclosedLine ?? lines.length).map((line) => (opensBlock(line.trim()) ? '' : line));
  return { visible: [...visible.slice(0, unclosedLine ?? lines.length), ...rest], unclosedLine };
}

const opensBlock = (words: string): boolean => FENCE.test(words) || words.startsWith('<!--');

function hideBlocks(lines: readonly string[], mayNest: boolean): Visibility {
  const frontMatter = frontMatterLength(lines);
  const fences: string[] = [];
  let inComment = false;
  let openingLine = 0;
  const visible = lines.map((line, index) => {
    if (index < frontMatter) return '';
    const words = line.trim();
    const [opening = '', ticks = ''] = FENCE.exec(words) ?? [];
    const fence = fences.at(-1);
    if (!fence && !inComment) openingLine = index + 1;
    if (fence) {
      if (ticks === words && ticks.startsWith(fence)) fences.pop();
      else if (mayNest && ticks === fence && /^[\w+-]+$/.test(words.slice(ticks.length))) fences.push(ticks);
    } else if (inComment || words.startsWith('<!--')) inComment = !words.includes('-->');
    else if (ticks && !words.slice(opening.length).includes(ticks.slice(0, 3))) fences.push(ticks);
    else return line;
    return '';
  });
  return { visible, unclosedLine: fences.length > 0 || inComment ? openingLine : null };
}
