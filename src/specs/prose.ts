import { stripVTControlCharacters } from 'node:util';
import type { Spec } from '../core/spec.ts';
import { oneLine } from '../core/text.ts';
import { listItems } from './list-items.ts';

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
  const markdown = lines.map((line, index) => (index < frontMatter ? '' : plainLists(line)));
  const items = listItems(markdown, source ?? 'The spec').map((own) => ({
    lines: own,
    text: oneLine(own.map((line) => lines[line - 1]).join(' ')),
  }));

  const title = lines.slice(frontMatter).find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  const declared = { files: [], requirements: [], tasks: [], warnings: [] };
  return { source, format: 'prose', title: oneLine(title.replace(/^\s*#+/, ''), 72), text, items, ...declared };
}
