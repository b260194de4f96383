import type { SpecTask } from '../../core/planning/spec.ts';
import { boxesBesideTasks, markedSteps, readBoxes } from '../box-tasks.ts';
import type { SpecDocument } from '../document.ts';
import { chain } from '../order.ts';
import { type Heading, hasBox, isUnder, type ListItem } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { readSections } from '../sections.ts';
import { afterLabel, captures, range, unbold } from '../words.ts';

const TASK_ID =
  /^(?:\[(?:P|US\d+)\] ){0,3}[[`_]?(T-?\d{1,5}(?:[a-z]{1,2}\d{0,2})?(?:[.-](?:\d{1,3}|[a-z]\b)){0,3})(?![a-z\d])[\]`_]?/i;
const MARKERS = /^(?:\[(?:P|US[^\]]{0,30})\][ :]*){1,9}/i;
const REQUIREMENT_ID = /^\[?((?:N?FR|SC)-\d{1,5}[a-z]?(?:\.\d{1,3})?)\]?/i;
const STORY =
  /^(?:user story|US|用户故事|使用者故事|ユーザーストーリー|historia de usuario|história de usuário) ?(\d{1,4})/i;

const hasId = ({ mark, text }: ListItem): boolean => mark !== null && TASK_ID.test(text.replace(/^~~/, ''));
const isParallel = ({ text }: Pick<ListItem, 'text'>): boolean => /\[P\]/i.test(text);
const taskHeadings = ({ outline }: SpecDocument): Heading[] =>
  outline.headings.filter(({ text }) => /^T\d{3}/.test(text) && TASK_ID.test(text));

function describe(text: string, heading: Heading | null): Partial<SpecTask> {
  const stories = captures(text, /[[/,+ ](US\d{1,4})(?=[\]/,+])/g);
  const isRed = /^tests?\b.*\b(fail|red)\b/i.test(heading?.text.slice(0, 200) ?? '');
  return {
    requirements: [...stories, ...captures(text, /\b((?:N?FR|SC)-\d{1,5}[a-z]?)\b/g)],
    traits: [
      ...(isRed ? ['failing-test' as const] : []),
      ...(isUnder(heading, /^phase .*\(optional\)$/i) ? ['optional' as const] : []),
    ],
  };
}

export const specKitTasks: SpecReader = {
  format: 'spec-kit',
  holds: 'tasks',
  companions: /^spec\.md$/i,
  notes: /^(plan|data-model)\.md$/i,
  recognises(document) {
    const boxes = document.outline.items.filter((item) => hasBox(item) && !item.parent);
    const hasPhases = /^tasks\b/i.test(document.title) || document.shows(/^#+ phase/i);
    const named = document.outline.items.filter(hasId).length;
    return (named > 0 && (hasPhases || named * 2 >= boxes.length)) || (hasPhases && taskHeadings(document).length > 1);
  },
  read(document, collector) {
    const rules = { id: TASK_ID, markers: MARKERS };
    const beside = boxesBesideTasks(document, hasId);
    const isTask = (item: ListItem): boolean => hasId(item) || beside.has(item);
    // Agents sometimes write each task as a section.
    const placed = document.outline.items.some(hasId)
      ? readBoxes(document, collector, { ...rules, isTask, describe: ({ heading }, text) => describe(text, heading) })
      : readSections(document, collector, taskHeadings(document), {
          ...rules,
          describe: ({ parent }, text) => describe(text, parent),
        });
    chain(markedSteps(placed, isParallel));
  },
};

export const specKitSpec: SpecReader = {
  format: 'spec-kit',
  holds: 'requirements',
  leavesItems: true,
  recognises({ outline: { items, headings }, title }) {
    const hasRequirements = items.some(({ text }) => REQUIREMENT_ID.test(text));
    const hasStories = headings.some(({ text }) => STORY.test(text) || /\bP1\b|^user scenarios/i.test(text));
    return /^feature specification/i.test(title) ? hasRequirements || hasStories : hasRequirements && hasStories;
  },
  read(document, collector) {
    const { headings, items, visible } = document.outline;
    const stories = headings.filter(({ text }) => STORY.test(text) || /^\D{2,30} \d{1,4}\b.{0,200}\bP\d\b/.test(text));
    for (const { line, lastLine, text } of stories) {
      const lines = range(line, lastLine);
      const body = document.bodyOf(lines);
      collector.addRequirement(`US${/\d+/.exec(text)?.[0]}`, unbold(`${text}: ${body}`), lines);
    }
    const linesOf = new Map(items.map((item) => [item.line, item.lines]));
    for (const [index, raw] of visible.entries()) {
      const text = unbold(raw).replace(/^(?:[^\p{L}\d[]{1,20}|\d{1,4}[.)] )(?:\[[ xX]\] )?/u, '');
      const [label = '', written = ''] = REQUIREMENT_ID.exec(text) ?? [];
      const isDeclared = /^ ?(?:[:：(（[|]|[-–—] )/.test(text.slice(label.length)) || raw.includes(`**${label}`);
      const id = written.toUpperCase().replace(/[A-Z]$/, (end) => end.toLowerCase());
      const isTraceRow = raw.startsWith('|') && collector.requirements.has(id);
      if (id && isDeclared && !isTraceRow) {
        const lines = linesOf.get(index + 1) ?? [index + 1];
        collector.addRequirement(id, `${afterLabel(text, label)} ${document.bodyOf(lines)}`, lines);
      }
      for (const question of captures(raw, /\[NEEDS CLARIFICATION[:：]([^\]]{1,300})/gi)) {
        collector.warn(index + 1, `this needs clarification: ${question.trim()}`);
      }
    }
  },
};
