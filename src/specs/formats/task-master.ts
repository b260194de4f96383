import fs from 'node:fs';
import path from 'node:path';
import { LokiError } from '../../core/errors.ts';
import type { SpecTask } from '../../core/planning/spec.ts';
import { listSome, paragraphs } from '../../core/text.ts';
import { readText } from '../../system/text-file.ts';
import type { Collector } from '../collector.ts';
import type { Data } from '../data.ts';
import type { SpecDocument } from '../document.ts';
import { parseJsonData } from '../json.ts';
import type { SpecReader } from '../reader.ts';

const tagsOf = (data: Data): [string, Data][] =>
  data.entries.filter(([, tag]) => Array.isArray(tag.get('tasks').value));

export const isTaskMaster = (data: Data): boolean =>
  [data, ...tagsOf(data).map(([, tag]) => tag)].some((plan) =>
    plan
      .get('tasks')
      .list.some((task) => task.get('id').exists && task.get('status', 'dependencies', 'subtasks').exists),
  );

export const taskMaster: SpecReader = {
  format: 'taskmaster',
  holds: 'tasks',
  recognises: ({ data }) => isTaskMaster(data),
  read(document, collector) {
    const plan = choosePlan(document, collector);
    collector.title ||= plan.get('metadata', 'meta').get('projectName').text;
    addTasks(plan.get('tasks').list, null, collector);
  },
};

function choosePlan({ data, file, name }: SpecDocument, collector: Collector): Data {
  const tags = new Map(tagsOf(data));
  if (data.get('tasks').list.length > 0) {
    if (tags.size > 0) collector.warn(1, `the untagged tasks were read, and not ${listSome([...tags.keys()])}.`);
    return data;
  }
  const state = path.join(path.dirname(file), '..', 'state.json');
  const current = fs.existsSync(state) ? parseJsonData(readText(state), state).get('currentTag').text : '';
  const filled = [...tags].filter(([, tag]) => tag.get('tasks').list.length > 0).map(([tag]) => tag);
  const chosen = [current, 'master', ...filled].find((tag) => filled.includes(tag)) ?? '';
  const plan = tags.get(chosen);
  if (!plan) throw new LokiError(`${name} has no tasks.`, 'Add some, or name another spec.');
  if (tags.size > 1 || (current && current !== chosen)) {
    const others = listSome(
      [...tags.keys(), ...(tags.has(current) || !current ? [] : [current])].filter((tag) => tag !== chosen),
    );
    collector.warn(plan.line, `the tag "${chosen}" was read, and not ${others}. currentTag in state.json chooses.`);
  }
  return plan;
}

function addTasks(entries: Data[], parent: SpecTask | null, collector: Collector): void {
  const ownId = (entry: Data, index: number): string => entry.get('id').text || String(index + 1);
  const fullId = (id: string): string => (parent && !id.includes('.') ? `${parent.id}.${id}` : id);
  const siblings = new Set(entries.map(ownId).map(fullId));
  for (const [index, entry] of entries.entries()) {
    const id = fullId(ownId(entry, index));
    const { done, traits } = collector.status(id, entry.get('status'));
    const dependsOn = entry.get('dependencies', 'dependsOn').texts.map((wanted) => {
      if (!parent || wanted.includes('.') || siblings.has(fullId(wanted))) return fullId(wanted);
      collector.warn(entry.line, `${id} depends on ${wanted}, which is no sibling, so the top-level task is taken.`);
      return wanted;
    });
    const subtasks = entry.get('subtasks');
    const isOwn = (line: number): boolean => line <= subtasks.line || line >= subtasks.lastLine;
    const task = collector.addTask({
      id,
      title: entry.get('title', 'name', 'description').text || entry.text,
      done,
      parent: parent?.id ?? null,
      dependsOn,
      data: entry,
      lines: entry.lines.filter(isOwn),
      detail: paragraphs(entry.get('description').text, entry.get('details').text),
      acceptance: [...entry.get('acceptanceCriteria').texts, ...entry.get('testStrategy').texts],
      traits: [...traits, ...(parent?.traits.filter((trait) => trait === 'cancelled' || trait === 'deferred') ?? [])],
    });
    addTasks(subtasks.list, task, collector);
  }
}
