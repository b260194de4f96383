import path from 'node:path';
import type { SpecTask, TaskTrait } from '../../core/planning/spec.ts';
import { leafTasks, readBoxes } from '../box-tasks.ts';
import type { Collector } from '../collector.ts';
import type { SpecDocument } from '../document.ts';
import { chainOneByOne } from '../order.ts';
import { hasBox, type ListItem } from '../outline.ts';
import { pathsIn } from '../paths.ts';
import type { SpecReader } from '../reader.ts';
import { captures, range } from '../words.ts';

const PLAN_ID = /^([\d.]+)-(\d+[a-z]?)/i;
const OPENS_TASK = /^\s*(?:<tasks>\s*)?<task(?:\s|>|$)/i;

/** A plan's body is not well-formed XML, so this looks only for the tag's two ends. */
function inside(text: string, tag: string): string {
  const opening = new RegExp(`<${tag}(?: [^<>]{0,200})?>`, 'i').exec(text);
  if (!opening) return '';
  const rest = text.slice(opening.index + opening[0].length);
  const end = rest.search(new RegExp(`</${tag}>`, 'i'));
  const entities: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"' };
  return rest
    .slice(0, end < 0 ? undefined : end)
    .replace(/&(?:amp|lt|gt|quot);/g, (entity) => entities[entity] ?? entity)
    .trim();
}

const listed = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim().replace(/^[-*] /, ''))
    .filter(Boolean);

const unquoted = (text: string): string => text.trim().replace(/^["']|["']$/g, '');

/** Front matter that agents write is often not valid YAML, and GSD itself reads it by line. */
function field(document: SpecDocument, key: string): { text: string; line: number }[] {
  const lines = document.frontMatter.split('\n');
  const at = lines.findIndex((line) => line.trim().toLowerCase().replace('-', '_').startsWith(`${key}:`));
  const first = lines[at];
  if (first === undefined) return [];
  const [inline = ''] = first.slice(first.indexOf(':') + 1).split(' #');
  const values = inline
    .trim()
    .replace(/^\[|\]$/g, '')
    .match(/"[^"]*"|[^,\s][^,]*/g);
  if (values) return values.map((text) => ({ text: unquoted(text), line: at + 1 }));

  const items: { text: string; line: number; indent: number }[] = [];
  for (const [index, line] of lines.slice(at + 1).entries()) {
    const words = line.trim();
    const indent = line.search(/\S/);
    const last = items.at(-1);
    if (words === '' || words.startsWith('#')) continue;
    if (last && indent > last.indent) last.text += `\n${words}`;
    else if (words.startsWith('- ')) items.push({ text: words.slice(2), line: at + index + 2, indent });
    else break;
  }
  // A `truths` entry may be a map. Its `statement` key then holds the requirement.
  const statementIn = (text: string): string =>
    /^statement:(?: [>|]-?$)?(.*(?:\n(?!\w+:).*)*)/m.exec(text)?.[1] ?? text;
  return items.map(({ text, line }) => ({ text: unquoted(statementIn(text)), line }));
}

export const gsdPlan: SpecReader = {
  format: 'gsd',
  holds: 'tasks',
  recognises: (document) =>
    document.shows(/^\s*<task [^<>]{0,200}type=/i) || ['phase', 'plan'].every((key) => field(document, key).length > 0),
  read(document, collector) {
    const name = path.basename(document.file);
    const [, namedPhase = '01', namedPlan = '01'] = PLAN_ID.exec(name) ?? [];
    const givenPhase = field(document, 'phase')[0]?.text ?? namedPhase;
    const phase = /^[\d.]*\d/.exec(givenPhase)?.[0] ?? givenPhase;
    const planId = (id: string): string =>
      /^\d+[a-z]?$/i.test(id) ? `${phase}-${id.padStart(2, '0')}` : (PLAN_ID.exec(id)?.[0] ?? id);

    const plan = planId(field(document, 'plan')[0]?.text ?? namedPlan).slice(0, 60);
    const truths = field(document, 'truths');
    for (const [index, { text, line }] of truths.entries())
      collector.addRequirement(`${plan}-R${index + 1}`, text, [line]);

    const needs = field(document, 'depends_on').flatMap(({ text, line }) => {
      const id = planId(text);
      if (!collector.aliases.has(id) && document.hasSibling(`${id}-SUMMARY.md`)) return [];
      const isEarlier = Number(PLAN_ID.exec(id)?.[1]) < Number(phase);
      if (!isEarlier) return [id];
      collector.warn(line, `${plan} waits for ${id}, of an earlier phase, which is taken as finished.`);
      return [];
    });
    const done = /PLAN\.md$/i.test(name) && document.hasSibling(name.replace(/PLAN\.md$/i, 'SUMMARY.md'));
    const tasks = readTasks(document, collector, plan, done);
    chainOneByOne(tasks);
    const first = tasks[0];
    const last = tasks.at(-1);
    collector.aliases.set(plan, last ? [last.id] : []);
    if (first && last) {
      first.dependsOn = needs;
      last.requirements = truths.map((_, index) => `${plan}-R${index + 1}`);
    }
    collector.title ||= listed(inside(document.text, 'objective'))[0] ?? '';
  },
};

function readTasks(document: SpecDocument, collector: Collector, plan: string, done: boolean): SpecTask[] {
  const { lines } = document;
  // A task's own text may leave a fence open, so a tag counts even where the outline hides it.
  const section = lines.findIndex((line) => /^\s*<tasks>/i.test(line));
  const starts = lines.flatMap((line, index) => (index >= section && OPENS_TASK.test(line) ? [index + 1] : []));
  return starts.map((start, index) => {
    const reach = range(start, (starts[index + 1] ?? lines.length + 1) - 1);
    const end = reach.findLastIndex((line) => /<\/task>/i.test(lines[line - 1] ?? ''));
    const own = end < 0 ? reach : reach.slice(0, end + 1);
    const text = document.textOf(own).trim();
    const traits: TaskTrait[] = /type=["'“]?checkpoint/i.test(lines[start - 1] ?? '') ? ['checkpoint', 'manual'] : [];
    const title = ['name', 'title', 'n', 'what-built', 'decision', 'action']
      .map((tag) => listed(inside(text, tag))[0])
      .find(Boolean);
    return collector.addTask({
      id: `${plan}-T${index + 1}`,
      title: (title ?? /name="([^"]{1,200})/.exec(text)?.[1] ?? `Task ${index + 1}`).replace(
        /^task [\w.-]{1,20}[:：] */i,
        '',
      ),
      done,
      lines: own,
      detail: text,
      acceptance: [...listed(inside(text, 'acceptance_criteria')), ...listed(inside(text, 'done'))],
      paths: listed(inside(text, 'files').replaceAll(',', '\n')),
      verify: [inside(text, 'automated') || inside(text, 'verify')].filter(Boolean),
      traits,
    });
  });
}

const UNIT = /^([ST]\d{2,3})[:：]/;
const isUnit = (item: ListItem): boolean => hasBox(item) && UNIT.test(item.text);

const isMilestone = (id: string): boolean => /^M\d{3}/.test(id);

/** The items under "Success criteria" or "Must-haves", which is a heading or a bold line. */
function goalsOf({ outline: { visible, items } }: SpecDocument): ListItem[] {
  let isInGoals = false;
  const inGoals = visible.map((line) => {
    if (/^(#|\*\*)/.test(line)) isInGoals = /^[#* ]{1,9}(success criteria|must.haves)/i.test(line);
    return isInGoals;
  });
  return items.filter((item) => inGoals[item.line - 1] && !item.parent && !isUnit(item) && item.text !== '');
}

/** GSD 2 writes roadmaps and plans as Markdown. */
export const gsdList: SpecReader = {
  format: 'gsd',
  holds: 'tasks',
  recognises: ({ outline }) => outline.items.some((item) => isUnit(item) && /`(est|risk|depends):/.test(item.text)),
  read(document, collector) {
    const boxes = readBoxes(document, collector, {
      isTask: isUnit,
      id: UNIT,
      markers: / `(?:est|risk|depends):[^`]{0,500}`/g,
      describe: (_, text) => ({
        dependsOn: captures(text, /`depends:\[([^\]]{0,500})/g).flatMap((list) => list.match(/\w+/g) ?? []),
        paths: captures(text, /^(?:- )?files:(.*)/gim).flatMap(pathsIn),
        verify: captures(text, /^(?:- )?verify: *`?([^`\n]*)/gim),
        acceptance: captures(text, /^(?:- )?done when: *(.*)/gim),
      }),
    });
    for (const { task } of boxes) {
      for (const id of task.dependsOn.filter(isMilestone))
        collector.warnAbout(task, `${task.id} waits for ${id}, another milestone, which is taken as finished.`);
      task.dependsOn = task.dependsOn.filter((id) => !isMilestone(id));
    }
    for (const [index, { text, lines }] of goalsOf(document).entries())
      collector.addRequirement(`R${index + 1}`, `${text} ${document.bodyOf(lines)}`, lines);
    if (!boxes.some(({ item }) => item.text.includes('`depends:'))) chainOneByOne(leafTasks(boxes));
  },
};
