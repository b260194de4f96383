import path from 'node:path';
import type { Spec, SpecFile, SpecItem } from '../core/planning/spec.ts';
import { oneLine } from '../core/text.ts';
import { Collector } from './collector.ts';
import { readDependencies } from './dependencies.ts';
import type { SpecDocument } from './document.ts';
import { inFileOrder } from './order.ts';
import { proseItems, readProse } from './prose.ts';
import type { SpecReader } from './reader.ts';
import { resolveTaskGraph } from './task-graph.ts';

export interface Part {
  /** From the spec's folder. */
  path: string;
  document: SpecDocument;
  reader: SpecReader | undefined;
  /** The file is only background for the planner, so its list items are not requirements. */
  isNote?: boolean;
}

/** Reads the files of one spec. The first decides the format. */
export function assemble(source: string, parts: readonly [Part, ...Part[]]): Spec {
  const [main] = parts;
  const collector = new Collector();
  const files: SpecFile[] = [];
  const items: SpecItem[][] = [];
  const texts: string[] = [];
  let firstLine = 1;
  for (const { path, document, reader, isNote } of parts) {
    if (parts.length > 1) {
      texts.push(`===== ${oneLine(path)} =====`);
      firstLine++;
    }
    texts.push(document.text);
    files.push({ path, firstLine });
    collector.open(document.name, firstLine);
    reader?.read(document, collector);
    // A work plan is Loki's own, and its `After` lines are the whole order.
    if (reader?.format !== 'loki') readDependencies(document, collector);
    reportDoubts(document, collector);
    if (main.reader && !isNote && (!reader || reader.leavesItems))
      items.push(unreadItems(document, collector, firstLine));
    firstLine += document.lines.length;
  }
  resolveTaskGraph(collector);

  const { warnings } = collector;
  const text = texts.join('\n');
  if (!main.reader) {
    if (main.document.data.exists)
      warnings.push(`${source} is in no plan format that Loki knows, so it is read as prose.`);
    return { ...readProse(text, source), files, warnings };
  }
  if (main.reader.holds === 'tasks' && collector.tasks.size === 0) warnings.push(`No tasks were found in ${source}.`);
  const titles = [collector.title, ...parts.map(({ document }) => document.title), path.basename(source)];
  return {
    source,
    format: main.reader.format,
    title: oneLine(titles.find(Boolean) ?? source, 72),
    text,
    files,
    items: items.flat(),
    requirements: [...collector.requirements.values()],
    // The BMAD reader adds heading tasks before the checkbox tasks between them, so restore the file's order.
    tasks: main.reader.format === 'bmad' ? inFileOrder(collector.tasks.values()) : [...collector.tasks.values()],
    warnings,
    ...(collector.prepared && { prepared: collector.prepared }),
    ...(collector.issue && { issue: collector.issue }),
  };
}

function reportDoubts({ outline, lines }: SpecDocument, collector: Collector): void {
  if (outline.unclosedLine)
    collector.warn(outline.unclosedLine, 'this code block or comment is never closed, so the rest is read as text.');
  for (const line of outline.boxLines) {
    if (collector.taskLines.has(line)) continue;
    const where = outline.visible[line - 1] ? '' : ' in a code block or a comment';
    collector.warn(line, `this checkbox${where} is not taken as a task: ${oneLine(lines[line - 1] ?? '', 80)}`);
  }
}

/** The list items and table rows that no reader took as a task or a requirement. */
function unreadItems(document: SpecDocument, collector: Collector, firstLine: number): SpecItem[] {
  const { items, visible } = document.outline;
  const starts = new Set(items.map(({ line }) => line));
  // What is indented under an item is a detail of that item.
  const details = new Set(items.flatMap(({ lines }) => lines).filter((line) => /^\s/.test(visible[line - 1] ?? '')));
  const others = proseItems(visible, document.name)
    .map(({ lines: [line = 0] }) => ({ line, lines: [line] }))
    .filter(({ line }) => !starts.has(line) && !details.has(line));
  return [...items.filter(({ text }) => text !== ''), ...others]
    .filter(({ line }) => !collector.readLines.has(line))
    .sort((a, b) => a.line - b.line)
    .map(({ lines }) => ({ lines: lines.map((line) => line + firstLine - 1), text: oneLine(document.textOf(lines)) }));
}
