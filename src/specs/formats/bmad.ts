import type { SpecTask } from '../../core/planning/spec.ts';
import { leafTasks, readBoxes } from '../box-tasks.ts';
import type { Collector } from '../collector.ts';
import type { SpecDocument } from '../document.ts';
import { chainOneByOne, inFileOrder } from '../order.ts';
import { type Heading, hasBox, isTicked, isUnder, type ListItem } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { afterLabel, captures, idsIn, range, unbold } from '../words.ts';

const STORY = /^\P{L}{0,4}(?:story|故事|ストーリー|historia|história)[ :]{1,2}(\w{1,12}(?:[.-]\w{1,6}){1,3})/iu;
const TASKS = /^\P{L}{0,6}(?:(?:implementation |technical )?tasks\b|任务|タスク|tareas|tarefas|tâches|aufgaben|작업)/iu;
const CRITERIA = /acceptance criteria|验收标准|受け入れ|critères d|criterios de|critérios de|akzeptanz/i;
const CITED = /[(（]ACs?\b[:：]?([^)）]{1,200})|[(（]AC(?=\d)([^)）]{1,200})/gi;

const storyOf = ({ outline }: SpecDocument): string | undefined =>
  outline.headings
    .slice(0, 3)
    .map(({ text }) => STORY.exec(text)?.[1])
    .find(Boolean);
const citations = (text: string): string[] =>
  [...text.matchAll(CITED)].flatMap((found) => idsIn(found[1] ?? found[2] ?? ''));

/**
 * Returns a test for task items: the checkboxes in the tasks section or, if no such section is found, in the sections
 * that cite criteria.
 */
function taskFilterFor({ outline: { items } }: SpecDocument): (item: ListItem) => boolean {
  const isInTasks = (item: ListItem): boolean =>
    hasBox(item) &&
    isUnder(item.heading, TASKS) &&
    !isUnder(item.heading, /^(qa results|senior developer review|dev agent record)/i);
  if (items.some(isInTasks)) return isInTasks;
  const citing = new Set(items.filter(({ text }) => citations(text).length > 0).map(({ heading }) => heading));
  return (item) => hasBox(item) && citing.has(item.heading);
}

export const bmadStory: SpecReader = {
  format: 'bmad',
  holds: 'tasks',
  recognises(document) {
    const isStory =
      storyOf(document) !== undefined || document.shows(/^#+ tasks ?\/ ?subtasks|\[.\].{0,200}\(AC: ?#?\d/i);
    return isStory && (document.outline.items.some(taskFilterFor(document)) || taskHeadings(document).length > 0);
  },
  read(document, collector) {
    const story = storyOf(document);
    const prefix = story ? `${story}-` : '';
    readCriteria(document, collector, prefix);
    const lastOfEarlierStories = inFileOrder(collector.tasks.values()).at(-1);
    const isTask = taskFilterFor(document);
    const sections = readHeadingTasks(document, collector, prefix, isTask);
    const sectionOf = (heading: Heading | null): SpecTask | undefined =>
      heading ? (sections.get(heading) ?? sectionOf(heading.parent)) : undefined;
    const boxes = readBoxes(document, collector, {
      isTask,
      parentOf: ({ heading }) => sectionOf(heading),
      derive: (parent, position) => (parent ? `${parent.id}.${position}` : `${prefix}T${sections.size + position}`),
      describe: ({ text, heading }) => ({
        requirements: citations(`${text} ${heading?.text.slice(0, 200)}`).map((id) => `${prefix}AC${id}`),
      }),
    });
    const all = [...boxes, ...[...sections.values()].map((task) => ({ task }))];
    const tasks = inFileOrder(leafTasks(all));
    chainOneByOne(tasks);
    if (tasks[0] && lastOfEarlierStories) tasks[0].after = [lastOfEarlierStories.id];
  },
};

const TASK_HEADING = /^task (\d{1,4})(?!\.?\d)/i;

const taskHeadings = ({ outline }: SpecDocument): Heading[] =>
  outline.headings.filter(({ text, parent }) => TASK_HEADING.test(text) && isUnder(parent, TASKS));

/** Tasks that are written as headings. One with boxes is done when they all are. */
function readHeadingTasks(
  document: SpecDocument,
  collector: Collector,
  prefix: string,
  isTask: (item: ListItem) => boolean,
): Map<Heading, SpecTask> {
  const boxes = new Map(document.outline.items.filter(isTask).map((item) => [item.line, item]));
  return new Map(
    taskHeadings(document).map((heading) => {
      const [label = '', number] = TASK_HEADING.exec(heading.text) ?? [];
      const reach = range(heading.line, heading.lastLine);
      const own = reach.flatMap((line) => boxes.get(line) ?? []);
      const inBoxes = new Set(own.flatMap(({ lines }) => lines));
      const lines = reach.filter((line) => !inBoxes.has(line));
      const task = collector.addTask({
        id: `${prefix}T${number}`,
        title: afterLabel(heading.text, label),
        done: own.length > 0 && own.every(isTicked),
        lines,
        detail: document.bodyOf(lines).trim(),
        requirements: citations(heading.text).map((id) => `${prefix}AC${id}`),
      });
      return [heading, task];
    }),
  );
}

/** How a criterion starts, by preference: with a label, with a number, with "Given", or with a bullet. */
const CRITERION_STARTS = [
  /^(?:[-*#]{1,6} (?:\[.\] )?)?AC[ #-]{0,2}(?<number>\d{1,4})\b[:：. ]*(?<text>.*)/i,
  /^(?:[-*#]{1,6} (?:\[.\] )?)?(?<number>\d{1,4})[.)] [:：. ]*(?<text>.*)/,
  /^(?:[-*+] (?:\[.\] )?)?(?<text>given .*)/i,
  /^[-*+] (?:\[.\] )?(?<text>.*)/,
];

function readCriteria(document: SpecDocument, collector: Collector, prefix: string): void {
  const { headings, visible } = document.outline;
  const section = headings.find(({ text }) => CRITERIA.test(text));
  if (!section) return;
  const startsBy = (pattern: RegExp) =>
    range(section.line + 1, section.lastLine).flatMap((line) => {
      const found = pattern.exec((visible[line - 1] ?? '').replaceAll('**', ''))?.groups;
      return found ? [{ line, number: found.number, text: found.text }] : [];
    });
  const starts = CRITERION_STARTS.map(startsBy).find(({ length }) => length > 0) ?? [];
  for (const [index, { line, number = index + 1, text }] of starts.entries()) {
    const lines = range(line, (starts[index + 1]?.line ?? section.lastLine + 1) - 1);
    collector.addRequirement(`${prefix}AC${number}`, unbold(`${text} ${document.bodyOf(lines)}`), lines);
  }
}

const EXECUTION = /^tasks (&|and) acceptance$/i;

export const bmadBuildSpec: SpecReader = {
  format: 'bmad',
  holds: 'tasks',
  recognises: ({ outline }) => outline.headings.some(({ text }) => EXECUTION.test(text)),
  read(document, collector) {
    const { visible, items, headings } = document.outline;
    const start = headings.find(({ text }) => EXECUTION.test(text))?.line ?? 0;
    const label = visible.findIndex((line, index) => index >= start && /^[*# ]*acceptance/i.test(line));
    const isCriterion = ({ line }: ListItem): boolean => label >= 0 && line > label;
    const inSection = (item: ListItem): boolean => isUnder(item.heading, EXECUTION);
    const verify = items
      .filter(({ heading }) => isUnder(heading, /^verification/i))
      .flatMap(({ text }) => captures(text, /^`([^`]+)` (?:--|—)/g));
    const boxes = readBoxes(document, collector, {
      isTask: (item) => inSection(item) && !isCriterion(item) && (hasBox(item) || !item.parent),
      derive: (parent, position) => (parent ? `${parent.id}.${position}` : `T${position}`),
    });
    const tasks = leafTasks(boxes);
    chainOneByOne(tasks);
    const last = tasks.at(-1);
    if (last) last.verify = verify;
    for (const [index, { text, lines }] of items.filter((item) => inSection(item) && isCriterion(item)).entries()) {
      collector.addRequirement(`AC${index + 1}`, `${text} ${document.bodyOf(lines)}`, lines);
    }
    collector.title ||= /^title:(.*)/m.exec(document.frontMatter)?.[1]?.replace(/["']/g, '') ?? '';
  },
};

export const bmadEpics: SpecReader = {
  format: 'bmad',
  holds: 'requirements',
  leavesItems: true,
  recognises: ({ outline }) =>
    outline.headings.some(({ text }) => /^epic \d/i.test(text)) &&
    outline.headings.some(({ text, level }) => level > 1 && STORY.test(text)),
  read(document, collector) {
    for (const { text, line, lastLine } of document.outline.headings) {
      const id = STORY.exec(text)?.[1];
      const lines = id ? range(line, lastLine) : [];
      if (id) collector.addRequirement(id, unbold(`${text}. ${document.bodyOf(lines)}`), lines);
    }
  },
};

export const bmadSprint: SpecReader = {
  format: 'bmad',
  holds: 'tasks',
  recognises: ({ data }) => data.get('development_status').entries.length > 0,
  read({ data }, collector) {
    const stories = data.get('development_status').entries.filter(([key]) => !/^epic-/i.test(key));
    const tasks = stories.map(([id, status]) =>
      collector.addTask({
        id,
        title: id.replace(/^[\d-]+/, '').replaceAll('-', ' '),
        ...collector.status(id, status),
        lines: status.lines,
      }),
    );
    chainOneByOne(tasks);
  },
};
