// Reads what a plan's own words say about the order of its tasks, in any format.
import type { SpecTask } from '../core/planning/spec.ts';
import type { Collector } from './collector.ts';
import type { SpecDocument } from './document.ts';
import { type TaskList, taskListsIn } from './task-lists.ts';
import { type TaskName, TaskNames } from './task-names.ts';
import { REQUIREMENT_WORD, range } from './words.ts';

/** Numbers that belong to something other than a task: "Requirements: 1.1, 1.2", "TLS 1.2" or "1.5 s". */
const OTHER_NUMBERS = [
  new RegExp(
    `(?:${REQUIREMENT_WORD}|\\b(?:ac|property|properties|section|story|phase|step|version)|§|步骤)s?[:# ]{0,3}(?:\\d[\\d.]{0,20}(?:[, 、–-]|and){0,6}){1,100}`,
    'giu',
  ),
  /(?:\b[A-Z]{3,9}(?<!TASKS?) |[a-z]\/|[<>^@$])\d{1,9}\.\d{1,9}|\b\d{1,9}\.\d{1,9} ?(?:%|秒|(?:m?s|seconds?|px|r?em|[KMG]B)\b)/g,
];

/** The fields that the readers of JSON and YAML understand, and those that hold other tasks. */
const READ_FIELDS = /^(id|parent.*|dependencies|(sub)?tasks|(user_?)?stories|features|items)$/i;

function plain(text: string): string {
  const bare = text.normalize('NFKC').replace(/[*`\\]|(?<![a-z\d])_|_(?![a-z\d])/gi, '');
  return OTHER_NUMBERS.reduce((rest, numbers) => rest.replace(numbers, '|'), bare.replace(/[^\S\n]+/g, ' '));
}

/** A repeated id, which Loki has renamed, must not be taken for a name of the task that had it first. */
const withoutOwnId = (text: string, { id }: SpecTask): string =>
  id.includes('~') ? text.replace(id.replace(/~\d+$/, ''), '') : text;

/**
 * Adds the dependencies that the tasks of this file state in words. Wherever else a task names another, that goes to
 * `collector.mentions`. JSON and YAML have a field for dependencies, so there every name in a text is only a mention.
 */
export function readDependencies(document: SpecDocument, collector: Collector): void {
  const owned = collector.sources;
  if (owned.size === 0) return;
  const known = new TaskNames([...owned.keys()], collector.withDerivedIds);
  const places = new Map([...owned.keys()].map((task, index) => [task, index]));
  const isAbove = (upper: SpecTask, task: SpecTask | undefined): boolean =>
    task !== undefined && (task === upper || isAbove(upper, collector.tasks.get(task.parent ?? '')));

  function apply(task: SpecTask, { names, dependency }: TaskList, isOwnText: boolean): void {
    for (const name of names) {
      const isMissing = name.tasks.length === 0 && name.isLikeId && name.written !== '0';
      if (isMissing && dependency === 'certain') task.dependsOn.push(name.written);
      for (const other of name.tasks.filter((one) => !isAbove(one, task) && !isAbove(task, one))) {
        // A doubtful dependency on an earlier task costs nothing. On a later task, it would turn the plan's order around.
        const isEarlier = (places.get(other) ?? 0) < (places.get(task) ?? 0);
        if (dependency === 'certain' || (dependency && isEarlier)) task.dependsOn.push(other.id);
        else if (isOwnText && isMention(name, names, other)) collector.mention(task, other);
      }
    }
  }

  for (const [task, source] of owned) {
    const isData = !Array.isArray(source);
    const text = isData ? source.asText(READ_FIELDS) : document.unwrapped(source);
    for (const list of taskListsIn(withoutOwnId(plain(text), task), known)) {
      const isAboutOther = list.subject?.names.every(({ tasks }) => !tasks.includes(task));
      apply(task, isData || isAboutOther ? { ...list, dependency: null } : list, true);
    }
  }

  // Plans often end with lines such as "T012 depends on T008-T009".
  const rest = range(1, document.lines.length).filter((line) => !collector.readLines.has(line));
  for (const list of taskListsIn(plain(document.unwrapped(rest)), known)) {
    for (const { tasks, written, isLikeId, isBare } of list.subject?.names ?? []) {
      if (tasks.length === 0 && isLikeId && !isBare)
        collector.warnings.push(`${document.name}: ${written} is given dependencies, but is not a task.`);
      for (const task of tasks) apply(task, list, false);
    }
  }
}

/** A bare number names a task only if that is its exact id, or if it goes on from another name, as in "Tasks 2 and 3". */
const isMention = (name: TaskName, names: readonly TaskName[], task: SpecTask): boolean =>
  !name.isBare || !names[0]?.isBare || name.written === task.id;
