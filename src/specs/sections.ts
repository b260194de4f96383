// Tasks that are written as sections: a heading such as "Task 3: Returns", and everything below it.
import type { SpecTask } from '../core/planning/spec.ts';
import type { PlacedTask } from './box-tasks.ts';
import type { Collector } from './collector.ts';
import type { SpecDocument } from './document.ts';
import { type Heading, hasBox, isTicked, type ListItem } from './outline.ts';
import { pathsIn } from './paths.ts';
import { statusOf } from './status.ts';
import { afterLabel, range, unbold } from './words.ts';

export interface SectionRules {
  /** Matches the label that starts a task's heading. Its first group is the id. */
  id: RegExp;
  /** The format's own marks in a title. */
  markers?: RegExp;
  describe?(heading: Heading, text: string): Partial<SpecTask>;
}

const BOX = /^(?:[-*] )?\[(.)\] | \[([ xX])\](?!\()/;
const SIGNS = /^[^\p{L}\p{N}[]{1,6}/u;
const STATUS_LINE =
  /^\P{L}{0,9}(?:status|状态|狀態|状態|ステータス|상태|estado|statut|статус) ?[:：]\P{L}{0,9}(\p{L}+)/iu;
const SEEMS_DONE = /[✅✔✓☑]|[([（](?:done|completed?|已完成|完了)[)\]）]/iu;

/** A heading's text without its box, and without the emoji or signs that it starts with. */
export const headingWords = (text: string): string => text.replace(BOX, '').replace(SIGNS, '');

/** Each heading is a task. The boxes below it are its steps, and it is done when they are all ticked. */
export function readSections(
  document: SpecDocument,
  collector: Collector,
  headings: readonly Heading[],
  rules: SectionRules,
): PlacedTask[] {
  const { visible, items } = document.outline;
  const owners = new Map<number, Heading>();
  const parents = new Map<Heading, Heading | undefined>();
  for (const heading of headings) {
    parents.set(heading, owners.get(heading.line));
    for (const line of range(heading.line, heading.lastLine)) owners.set(line, heading);
  }
  const boxes = new Map(items.filter(hasBox).map((item) => [item.line, item]));
  const summary = summaryBoxes(
    [...boxes.values()].filter(({ line }) => !owners.has(line)),
    rules.id,
  );

  const tasks = new Map<Heading | undefined, SpecTask>();
  const unmarked = new Set<SpecTask>();
  const placed = headings.map((heading) => {
    const words = headingWords(heading.text);
    const [label = '', id = ''] = rules.id.exec(words) ?? [];
    const lines = range(heading.line, heading.lastLine).filter((line) => owners.get(line) === heading);
    const prose = unbold(lines.map((line) => visible[line - 1]).join('\n'));
    const steps = lines.flatMap((line) => boxes.get(line) ?? []);
    const done = ownMark(heading, prose, summary.get(id), steps);
    const parent = tasks.get(parents.get(heading));
    const described = rules.describe?.(heading, prose);
    const stated = statusOf(statusWordIn(prose) ?? '')?.traits ?? [];
    const task = collector.addTask({
      id,
      title: afterLabel(afterLabel(words, label).replace(rules.markers ?? '', ''), '').replace(/✅/g, ''),
      done: done ?? parent?.done ?? false,
      parent: parent?.id ?? null,
      lines,
      detail: document.bodyOf(lines).trim(),
      // Code samples are left out, as the paths that they import are not files to change.
      paths: pathsIn(prose),
      ...described,
      traits: [...(described?.traits ?? []), ...stated],
    });
    collector.takeBoxes([...lines, ...(summary.get(id)?.lines ?? [])]);
    if (!task.done && SEEMS_DONE.test(heading.text))
      collector.warn(heading.line, `${id} looks done, but is open. To skip it, put [x] in its heading.`);
    if (done === undefined) unmarked.add(task);
    tasks.set(heading, task);
    return { item: { heading: heading.parent, text: heading.text }, task };
  });
  for (const task of [...unmarked].reverse()) {
    const children = placed.filter((other) => other.task.parent === task.id);
    if (children.length > 0) task.done = children.every((child) => child.task.done);
  }
  return placed;
}

/** Some plans also list their tasks as boxes, at the start or the end. These are those boxes, by id. */
const summaryBoxes = (boxes: ListItem[], id: RegExp): Map<string | undefined, ListItem> =>
  new Map(boxes.map((item) => [id.exec(item.text)?.[1], item]));

const statusWordIn = (prose: string): string | undefined =>
  prose
    .split('\n', 8)
    .map((line) => STATUS_LINE.exec(line)?.[1])
    .find(Boolean);

/** Whether the section is marked as done. Undefined if it has no mark of any kind. */
function ownMark(
  heading: Heading,
  prose: string,
  listed: ListItem | undefined,
  steps: ListItem[],
): boolean | undefined {
  const box = BOX.exec(heading.text);
  if (box) return /x/i.test(box[1] ?? box[2] ?? '');
  const status = statusWordIn(prose);
  if (statusOf(status ?? '')?.done || (listed && isTicked(listed))) return true;
  if (steps.length > 0) return steps.every(isTicked);
  return listed || status ? false : undefined;
}
