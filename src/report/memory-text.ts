import { describeSource, headerOf, type Memory, memoryLabel } from '../core/config/memory.ts';
import type { Style } from './format.ts';
import { plainly } from './plain.ts';

export const memoryList = (entries: readonly Memory[], style: Style): string =>
  plainly(entries)
    .map(
      (entry) =>
        `${style.bold(entry.id)}  ${style.dim(`${memoryLabel(entry)}; from ${describeSource(entry)}`)}\n  ${headerOf(entry)}`,
    )
    .join('\n');

export function memoryText(shown: Memory & { file: string }, style: Style): string {
  const entry = plainly(shown);
  const rows = {
    Kind: entry.kind + (entry.warning ? ', a warning' : ''),
    About: entry.about,
    Paths: entry.paths.join(', '),
    Source: describeSource(entry),
    Created: entry.created,
    File: entry.file,
  };
  const lines = Object.entries(rows).flatMap(([label, text]) => (text ? [style.dim(label.padEnd(9)) + text] : []));
  return [entry.text, '', ...lines].join('\n');
}
