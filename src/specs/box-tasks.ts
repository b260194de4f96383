import type { SpecTask } from '../core/planning/spec.ts';
import { oneLine } from '../core/text.ts';
import type { Collector } from './collector.ts';
import type { SpecDocument } from './document.ts';
import { hasBox, isTicked, type ListItem } from './outline.ts';
import { afterLabel, slug } from './words.ts';

export interface BoxRules {
  isTask(item: ListItem, isInTask: boolean): boolean;
  /** Matches the id at the start of an item's text, as its first group. */
  id?: RegExp;
  /** The format's own marks in a title. */
  markers?: RegExp;
  /** Makes an id for an item that has none. By default it is made from the item's heading and text. */
  derive?(parent: SpecTask | null, position: number): string | undefined;
  /** The parent task of an item, in formats where a heading is a task too. */
  parentOf?(item: ListItem): SpecTask | undefined;
  describe?(item: ListItem, text: string): Partial<SpecTask>;
}

export interface BoxTask {
  item: ListItem;
  task: SpecTask;
}

export const DOTTED_ID = /^(?:task )?(\d{1,6}[a-z]?(?:\.(?:\d{1,6}[a-z]?|[a-z]\b)){0,8})(?:\\?\*)?(?=[\s.:：)]|$)/i;

/** An item's text with its list number, where that stands before the box: "1.2 [ ] Title". */
export const withListNumber = ({ number, text }: ListItem): string =>
  number && !DOTTED_ID.test(text) ? `${number} ${text}` : text;

/** The top-level boxes of each list that holds a task with an id. A task that a person adds by hand often has none. */
export function boxesBesideTasks({ outline }: SpecDocument, hasId: (item: ListItem) => boolean): Set<ListItem> {
  const inItems = new Set(outline.items.flatMap(({ lines }) => lines));
  const topLevel = new Map(outline.items.filter(({ parent }) => !parent).map((item) => [item.line, item]));
  const lists: ListItem[][] = [[]];
  for (const [index, text] of outline.visible.entries()) {
    const item = topLevel.get(index + 1);
    if (item) lists.at(-1)?.push(item);
    else if (text.trim() && !inItems.has(index + 1)) lists.push([]);
  }
  const beside = lists.filter((list) => list.some(hasId)).flat();
  return new Set(beside.filter((item) => hasBox(item) && item.text !== ''));
}

/** Adds the list items that are tasks. A nested item that is not a task becomes part of its parent's detail. */
export function readBoxes(document: SpecDocument, collector: Collector, rules: BoxRules): BoxTask[] {
  const owners = new Map<ListItem | null, ListItem>();
  const linesOf = new Map<ListItem, number[][]>();
  for (const item of document.outline.items) {
    const above = owners.get(item.parent);
    if (rules.isTask(item, above !== undefined)) linesOf.set(item, []);
    const owner = linesOf.has(item) ? item : above;
    if (!owner) continue;
    owners.set(item, owner);
    linesOf.get(owner)?.push(item.lines);
  }

  const tasks = new Map<ListItem | undefined, SpecTask>();
  const positions = new Map<SpecTask | null, number>();
  function parentById(id: string): SpecTask | undefined {
    const parent = collector.tasks.get(id.slice(0, Math.max(0, id.lastIndexOf('.'))));
    // With no T009.1 before it, T009.5 is a task that was put in after T009, and T009 is still work of its own.
    const isPutIn = rules.id !== DOTTED_ID && !/\.(0*[01]|a)$/.test(id) && !positions.has(parent ?? null);
    return isPutIn ? undefined : parent;
  }
  return [...linesOf].map(([item, parts]) => {
    const lines = parts.flat().sort((a, b) => a - b);
    const text = rules.id === DOTTED_ID ? withListNumber(item) : item.text;
    const [label = '', id] = rules.id?.exec(text.replace(/^~~/, '')) ?? [];
    const byId = id ? parentById(id) : undefined;
    const parent = tasks.get(owners.get(item.parent)) ?? byId ?? rules.parentOf?.(item) ?? null;
    const position = (positions.get(parent) ?? 0) + 1;
    positions.set(parent, position);

    const marked = id ? afterLabel(text.replace(/^~~/, ''), label) : text;
    const title = rules.markers ? marked.replace(rules.markers, '') : marked;
    const detail = dedent(document.bodyOf(lines));
    const described = rules.describe?.(item, `${text}\n${detail.replaceAll('**', '')}`);
    const traits = [...(described?.traits ?? [])];
    if (item.starred || label.endsWith('*') || parent?.traits.includes('optional')) traits.push('optional');
    if (title.endsWith('~~') && (text.startsWith('~~') || title.startsWith('~~'))) traits.push('cancelled');
    const named = id ?? rules.derive?.(parent, position) ?? derivedId(item);
    const draft = { id: named, title, done: isTicked(item), parent: parent?.id ?? null, lines, detail };
    const task = collector.addTask({ ...draft, ...described, traits }, id === undefined);
    if (item.mark && !task.done) {
      collector.warn(item.line, `only [x] means done, so "${oneLine(title, 60)}", marked [${item.mark}], is open.`);
    }
    tasks.set(item, task);
    return { item, task };
  });
}

const derivedId = ({ heading, text }: ListItem): string =>
  [slug(heading?.text ?? '', 2), slug(text, 4) || 'task'].filter(Boolean).join('-');

function dedent(text: string): string {
  const lines = text.replaceAll('\t', '    ').split('\n');
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(indent)).join('\n');
}

/** The tasks without children. */
export function leaves<T extends { task: SpecTask }>(boxes: readonly T[]): T[] {
  const parents = new Set(boxes.map(({ task }) => task.parent));
  return boxes.filter(({ task }) => !parents.has(task.id));
}

export const leafTasks = (boxes: readonly { task: SpecTask }[]): SpecTask[] => leaves(boxes).map(({ task }) => task);

export type PlacedTask = { item: Pick<ListItem, 'heading' | 'text'>; task: SpecTask };

/**
 * Groups tasks into steps. Neighbours that are marked as parallel share a step, unless their heading or parent differs
 * or they name the same file.
 */
export function markedSteps(
  boxes: readonly PlacedTask[],
  isParallel: (item: PlacedTask['item']) => boolean,
): SpecTask[][] {
  const steps: SpecTask[][] = [];
  let previous: PlacedTask | undefined;
  const paths = new Set<string>();
  for (const { item, task } of leaves(boxes)) {
    const isBeside = previous?.item.heading === item.heading && previous.task.parent === task.parent;
    if (!isBeside || !isParallel(item) || task.paths.some((path) => paths.has(path))) {
      steps.push([]);
      paths.clear();
    }
    steps.at(-1)?.push(task);
    for (const path of task.paths) paths.add(path);
    previous = isParallel(item) ? { item, task } : undefined;
  }
  return steps;
}
