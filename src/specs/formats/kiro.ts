import { LokiError } from '../../core/errors.ts';
import type { SpecTask } from '../../core/planning/spec.ts';
import {
  type BoxTask,
  boxesBesideTasks,
  DOTTED_ID,
  leaves,
  markedSteps,
  readBoxes,
  withListNumber,
} from '../box-tasks.ts';
import type { Collector } from '../collector.ts';
import type { SpecDocument } from '../document.ts';
import { parseJsonData } from '../json.ts';
import { chain, stepsByRank } from '../order.ts';
import { type Heading, hasBox, type ListItem } from '../outline.ts';
import type { SpecReader } from '../reader.ts';
import { afterLabel, captures, idsIn, REQUIREMENT_WORD } from '../words.ts';

const TRACE = new RegExp(
  `(?:[_*]${REQUIREMENT_WORD}[_*]? ?[:：][_*]?|\\brequirements?:(?= ?\\d)|validates: requirements?)([^_\\n]{1,500})`,
  'giu',
);
const REQUIREMENT = new RegExp(`^${REQUIREMENT_WORD}[ -]?(\\d{1,4}(?:\\.\\d{1,4})?)`, 'iu');

const hasId = (item: ListItem): boolean =>
  item.mark !== null && DOTTED_ID.test(withListNumber(item).replace(/^~~/, ''));
const isInKiro = ({ file }: SpecDocument): boolean => /[/\\]\.kiro[/\\]/.test(file);

export const kiroTasks: SpecReader = {
  format: 'kiro',
  holds: 'tasks',
  companions: /^(requirements|bugfix)\.md$/i,
  notes: /^design\.md$/i,
  recognises(document) {
    const { items } = document.outline;
    const hasTraces = document.shows(/[_*][\p{L} ]{2,20}[:：] ?\d{1,4}\.\d|_requirements?:|validates: requirement/iu);
    const hasOwnShape =
      /^implementation plan/i.test(document.title) && items.some((item) => hasId(item) && /^\d+\. /.test(item.text));
    return (
      items.some(hasId) && (hasTraces || hasOwnShape || isInKiro(document) || document.hasSibling('requirements.md'))
    );
  },
  read(document, collector) {
    const beside = boxesBesideTasks(document, hasId);
    const boxes = readBoxes(document, collector, {
      isTask: (item, isInTask) => hasId(item) || beside.has(item) || (isInTask && hasBox(item)),
      id: DOTTED_ID,
      markers: /^\(P\) /,
      derive: (parent, position) => (parent ? `${parent.id}.${position}` : undefined),
      describe: (_, text) => ({
        requirements: captures(text.replace(/([,:]) *\n *(?=\d)/g, '$1 '), TRACE).flatMap(idsIn),
      }),
    });
    const waves = wavesOf(document, collector);
    chain(waves.size > 0 ? waveSteps(boxes, waves, collector) : markedSteps(boxes, ({ text }) => text.includes('(P)')));
  },
};

/** The wave of each task that the graph lists. */
function wavesOf({ lines, name }: SpecDocument, collector: Collector): Map<string, number> {
  const waves = new Map<string, number>();
  const at = lines.findIndex((line) => line.includes('"waves"'));
  if (at < 0) return waves;
  const isFence = (line: string): boolean => /^\s*(```|~~~)/.test(line);
  const start = lines.findLastIndex((line, index) => index < at && isFence(line));
  const end = lines.findIndex((line, index) => index > at && isFence(line));
  const block = lines.slice(start + 1, end < 0 ? undefined : end).join('\n');
  try {
    for (const [rank, wave] of parseJsonData(block, name, start + 2)
      .get('waves')
      .list.entries()) {
      for (const id of [...wave.texts, ...wave.get('tasks').texts]) {
        if (collector.tasks.has(id)) waves.set(id, rank);
        else collector.warn(wave.line, `a wave lists ${id}, which is not a task.`);
      }
    }
  } catch (error) {
    if (!(error instanceof LokiError)) throw error;
    collector.warn(at + 1, `the waves cannot be read, so the tasks go in file order. ${error.message}`);
  }
  return waves;
}

/** Orders tasks by wave. A checkpoint, or any task that no wave lists, runs alone at its position in the file. */
function waveSteps(boxes: BoxTask[], waves: Map<string, number>, collector: Collector): SpecTask[][] {
  const stretches: [number, SpecTask][][] = [[]];
  let barrier: SpecTask | undefined;
  let latest = -1;
  let latestBeforeBarrier = -1;
  for (const { task } of leaves(boxes)) {
    const wave = waves.get(task.id) ?? waves.get(task.parent ?? '');
    if (wave === undefined || task.traits.includes('checkpoint')) {
      stretches.push([[0, task]], []);
      barrier = task;
      latestBeforeBarrier = latest;
      continue;
    }
    if (barrier && wave <= latestBeforeBarrier) {
      collector.warnAbout(barrier, `a wave crosses ${barrier.id}, which keeps its place before ${task.id}.`);
      barrier = undefined;
    }
    latest = Math.max(latest, wave);
    stretches.at(-1)?.push([wave, task]);
  }
  return stretches.flatMap(stepsByRank);
}

function requirementAbove(heading: Heading | null): { heading: Heading; id: string } | null {
  if (!heading) return null;
  const id = (REQUIREMENT.exec(heading.text) ??
    (heading.level === 3 ? /^(?:\p{L}{2,20} )?(\d{1,4})(?!\.?\d)/u.exec(heading.text) : null))?.[1];
  return id ? { heading, id } : requirementAbove(heading.parent);
}

export const kiroRequirements: SpecReader = {
  format: 'kiro',
  holds: 'requirements',
  leavesItems: true,
  recognises(document) {
    const { items, visible } = document.outline;
    const hasCriteria = items.some(({ heading, number }) => number && requirementAbove(heading));
    const isNamed = document.shows(/^#{2,4} requirement \d/i) && document.shows(/user story|acceptance criteria/i);
    const hasEars = document.shows(/\bSHALL\b/) && document.shows(/\b(WHEN|THE|IF)\b/);
    const isBugfix = /^bugfix/i.test(document.title) && visible.some((line) => /^\d+\.\d+ /.test(line));
    return isBugfix || (hasCriteria && (isNamed || hasEars || isInKiro(document)));
  },
  read(document, collector) {
    const criteria = new Map<string, ListItem[]>();
    for (const item of document.outline.items) {
      const id = item.number && !item.parent ? requirementAbove(item.heading)?.id : undefined;
      if (id && !criteria.get(id)?.push(item)) criteria.set(id, [item]);
    }
    for (const [id, items] of criteria) {
      for (const [index, { number, text, lines }] of items.entries()) {
        const own = number?.includes('.') ? number : `${id}.${number === '1' ? index + 1 : number}`;
        collector.addRequirement(own, `${text} ${document.bodyOf(lines)}`, lines);
      }
    }
    // A bugfix document writes its ids out, with no list around them.
    const defect = document.outline.headings.find(({ text }) => /^current behaviou?r|\(defect\)/i.test(text));
    for (const [index, line] of document.outline.visible.entries()) {
      const id = /^\d{1,4}\.\d{1,4}(?= )/.exec(line)?.[0];
      if (!id || collector.readLines.has(index + 1)) continue;
      const isDefect = defect && index >= defect.line && index < defect.lastLine;
      collector.addRequirement(id, `${isDefect ? 'No longer true: ' : ''}${afterLabel(line, id)}`, [index + 1]);
    }
  },
};
