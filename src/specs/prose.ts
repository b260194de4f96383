import { stripVTControlCharacters } from 'node:util';
import type { Spec, SpecItem } from '../core/planning/spec.ts';
import { oneLine } from '../core/text.ts';
import { visibilityOf } from './hidden-lines.ts';
import { listItems } from './list-items.ts';
import { listMarkers } from './markers.ts';
import { tableParts } from './tables.ts';

/** Zero-width characters and the marks of writing direction, which come along when text is pasted. */
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
const MARKDOWN_BULLET = /^[-*+](?:[ \t]|$)/;
const MARKDOWN_NUMBER = /^\d{1,9}(?=[.)](?:[ \t]|$))/;
const HTML_ITEM = /^(?:<(?:[uo]l|table|tbody)\b[^<>]*>\s*)*<(?:li|tr)\b/i;

/** Rewrites every kind of list item and table row as a Markdown list item, line for line. */
function asMarkdown(lines: readonly string[]): string[] {
  const spaced = lines.map((line) => line.replace(INVISIBLE, '').replace(/[^\S\t]/g, ' '));
  const indents = spaced.map((line) => /^[ \t>]*/.exec(line)?.[0] ?? '');
  const { visible, unclosedLine } = visibilityOf(spaced);
  const words = visible.map((line, index) => line.slice(indents[index]?.length));
  const markers = listMarkers(words, indents);
  // Word puts a tab after each marker, which makes no table.
  const parts = tableParts(words.map((line, index) => (markers[index] && !line.includes('|') ? '' : line)));
  return spaced.map((line, index) => {
    const indent = indents[index];
    const own = words[index] ?? '';
    const marker = markers[index];
    if (parts[index]) return parts[index] === 'row' ? `${indent}- row` : '';
    // Markdown's parser must not see a block that is never closed, as it would take the rest of the text for code.
    if (own === '') return index + 1 >= (unclosedLine ?? Infinity) ? '' : line;
    if (MARKDOWN_BULLET.test(own)) return line;
    // Markdown lets a list interrupt a paragraph only if it starts at 1, so renumber items to 1. A year that ends a
    // sentence is replaced, so that it starts no list.
    if (MARKDOWN_NUMBER.test(own)) return `${indent}${own.replace(MARKDOWN_NUMBER, marker ? '1' : 'year')}`;
    // Text that is copied from a PDF may have each bullet on a line of its own.
    const hasText = marker && /[\p{L}\p{N}]/u.test(marker.rest.trim() || (words[index + 1] ?? ''));
    return hasText ? `${indent}- item` : line;
  });
}

/** The lines of each `<li>`, and of each `<tr>` that has data cells. Markdown's parser does not look into HTML. */
function htmlItems(lines: readonly string[]): number[][] {
  const visible = visibilityOf(lines).visible.map((line) => line.trim());
  const items: number[][] = [];
  let open: number[] | null = null;
  for (const [index, line] of visible.entries()) {
    if (HTML_ITEM.test(line)) {
      open = [];
      items.push(open);
    }
    open?.push(index + 1);
    if (/<\/(?:li|tr|[uo]l|table)>/i.test(line)) open = null;
  }
  return items.filter((own) => own.some((line) => /<(?:li|td)\b/i.test(visible[line - 1] ?? '')));
}

/** The list items and table rows of Markdown or plain text. */
export function proseItems(lines: readonly string[], name: string): SpecItem[] {
  return [...listItems(asMarkdown(lines), name), ...htmlItems(lines)]
    .sort(([a = 0], [b = 0]) => a - b)
    .map((own) => ({ lines: own, text: oneLine(own.map((line) => lines[line - 1]).join(' ')) }));
}

/** Reads Markdown or plain text. Its list items are what a plan must not drop. */
export function readProse(text: string, source: string | null): Spec {
  const lines = text.split('\n').map((line) => stripVTControlCharacters(line));
  const frontMatter = /^---\n[\w-]+:.*\n(?:.*\n){0,100}?---(?=\n)/.exec(text)?.[0].split('\n').length ?? 0;
  const body = lines.map((line, index) => (index < frontMatter ? '' : line));
  const items = proseItems(body, source ?? 'The spec');

  const title = body.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  const declared = { files: [], requirements: [], tasks: [], warnings: [] };
  return { source, format: 'prose', title: oneLine(title.replace(/^\s*#+/, ''), 72), text, items, ...declared };
}
