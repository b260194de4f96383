import { leafTasks, readBoxes } from '../box-tasks.ts';
import { chainOneByOne } from '../order.ts';
import { hasBox, isUnder, type ListItem } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { STEP, TASK_WORD } from '../words.ts';

const NOT_WORK = /^(definition of done|done when|before (filing|submitting)|legend)\b/i;
const TASK = new RegExp(`^${TASK_WORD} ?\\d`, 'iu');

/** The steps of "Task 3", such as "Step 5: Commit", are part of that task. */
const isStep = ({ text, parent }: ListItem): boolean =>
  parent !== null && hasBox(parent) && STEP.test(text) && TASK.test(parent.text);

const isTask = (item: ListItem): boolean =>
  hasBox(item) && item.text !== '' && !isUnder(item.heading, NOT_WORK) && !isStep(item);

export const checklist: SpecReader = {
  format: 'checklist',
  holds: 'tasks',
  leavesItems: true,
  // Task Master's PRD text mixes boxes of every kind, and is for a planner to read.
  recognises: (document) => document.outline.items.some(isTask) && !document.shows(/^<PRD>/),
  read(document, collector) {
    chainOneByOne(leafTasks(readBoxes(document, collector, { isTask })));
    collector.takeBoxes(document.outline.items.filter(isStep).map(({ line }) => line));
  },
};
