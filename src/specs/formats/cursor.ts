import type { SpecReader } from '../reader.ts';
import { parseYamlData } from '../yaml.ts';
import { readStories } from './ralph.ts';

/** The .plan.md files of Cursor, which list their tasks as `todos` in the front matter. */
export const cursor: SpecReader = {
  format: 'cursor',
  holds: 'tasks',
  leavesItems: true,
  recognises: ({ frontMatter }) => /^todos: *\n\s{0,20}- +(?:id|content):/m.test(frontMatter),
  read({ frontMatter, name }, collector) {
    const data = parseYamlData(frontMatter, name);
    collector.title ||= data.get('name').text;
    readStories(data.get('todos').list, collector);
  },
};
