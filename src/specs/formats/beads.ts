import type { TaskTrait } from '../../core/planning/spec.ts';
import { count, paragraphs, unique } from '../../core/text.ts';
import type { Collector } from '../collector.ts';
import type { Data } from '../data.ts';
import { MAX_DEPTH, tooDeep } from '../limits.ts';
import type { SpecReader } from '../reader.ts';

/** The kinds of link that keep an issue from being ready. Others, such as `related`, only inform. */
const BLOCKING = /^(blocks|conditional-blocks|waits-for|)$/;
const TRAITS_BY_TYPE = new Map<string, TaskTrait>([
  ['gate', 'manual'],
  ['milestone', 'checkpoint'],
]);

const recordsOf = (data: Data): Data[] => (data.list.length > 0 ? data.list : [data]);
const idOf = (issue: Data): string => issue.get('id').text;
const timeOf = (issue: Data, key: string): number => Date.parse(issue.get(key).text) || 0;

const linked = (issue: Data, kinds: RegExp): string[] =>
  issue
    .get('dependencies')
    .list.filter((link) => kinds.test(link.get('type', 'dependency_type').text))
    .map((link) => link.get('depends_on_id', 'id').text || link.text);

/** beads also keeps deleted issues, notes, messages and templates in the file. */
const isWork = (record: Data): boolean =>
  record.get('id', 'title').exists &&
  !/^(tombstone|pinned)$/.test(record.get('status').text) &&
  !/^(message|event)$/.test(record.get('issue_type').text) &&
  !record.get('pinned').isTrue &&
  !record.get('is_template').isTrue;

/** The records by id, oldest first. A merge in git can leave two lines for one issue, and the newer one counts. */
function latestRecords(records: Data[], collector: Collector): Map<string, Data> {
  const latest = new Map<string, Data>();
  for (const record of records.toSorted((a, b) => timeOf(a, 'created_at') - timeOf(b, 'created_at'))) {
    const id = idOf(record) || `line-${record.line}`;
    const other = latest.get(id);
    if (!other || timeOf(record, 'updated_at') >= timeOf(other, 'updated_at')) latest.set(id, record);
    if (other)
      collector.warn(record.line, `${id} is also on line ${other.line}. The one that was updated last is read.`);
  }
  return latest;
}

/** The issues.jsonl of beads, and the output of `bd list --json`. */
export const beads: SpecReader = {
  format: 'beads',
  holds: 'tasks',
  recognises: ({ data }) => recordsOf(data).some((record) => idOf(record) && record.get('issue_type').exists),
  read({ data, name }, collector) {
    const records = latestRecords(recordsOf(data), collector);
    const left = new Map([...records].filter(([, record]) => isWork(record)));
    const others = [...records].filter(([id]) => !left.has(id));
    const skipped = new Set(others.map(([id]) => id));
    const [, firstOther] = others[0] ?? [];
    if (firstOther)
      collector.warn(
        firstOther.line,
        `deleted issues, notes, messages and templates are not tasks (${count(others.length, 'record')}).`,
      );

    function add(id: string, depth: number): void {
      const issue = left.get(id);
      if (!issue) return;
      if (depth > MAX_DEPTH) throw tooDeep(name, issue.line);
      left.delete(id);
      const [parent = ''] = linked(issue, /^parent-child$/);
      add(parent, depth + 1);
      const status = collector.status(id, issue.get('status'));
      const byType = TRAITS_BY_TYPE.get(issue.get('issue_type').text);
      // Such an issue is to be done only if the one that it waits for fails.
      const isFallback = linked(issue, /^conditional-blocks$/).length > 0;
      collector.addTask({
        id,
        title: issue.get('title').text,
        done: status.done,
        parent: collector.tasks.has(parent) ? parent : null,
        dependsOn: unique(linked(issue, BLOCKING)).filter((other) => !skipped.has(other)),
        data: issue,
        lines: issue.lines,
        detail: paragraphs(...['description', 'design', 'notes'].map((key) => issue.get(key).text)),
        acceptance: issue.get('acceptance_criteria').texts,
        traits: [...status.traits, ...(byType ? [byType] : []), ...(isFallback ? ['optional' as const] : [])],
      });
    }
    for (const id of left.keys()) add(id, 0);
  },
};
