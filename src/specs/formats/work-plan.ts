import * as z from 'zod';
import { type Plan, planSchema, requirementSchema, taskSchema } from '../../core/planning/plan.ts';
import type { Prepared, Spec } from '../../core/planning/spec.ts';
import type { SpecDocument } from '../document.ts';
import type { SpecReader } from '../reader.ts';
import { FIELDS, type Fields } from '../work-plan-fields.ts';
import { type Row, WorkPlanOutline } from '../work-plan-outline.ts';

const writtenTask = taskSchema.extend({ staffing: z.string().optional(), detail: z.string().optional() });
const decision = z.object({ question: z.string(), answer: z.string(), isAssumed: z.boolean().default(false) });
const setAsideEntry = z.object({ reason: z.string(), lines: requirementSchema.shape.lines });

const BOX = /^\[ {0,3}(\S?) {0,3}\]\s*/;
const ISSUE = /^issue: *([\w.-]+)\/(\w[\w./-]*)\/([\w.-]+)#([1-9]\d{0,9})\s*$/i;

/**
 * Reads the `Issue:` line. It counts only above the first section, where text from a planner or an issue cannot start a
 * line.
 */
function issueOf({ lines }: SpecDocument, outline: WorkPlanOutline): Spec['issue'] {
  const line = lines.find((text) => /^(issue:|\s*##)/i.test(text)) ?? '';
  if (!/^issue:/i.test(line)) return undefined;
  const [, host, owner, repo, number] = ISSUE.exec(line) ?? [];
  if (!host || !owner || !repo)
    throw outline.errorAt(lines.indexOf(line) + 1, 'an issue is written as github.com/OWNER/REPO#123.');
  return { host, owner, repo, number: Number(number) };
}

/** A work plan as it is written, with the row that each of its entries came from. */
export function parseWorkPlan(document: SpecDocument): Prepared & { outline: WorkPlanOutline } {
  const outline = new WorkPlanOutline(document);
  const whole = ({ line, text }: Row): string => outline.split(line, text)[0];
  const entry = <T>(schema: z.ZodType<T>, row: Row, head: object, fields: Fields): T => {
    const { values, lines } = outline.values(row.below, fields);
    const parsed = schema.safeParse({ ...head, ...values });
    if (parsed.success) return parsed.data;
    const key = String(parsed.error.issues[0]?.path[0]);
    const label = Object.keys(fields).find((name) => fields[name]?.[0] === key) ?? key;
    throw outline.errorAt(lines.get(key) ?? row.line, `${label}: ${parsed.error.issues[0]?.message}.`);
  };
  const ids = new Set<string>();
  const named = (kind: string, { line }: Row, text: string): [id: string, words: string] => {
    const [id, rest] = outline.split(line, text, ':');
    if (!rest)
      throw outline.errorAt(line, `a ${kind} is written as "ID: its words", with its labels indented below it.`);
    if (ids.has(`${kind} ${id}`)) throw outline.errorAt(line, `two ${kind}s have the id ${id}.`);
    ids.add(`${kind} ${id}`);
    return [id, outline.split(line, rest)[0]];
  };
  const section = (name: 'Guardrails' | 'Verification' | 'Commands'): Record<string, unknown> => {
    const rows = outline.flatRows(name);
    const empty = rows.find(({ text }) => /^must( not)?:\s*$/i.test(text));
    if (empty) throw outline.errorAt(empty.line, 'this rule is empty.');
    return outline.values(rows, FIELDS[name]).values;
  };

  const plan: Plan = {
    ...planSchema.parse({}),
    objective: outline.flatRows('Objective').map(whole).join(' '),
    ...section('Guardrails'),
    ...section('Verification'),
    commands: section('Commands'),
    requirements: outline.rows('Requirements').map((row) => {
      const [id, text] = named('requirement', row, row.text);
      return entry(requirementSchema, row, { id, text }, FIELDS.Requirements);
    }),
    tasks: outline.rows('Tasks').map((row) => {
      if (!BOX.test(row.text)) throw outline.errorAt(row.line, 'a task starts with [ ], and its labels are indented.');
      const [id, title] = named('task', row, row.text.replace(BOX, ''));
      return entry(writtenTask, row, { id, title }, FIELDS.Tasks) as Plan['tasks'][number];
    }),
    setAside: outline
      .rows('Set aside')
      .map((row) => entry(setAsideEntry, row, { reason: whole(row) }, FIELDS['Set aside'])),
  };
  const decided = outline
    .rows('Decisions')
    .map((row) => entry(decision, row, { question: whole(row) }, FIELDS.Decisions));
  return { plan, decided, outline };
}

export const workPlan: SpecReader = {
  format: 'loki',
  holds: 'tasks',
  recognises: (document) =>
    document.lines.some((line) => /^\s*<!--\s*loki work plan 1\s*-->/i.test(line)) ||
    (/^work plan:/i.test(document.title) && document.shows(/^\s+\S (serves|criterion):/i)),
  read(document, collector) {
    const { plan, decided, outline } = parseWorkPlan(document);
    const linesOf = (section: 'Requirements' | 'Tasks' | 'Set aside', at: number): number[] =>
      outline.rows(section)[at]?.lines ?? [];
    for (const [at, { id, text }] of plan.requirements.entries())
      collector.addRequirement(id, text, linesOf('Requirements', at));
    for (const [at, { id, title, dependsOn, requirements, acceptance, detail = '' }] of plan.tasks.entries()) {
      const lines = linesOf('Tasks', at);
      const mark = BOX.exec(outline.rows('Tasks')[at]?.text ?? '')?.[1] ?? '';
      const done = /x/i.test(mark);
      if (mark && !done) collector.warn(lines[0] ?? 1, `only [x] means done, so ${id}, marked [${mark}], is open.`);
      // Clear the traits that were guessed from the title. Every task in a work plan is meant to be built.
      collector.addTask({ id, title, done, dependsOn, requirements, acceptance, detail, lines, paths: [] }).traits = [];
    }
    // Point the set-aside entries at this file's lines, because the work plan now replaces the original spec.
    const setAside = plan.setAside.map((entry, at) => ({ ...entry, lines: linesOf('Set aside', at).slice(0, 1) }));
    collector.issue = issueOf(document, outline);
    collector.prepared = { plan: { ...plan, setAside }, decided };
  },
};
