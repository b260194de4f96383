import type { SpecTask } from '../../core/planning/spec.ts';
import { oneLine } from '../../core/text.ts';
import { markedSteps } from '../box-tasks.ts';
import type { SpecDocument } from '../document.ts';
import { chain } from '../order.ts';
import { type Heading, hasBox } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { headingWords, readSections } from '../sections.ts';
import { afterLabel, STEP, TASK_WORD, unbold } from '../words.ts';
import { kiroTasks } from './kiro.ts';
import { openSpecTasks } from './openspec.ts';

const NUMBER = String.raw`\d{1,6}[a-z]?(?:[.-]\d{1,6}[a-z]?){0,4}`;
const ENDS_LABEL = '(?= ?(?:[:：.、–—]|- |$))';
/** "Task 3", "Major Task 2.1", "任务 4", "Task B", "TASK-007" or "T2: …". The first group is the id. */
const TASK_ID = new RegExp(
  `^(?:(?:major |main |\\d{1,3}[.)] )?${TASK_WORD}[ #]{0,2}(?!-)|(?=task-\\d|T${NUMBER}${ENDS_LABEL}))` +
    `((?:task-|[a-z]-?)?${NUMBER}(?![a-z\\d])|(?<= )[a-z]${ENDS_LABEL}|[一二三四五六七八九十]{1,3}${ENDS_LABEL})`,
  'iu',
);
const PARALLEL = /[([]P[)\]]/;
const SEVERAL = /^\D{1,20}\d{1,4} ?[,、&/+] ?\d/;
const PLAN_TITLE = new RegExp(`${TASK_WORD}|\\bplan|[计計][划劃画]`, 'iu');
/** The level of a line in bold that stands for a heading. */
const BOLD = 7;
const HEADING = /^#{1,6} /;

const idOf = (text: string): string | undefined => TASK_ID.exec(headingWords(text))?.[1];
const isTask = (text: string): boolean => idOf(text) !== undefined;

/** The headings that start a task. A plan with none may have a line in bold in place of each. */
function taskHeadings({ outline: { headings, visible } }: SpecDocument): Heading[] {
  const all = headings.filter(({ text }) => isTask(text));
  // "Task 7, 8, 9: …" only introduces those tasks, if they have sections of their own.
  const found = all.filter(({ text }, at) => !(SEVERAL.test(text) && idOf(all[at + 1]?.text ?? '') === idOf(text)));
  // The file's title may name the one task that the whole file is about.
  if (found[0]?.line === headings[0]?.line && found.filter(({ level }) => level === 1).length === 1) found.shift();
  if (found.length > 0) return found;

  const byLine = new Map(headings.map((heading) => [heading.line, heading]));
  let parent: Heading | null = null;
  for (const [index, text] of visible.entries()) {
    parent = byLine.get(index + 1) ?? parent;
    if (!text.startsWith('**') || !isTask(unbold(text))) continue;
    const last = found.at(-1);
    if (last) last.lastLine = Math.min(last.lastLine, index);
    found.push({
      line: index + 1,
      level: BOLD,
      text: unbold(text),
      parent,
      lastLine: parent?.lastLine ?? visible.length,
    });
  }
  return found;
}

/** Kiro's and OpenSpec's numbered boxes are the tasks, even where a heading such as "Task 1" groups them. */
function hasNumberedBoxes(document: SpecDocument): boolean {
  const boxes = document.outline.items.filter((item) => hasBox(item) && !item.parent);
  const numbered = boxes.filter(({ text }) => /^\d+\.\d/.test(text));
  return numbered.length * 2 > boxes.length && (kiroTasks.recognises(document) || openSpecTasks.recognises(document));
}

/** The words of titles such as "Run all tests and verify" or "Final commit and push". */
const CLOSING_WORDS = new RegExp(
  '(?:final|full|all|the|and|run|verify|verification|tests?|suite|e2e|build|lint|checks|commit|push|open|pr|changes|summary|' +
    'verificação|verificación|vérification|finale|最[终終]|全量|[验驗][证證]|回归|検証|최종|검증|[ ,&+])',
  'gi',
);
const CLOSING_ACT = /^(?:final|run|commit|push|最[终終]|全量|최종)|^\S+ finale?$|^full .*verif/i;
const CHANGES_FILE = /(?:create|modify|update|edit|criar|modificar|创建|修改|新建|作成|変更)[:：]/i;

/** Plans often end with a task that only checks or commits. It has nothing to build, so no agent could finish it. */
function describe(heading: Heading, text: string): Partial<SpecTask> {
  const title = afterLabel(headingWords(heading.text).replace(TASK_ID, ''), '');
  const isClosing = CLOSING_ACT.test(title) && title.replace(CLOSING_WORDS, '') === '' && !CHANGES_FILE.test(text);
  return { traits: isClosing ? [/push/i.test(title) ? 'manual' : 'checkpoint'] : [] };
}

/** The plans that superpowers writes, and any other plan with a section for each task. */
export const superpowers: SpecReader = {
  format: 'superpowers',
  holds: 'tasks',
  leavesItems: true,
  companions: /^(spec|requirements)\.md$/i,
  recognises(document) {
    const headings = taskHeadings(document);
    const hasSteps = document.outline.visible.some((line) => STEP.test(line.replace(/^[\s#*+-]*(?:\[.\][ *]*)?/, '')));
    const isPlan = hasSteps || PLAN_TITLE.test(document.title);
    // In another kind of document, "T1" may be a threat or a tier, and a bold "Task 1" an example.
    const clear = headings.filter(({ level, text }) => isPlan || (level < BOLD && !/^T\d/i.test(headingWords(text))));
    return clear.length > (hasSteps ? 0 : 1) && !hasNumberedBoxes(document);
  },
  read(document, collector) {
    const placed = readSections(document, collector, taskHeadings(document), {
      id: TASK_ID,
      markers: PARALLEL,
      describe,
    });
    chain(markedSteps(placed, ({ text }) => PARALLEL.test(text)));
    // A fence that lacks its end pairs with the next one, and hides the tasks between them.
    for (const [index, line] of document.lines.entries()) {
      if (document.outline.visible[index] || !HEADING.test(line)) continue;
      const id = idOf(unbold(line.replace(HEADING, '')));
      if (id && !collector.tasks.has(id))
        collector.warn(
          index + 1,
          `this heading in a code block or a comment is not taken as a task: ${oneLine(line, 80)}`,
        );
    }
  },
};
