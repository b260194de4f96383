import type { Data } from '../data.ts';
import { chain, stepsByRank } from '../order.ts';
import type { SpecReader } from '../reader.ts';
import { paragraphs } from '../words.ts';

const rootOf = (data: Data): Data => (data.get('prd').entries.length > 0 ? data.get('prd') : data);

function storiesOf(data: Data): Data[] {
  const root = rootOf(data);
  if (root.get('userStories').exists) return root.get('userStories').list;
  const list = [...root.list, ...root.get('stories', 'tasks', 'features').list];
  return list.some((story) => story.get('passes', 'completed').exists) ? list : [];
}

const numberOr = ({ text }: Data, otherwise: number): number =>
  /^-?\d{1,9}(\.\d+)?$/.test(text) ? Number(text) : otherwise;

/** Ralph's prd.json, and the dialects of ralph-tui and Ralphy. */
export const ralph: SpecReader = {
  format: 'ralph',
  holds: 'tasks',
  recognises: ({ data }) => rootOf(data).get('userStories').exists || storiesOf(data).length > 0,
  read({ data }, findings) {
    findings.title ||= rootOf(data).get('project', 'name', 'description').text;
    const stories = storiesOf(data).map((story, index) => {
      const mark = story.get('passes', 'completed');
      if (mark.exists && !/^(true|false|yes|no)$/i.test(mark.text)) {
        findings.warn(mark.line, `"${mark.text}" is neither true nor false, so the story is open.`);
      }
      const task = findings.addTask({
        id: story.get('id').text || String(index + 1),
        title: story.get('title', 'name', 'description').text || story.text,
        done: mark.exists ? mark.isTrue : /^(done|completed?|passed)$/i.test(story.get('status').text),
        dependsOn: story.get('dependsOn', 'dependencies', 'deps').texts,
        lines: story.lines,
        detail: paragraphs(story.get('description').text, story.get('notes').text),
        acceptance: story.get('acceptanceCriteria', 'acceptance', 'steps').texts,
      });
      return {
        task,
        priority: numberOr(story.get('priority'), Number.MAX_SAFE_INTEGER),
        group: numberOr(story.get('parallel_group'), 0),
      };
    });
    if (stories.some(({ task }) => task.dependsOn.length > 0)) return;
    const alone = stories.filter(({ group }) => group === 0).sort((a, b) => a.priority - b.priority);
    const grouped = stories.filter(({ group }) => group !== 0).map(({ group, task }) => [group, task] as const);
    chain([...alone.map(({ task }) => [task]), ...stepsByRank(grouped)]);
  },
};
