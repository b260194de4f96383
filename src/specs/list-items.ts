import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { MAX_DEPTH, tooDeep } from './limits.ts';
import { range } from './words.ts';

const WINDOW_LINES = 500;
const MAX_LINE_LENGTH = 1000;
const INLINE = [
  'attention',
  'autolink',
  'characterEscape',
  'characterReference',
  'codeText',
  'hardBreakEscape',
  'htmlText',
  'labelEnd',
  'labelStartImage',
  'labelStartLink',
];
// In plain text an indented list is a list, not code. Inline syntax moves no item, and can take quadratic time.
const OPTIONS = { extensions: [{ disable: { null: ['codeIndented', ...INLINE] } }] };
const TOO_MANY_MARKERS = new RegExp(`^[ \\t]*(?:>[ \\t]*|(?:[-*+]|\\d{1,9}[.)])[ \\t]+){${MAX_DEPTH + 1}}`);

/** The lines of each list item, without the lists nested in it. The parser is quadratic in a list's length, so it gets a window at a time. */
export function listItems(markdown: readonly string[], name: string): number[][] {
  const lines = markdown.map((line, index) => {
    if (TOO_MANY_MARKERS.test(line) && /[^-*\s]/.test(line)) throw tooDeep(name, index + 1);
    return line.length > MAX_LINE_LENGTH ? line.slice(0, MAX_LINE_LENGTH / 2) + line.slice(-MAX_LINE_LENGTH / 2) : line;
  });
  const items: number[][] = [];
  for (let start = 0, size = WINDOW_LINES; start < lines.length; ) {
    const root = fromMarkdown(lines.slice(start, start + size).join('\n'), OPTIONS);
    const spine = lastNodes(root);
    // The last block may continue past this window, so the next window starts with it.
    const restart = spine.find((node) => firstLine(node) > 1 && (node === spine[0] || node.type === 'listItem'));
    const isLast = start + size >= lines.length;
    const lastItem = spine[0]?.type === 'list' && spine[1] && firstLine(spine[1]) > 1 ? spine[1] : restart;
    if (!isLast && !lastItem && spine.some(({ type }) => type === 'code' || type === 'html')) {
      // A code or HTML block that fills the window has no items. Copy its opening line to the window's end and continue
      // from there.
      const [block] = spine;
      if (spine.length === 1 && block?.position?.end.line === size) {
        lines[start + size - 2] = lines[start] ?? '';
        start += size - 2;
      } else size *= 2;
      continue;
    }
    const taken = isLast || !lastItem ? size : firstLine(lastItem) - 1;
    for (const own of itemsIn(root, 0, (line) => tooDeep(name, start + line))) {
      const kept = own.filter((line) => line <= taken).map((line) => line + start);
      if (kept.length > 0) items.push(kept);
    }
    start = start + taken;
    size = WINDOW_LINES;
  }
  return items.sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0));
}

const firstLine = ({ position }: Nodes): number => position?.start.line ?? 1;
const childrenOf = (node: Nodes): Nodes[] => ('children' in node && node.type !== 'paragraph' ? node.children : []);

/** The last block, its last child, and so on down. */
function lastNodes(node: Nodes): Nodes[] {
  const last = childrenOf(node).at(-1);
  return last ? [last, ...lastNodes(last)] : [];
}

function itemsIn(node: Nodes, depth: number, refuse: (line: number) => Error): number[][] {
  if (depth > MAX_DEPTH) throw refuse(firstLine(node));
  const below = childrenOf(node).flatMap((child) => itemsIn(child, depth + Number(child.type === 'list'), refuse));
  if (node.type !== 'listItem') return below;
  const own = node.children.filter(({ type }) => type !== 'list');
  return [own.flatMap((child) => range(firstLine(child), child.position?.end.line ?? 0)), ...below];
}
