import { stripVTControlCharacters } from 'node:util';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { Spec, SpecItem } from '../core/spec.ts';
import { oneLine } from '../core/text.ts';

/** List markers that people type and Markdown does not know: bullets, dashes, "a)", "(1)" and "1.2". */
const OTHER_MARKER =
  /^([ \t]*)(?:[•◦▪▫●○■□☐☑☒‣⁃·・]\s*|(?:[–—−]|\(?[a-zA-Z]\)|[a-z]\.|\(\d+\)|\d+(?:\.\d+)+[.)]?)[ \t]+)/;

function plainLists(line: string): string {
  return line
    .replace(/^(\s*\S{1,4})?\s+/, (start) => start.replace(/[^\S\t]/g, ' '))
    .replace(OTHER_MARKER, '$1- ')
    .replace(/^([ \t]*)\d{1,9}([.)][ \t])/, (_, indent, rest) => `${indent}1${rest}`);
}

/** Reads Markdown or plain text. Its list items are what a plan must not drop. */
export function readProse(text: string, source: string | null): Spec {
  const lines = text.split('\n').map((line) => stripVTControlCharacters(line));
  const frontMatter = /^---\n[\w-]+:.*\n(?:.*\n){0,100}?---(?=\n)/.exec(text)?.[0].split('\n').length ?? 0;
  const markdown = lines.map((line, index) => (index < frontMatter ? '' : plainLists(line))).join('\n');
  // In plain text an indented list is a list, not code.
  const root = fromMarkdown(markdown, { extensions: [{ disable: { null: ['codeIndented'] } }] });

  const items: SpecItem[] = [];
  for (const pending: Nodes[] = [root]; pending.length > 0; ) {
    const node = pending.pop();
    if (!node || !('children' in node) || node.type === 'paragraph') continue;
    for (const child of node.children) pending.push(child);
    if (node.type !== 'listItem') continue;
    const own = node.children.filter((child) => child.type !== 'list').flatMap(linesOf);
    const words = own.map((line) => lines[line - 1]).join(' ');
    if (own.length > 0) items.push({ lines: own, text: oneLine(words) });
  }
  items.sort((a, b) => (a.lines[0] ?? 0) - (b.lines[0] ?? 0));

  const title = lines.slice(frontMatter).find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  return { source, title: oneLine(title.replace(/^\s*#+/, ''), 72), text, items };
}

function linesOf({ position }: Nodes): number[] {
  if (!position) return [];
  return Array.from({ length: position.end.line - position.start.line + 1 }, (_, index) => position.start.line + index);
}
