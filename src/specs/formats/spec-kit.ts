import type { SpecTask } from '../../core/planning/spec.ts';
import { markedSteps, type PlacedTask, readBoxes } from '../box-tasks.ts';
import type { SpecDocument } from '../document.ts';
import type { Findings } from '../findings.ts';
import { chain } from '../order.ts';
import { type Heading, hasBox, isUnder, type ListItem } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { afterLabel, captures, idsIn, range, unbold } from '../words.ts';

const TASK_ID =
  /^(?:\[(?:P|US\d+)\] ){0,3}[[`_]?(T-?\d{1,5}(?:[a-z]{1,2}\d{0,2})?(?:[.-](?:\d{1,3}|[a-z]\b)){0,3})(?![a-z\d])[\]`_]?/i;
const MARKERS = /^(?:\[(?:P|US[^\]]{0,30})\][ :]*){1,9}/i;
const DEPENDS =
  /(?:\b(?:depends(?: on)?|dependencies|deps|blocked by|requires|after)|依赖于?|依存|depende de)[:： ]{1,3}(T\d(?:[\dT ,、+&~.–-]|(?<=\d)[a-z]\b|and|through){0,500})/gi;
const REQUIREMENT_ID = /^\[?((?:N?FR|SC)-\d{1,5}[a-z]?(?:\.\d{1,3})?)\]?/i;
const STORY =
  /^(?:user story|US|用户故事|使用者故事|ユーザーストーリー|historia de usuario|história de usuário) ?(\d{1,4})/i;

const isTask = ({ mark, text }: ListItem): boolean => mark !== null && TASK_ID.test(text.replace(/^~~/, ''));
const isParallel = ({ text }: Pick<ListItem, 'text'>): boolean => /\[P\]/i.test(text);
const dependenciesIn = (text: string): string[] =>
  captures(text, DEPENDS).flatMap((list) => idsIn(list).filter((id) => id[0] === 'T'));
const taskHeadings = ({ outline }: SpecDocument): Heading[] =>
  outline.headings.filter(({ text }) => /^T\d{3}/.test(text) && TASK_ID.test(text));

function describe(text: string, heading: Heading | null): Partial<SpecTask> {
  const stories = captures(text, /[[/,+ ](US\d{1,4})(?=[\]/,+])/g);
  const isRed = /^tests?\b.*\b(fail|red)\b/i.test(heading?.text.slice(0, 200) ?? '');
  return {
    dependsOn: dependenciesIn(text),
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
    const named = document.outline.items.filter(isTask).length;
    return (named > 0 && (hasPhases || named * 2 >= boxes.length)) || (hasPhases && taskHeadings(document).length > 1);
  },
  read(document, findings) {
    const placed = document.outline.items.some(isTask)
      ? readItems(document, findings)
      : readHeadings(document, findings);
    chain(markedSteps(placed, isParallel));
    readClosingDependencies(document, findings);
    // If T010 was split into T010a and T010b, a dependency on T010 means both.
    for (const { task } of placed) {
      const whole = /^T\d+(?=[a-z]$)/.exec(task.id)?.[0];
      if (whole) findings.aliases.set(whole, [...(findings.aliases.get(whole) ?? []), task.id]);
    }
  },
};

const readItems = (document: SpecDocument, findings: Findings): PlacedTask[] =>
  readBoxes(document, findings, {
    isTask,
    id: TASK_ID,
    markers: MARKERS,
    describe: ({ heading }, text) => describe(text, heading),
  });

/** Agents sometimes write each task as a section. */
function readHeadings(document: SpecDocument, findings: Findings): PlacedTask[] {
  return taskHeadings(document).map((heading) => {
    const [label = '', id = ''] = TASK_ID.exec(heading.text) ?? [];
    const lines = range(heading.line, heading.lastLine);
    const detail = document.textOf(lines.slice(1)).trim();
    const words = afterLabel(afterLabel(heading.text, label).replace(MARKERS, ''), '');
    const described = describe(unbold(document.textOf(lines)), heading.parent);
    const boxes = captures(detail, /^[ \t]{0,20}[-*+] \[(.)\] /gm);
    const done = /\[x\]/i.test(words) || (boxes.length > 0 && boxes.every((mark) => /x/i.test(mark)));
    const title = words.replace(/\[[ x]\]|✅/gi, '');
    if (!done && words.includes('✅'))
      findings.warn(heading.line, `only [x] means done, so ${id}, marked ✅, is open.`);
    const task = findings.addTask({ id, title, done, lines, detail, ...described });
    return { item: { heading: heading.parent, text: heading.text }, task };
  });
}

/** Lines such as "T012 depends on T008-T009", which follow the tasks. */
function readClosingDependencies(document: SpecDocument, findings: Findings): void {
  for (const { line, text } of document.outline.items) {
    const subject = /^(T\d{1,5}[a-z]?)(?: \([^)]{0,80}\))?:? (?=depends|requires|after|依赖)/.exec(text);
    if (!subject || findings.readLines.has(line)) continue;
    const task = findings.tasks.get(subject[1] ?? '');
    const [sentence = ''] = text.split(/[;；]|\. /);
    if (!task) findings.warn(line, `${subject[1]} is given dependencies, but is not a task.`);
    for (const id of dependenciesIn(sentence)) task?.dependsOn.push(id);
  }
}

export const specKitSpec: SpecReader = {
  format: 'spec-kit',
  holds: 'requirements',
  leavesItems: true,
  recognises({ outline: { items, headings }, title }) {
    const hasRequirements = items.some(({ text }) => REQUIREMENT_ID.test(text));
    const hasStories = headings.some(({ text }) => STORY.test(text) || /\bP1\b|^user scenarios/i.test(text));
    return /^feature specification/i.test(title) ? hasRequirements || hasStories : hasRequirements && hasStories;
  },
  read(document, findings) {
    const { headings, items, visible } = document.outline;
    const stories = headings.filter(({ text }) => STORY.test(text) || /^\D{2,30} \d{1,4}\b.{0,200}\bP\d\b/.test(text));
    for (const { line, lastLine, text } of stories) {
      const lines = range(line, lastLine);
      const body = document.textOf(lines.slice(1));
      findings.addRequirement(`US${/\d+/.exec(text)?.[0]}`, unbold(`${text}: ${body}`), lines);
    }
    const linesOf = new Map(items.map((item) => [item.line, item.lines]));
    for (const [index, raw] of visible.entries()) {
      const text = unbold(raw).replace(/^(?:[^\p{L}\d[]{1,20}|\d{1,4}[.)] )(?:\[[ xX]\] )?/u, '');
      const [label = '', written = ''] = REQUIREMENT_ID.exec(text) ?? [];
      const isDeclared = /^ ?(?:[:：(（[|]|[-–—] )/.test(text.slice(label.length)) || raw.includes(`**${label}`);
      const id = written.toUpperCase().replace(/[A-Z]$/, (end) => end.toLowerCase());
      const isTraceRow = raw.startsWith('|') && findings.requirements.has(id);
      if (id && isDeclared && !isTraceRow) {
        const lines = linesOf.get(index + 1) ?? [index + 1];
        findings.addRequirement(id, `${afterLabel(text, label)} ${document.textOf(lines.slice(1))}`, lines);
      }
      for (const question of captures(raw, /\[NEEDS CLARIFICATION[:：]([^\]]{1,300})/gi)) {
        findings.warn(index + 1, `this needs clarification: ${question.trim()}`);
      }
    }
  },
};
