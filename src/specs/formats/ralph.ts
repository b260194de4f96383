import type { SpecTask } from '../../core/planning/spec.ts';
import { paragraphs, unique } from '../../core/text.ts';
import { leaves } from '../box-tasks.ts';
import type { Collector } from '../collector.ts';
import { Data } from '../data.ts';
import { chain, stepsByRank } from '../order.ts';
import type { SpecReader } from '../reader.ts';
import { statusOf } from '../status.ts';
import { isTaskMaster } from './task-master.ts';

const LISTS = ['userStories', 'stories', 'tasks', 'features', 'items', 'subtasks'];
const GROUPS = ['phases', 'epics', 'milestones'];
const TITLES = ['title', 'name', 'description', 'story', 'task', 'feature', 'content'];
const STATES = ['status', 'state'];

const planIn = (data: Data): Data => (data.get('prd').entries.length > 0 ? data.get('prd') : data);
const isStory = (entry: Data): boolean => entry.get(...TITLES).text !== '';

/** Ralph's `passes`, or a field with another word for "done" as its name, such as `isComplete`. */
function markOf(story: Data): Data | undefined {
  const isMark = ([key, { text }]: [string, Data]): boolean =>
    Boolean(statusOf(key.replace(/^is/i, ''))?.done && statusOf(text) && text);
  const usual = story.get('passes', 'completed');
  const marks = story.entries.filter(isMark).map(([, mark]) => mark);
  // Of several marks, such as `implemented` and `verified`, all must say done.
  const open = [...marks, story.get(...STATES)].find(({ text }) => text && !statusOf(text)?.done);
  return usual.exists ? usual : marks[0] && (open ?? marks[0]);
}

const hasMark = (entry: Data): boolean => markOf(entry) !== undefined;
const hasState = (entry: Data): boolean => entry.get(...STATES).text !== '';
const isMarked = (entry: Data): boolean => isStory(entry) && (hasMark(entry) || hasState(entry));

/** A list's items, or the values of an object that has a story under each id. */
function membersOf({ list, entries }: Data): Data[] {
  if (entries.length === 0 || !entries.every(([, story]) => isMarked(story))) return list;
  return entries.map(
    ([id, story]) => new Data(new Map([['id', new Data(id)], ...story.entries]), story.line, story.lastLine),
  );
}

const listIn = (data: Data, keys: string[]): Data[] =>
  keys.map((key) => membersOf(data.get(key))).find((list) => list.some(isStory)) ?? [];

/** The top list of stories, or of groups of stories. Empty if the data is no such plan. */
function storiesOf(data: Data): Data[] {
  const root = planIn(data);
  if (root.get('userStories').list.length > 0) return root.get('userStories').list;
  const isRalphy = root.get('tasks').list.some((task) => task.get('passes', 'completed').exists);
  if (!isRalphy && isTaskMaster(data)) return [];
  const groups = listIn(root, GROUPS);
  const named = [membersOf(root), listIn(root, LISTS)].find((list) => list.some(isMarked));
  if (named) return named;
  if (groups.some((group) => listIn(group, LISTS).length > 0)) return groups;
  return root.entries.map(([, { list }]) => list).find((list) => list.some(isMarked)) ?? listIn(root, ['stories']);
}

const idsOf = (field: Data): string[] => [
  ...field.texts,
  ...field.list.flatMap((link) => link.get('id', 'depends_on_id').texts),
];

const numberOr = ({ text }: Data, otherwise: number): number =>
  /^-?\d{1,9}(\.\d+)?$/.test(text) ? Number(text) : otherwise;
const priorityOf = (story: Data): number => numberOr(story.get('priority'), Number.MAX_SAFE_INTEGER);

/** Ralph's prd.json, the dialects of ralph-tui and Ralphy, and the lists that people write for loops of their own. */
export const ralph: SpecReader = {
  format: 'ralph',
  holds: 'tasks',
  recognises: ({ data }) => planIn(data).get('userStories').exists || storiesOf(data).length > 0,
  read({ data }, collector) {
    collector.title ||= planIn(data).get('project', 'name', 'description').text;
    readStories(storiesOf(data), collector);
  },
};

export function readStories(entries: Data[], collector: Collector): void {
  const stories = addStories(entries, null, collector);
  warnOfUnknownMarks(stories, collector);
  if (stories.some(({ task }) => task.dependsOn.length > 0)) return;
  const work = leaves(stories).map(({ story, task }) => [numberOr(story.get('parallel_group'), 0), task] as const);
  const alone = work.filter(([group]) => group === 0).map(([, task]) => [task]);
  chain([...alone, ...stepsByRank(work.filter(([group]) => group !== 0))]);
}

interface Story {
  story: Data;
  task: SpecTask;
}

/** Adds the stories and all that are nested in them, and returns them in order of priority. */
function addStories(entries: Data[], parent: SpecTask | null, collector: Collector): Story[] {
  const families = entries.map((story, index) => {
    const own = story.get('id').text;
    const id =
      own && !(parent && collector.tasks.has(own)) ? own : `${parent ? `${parent.id}.` : ''}${own || index + 1}`;
    const mark = markOf(story) ?? story.get(...STATES);
    const nested = hasMark(story) ? [] : listIn(story, LISTS);
    const inner = new Set(nested.flatMap(({ lines }) => lines));
    const task = collector.addTask({
      id,
      title: story.get(...TITLES).text || story.text,
      done: mark.exists ? collector.status(id, mark).done : (parent?.done ?? false),
      traits: statusOf(story.get(...STATES).text)?.traits ?? [],
      parent: parent?.id ?? null,
      dependsOn: idsOf(story.get('dependsOn', 'dependencies', 'deps', 'depends', 'blockedBy')),
      data: story,
      lines: story.lines.filter((line) => line === story.line || !inner.has(line)),
      detail: paragraphs(story.get('description').text, story.get('notes').text),
      acceptance: story.get('acceptanceCriteria', 'acceptance', 'steps').texts,
    });
    return { priority: priorityOf(story), members: [{ story, task }, ...addStories(nested, task, collector)] };
  });
  return families.sort((a, b) => a.priority - b.priority).flatMap(({ members }) => members);
}

/** Where no story has a mark that Loki knows, another field that is true may be the plan's word for "done". */
function warnOfUnknownMarks(stories: Story[], collector: Collector): void {
  if (stories.some(({ story }) => hasMark(story) || hasState(story))) return;
  const fields = stories.flatMap(({ story }) => story.entries).filter(([, value]) => value.isTrue);
  for (const key of unique(fields.map(([name]) => name)).slice(0, 5)) {
    const line = fields.find(([name]) => name === key)?.[1].line ?? 1;
    collector.warn(line, `"${key}" is not read, so every story is open. If it means done, rename it to "passes".`);
  }
}
