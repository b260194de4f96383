// Splits a work plan into its sections, entries and labelled lines. Any other content is an error.
import { LokiError } from '../core/errors.ts';
import { oneLine, suggest } from '../core/text.ts';
import type { SpecDocument } from './document.ts';
import { FIELDS, type Fields, parseValue } from './work-plan-fields.ts';

export type WorkPlanSection = keyof typeof FIELDS | 'Objective';
const SECTIONS = ['Objective', ...Object.keys(FIELDS)] as WorkPlanSection[];

export interface Row {
  line: number;
  text: string;
  /** Its own lines, and those of the rows below it. */
  lines: number[];
  below: Row[];
}

export class WorkPlanOutline {
  private readonly sections = new Map<WorkPlanSection, Row[]>();

  constructor(private readonly document: SpecDocument) {
    let rows: Row[] | undefined;
    let last: Row | undefined;
    let topIndent = 0;
    let inComment = false;
    for (const [index, raw] of document.lines.entries()) {
      const line = index + 1;
      const words = raw.trim();
      if (inComment || words.startsWith('<!--')) {
        inComment = !words.includes('-->');
        continue;
      }
      const heading = /^#{2,6}\s*(.*)/.exec(words)?.[1];
      if (heading !== undefined) {
        rows = this.open(heading, line);
        last = undefined;
      }
      if (heading !== undefined || !rows || /^[-*_ ]*$/.test(words)) continue;

      const bullet = /^(?:[-*+•–]|\d{1,9}[.)])\s+/.exec(words)?.[0];
      const indent = raw.replaceAll('\t', '    ').search(/\S/);
      if (!bullet && last && (rows === this.sections.get('Objective') || document.lines[index - 1]?.trim())) {
        last.text += ` ${words}`;
        rows.at(-1)?.lines.push(line);
        continue;
      }
      if (!bullet && rows !== this.sections.get('Objective')) throw this.errorAt(line, 'this is not a list item.');
      if (rows.length === 0) topIndent = indent;
      const above = indent - topIndent >= 2 ? rows.at(-1) : undefined;
      last = { line, text: words.slice(bullet?.length ?? 0), lines: [line], below: [] };
      (above?.below ?? rows).push(last);
      above?.lines.push(line);
    }
    if (inComment)
      throw this.errorAt(document.lines.findLastIndex((raw) => raw.includes('<!--')) + 1, 'this comment never ends.');
  }

  rows(section: WorkPlanSection): Row[] {
    return this.sections.get(section) ?? [];
  }

  /** A section's rows, with nested rows flattened into the same list. */
  flatRows(section: WorkPlanSection): Row[] {
    return this.rows(section).flatMap((row) => [row, ...row.below]);
  }

  errorAt(line: number, what: string): LokiError {
    return new LokiError(
      `${this.document.name} line ${line}: ${what}`,
      'Correct that line of the work plan; `loki spec show` checks it for free.',
    );
  }

  split(line: number, text: string, separator?: string): [value: string, rest: string] {
    const parts = parseValue(text, separator);
    if (!parts) throw this.errorAt(line, 'a value that starts with " must be one whole JSON string.');
    return parts;
  }

  /** The values of labelled rows, and the line of each. */
  values(rows: readonly Row[], fields: Fields): { values: Record<string, unknown>; lines: Map<string, number> } {
    const values: Record<string, unknown> = {};
    const lines = new Map<string, number>();
    for (const { line, text } of rows) {
      const [, label = text, rest = ''] = /^\**([^:：*]{1,40})\**[:：](?:\*\*(?= ))?\s*(.*)/.exec(text) ?? [];
      const [key, shape] = Object.entries(fields).find(([name]) => isNamed(name, label))?.[1] ?? [];
      if (!key)
        throw this.errorAt(
          line,
          `"${oneLine(label, 40)}" is no label here. ${suggest(oneLine(label, 40), Object.keys(fields))}`,
        );
      if (lines.has(key) && (shape === 'one' || shape === 'flag')) throw this.errorAt(line, `${label} is given twice.`);
      const value = shape === 'list' ? '' : this.split(line, rest)[0];
      if (shape === 'flag' && !/^(yes|no)$/i.test(value)) throw this.errorAt(line, `${label} is yes or no.`);

      if (shape === 'one') values[key] = key === 'proof' || key === 'category' ? value.toLowerCase() : value;
      else if (shape === 'flag') values[key] = /yes/i.test(value);
      else if (shape === 'text') values[key] = lines.has(key) ? `${values[key]}\n${value}` : value;
      else {
        values[key] ??= [];
        for (const item of shape === 'list' ? this.list(line, rest) : [value]) (values[key] as string[]).push(item);
      }
      lines.set(key, line);
    }
    return { values, lines };
  }

  private list(line: number, text: string): string[] {
    const items: string[] = [];
    for (let rest = text; rest !== ''; ) {
      const [item, more] = this.split(line, rest, ',');
      items.push(item);
      rest = more;
    }
    return items;
  }

  private open(heading: string, line: number): Row[] {
    const section = SECTIONS.find((name) => isNamed(name, heading.replace(/[*#:]/g, '')));
    if (!section)
      throw this.errorAt(line, `"${oneLine(heading, 40)}" is no section. ${suggest(oneLine(heading, 40), SECTIONS)}`);
    if (this.sections.has(section)) throw this.errorAt(line, `the section ${section} is there twice.`);
    this.sections.set(section, []);
    return this.rows(section);
  }
}

const isNamed = (name: string, given: string): boolean => name.toLowerCase() === oneLine(given).toLowerCase();
