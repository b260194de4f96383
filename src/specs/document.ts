import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { LokiError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { Data } from './data.ts';
import { frontMatterLength } from './hidden-lines.ts';
import { parseJsonData, parseJsonLines } from './json.ts';
import { type ListItem, type Outline, outlineOf } from './outline.ts';
import { parseYamlData } from './yaml.ts';

const YAML_PLAN =
  /^["']?(?:(?:openapi|swagger)["']? {0,9}: {0,9}["']?\d|(?:tasks|userStories|development_status):[ \t]*$)/i;
/** A heading, a table row, or a label such as "**Files:**". */
const NEW_LINE = /^(?:[#|]|[*_]{0,2}\p{Lu}[\p{L} ]{1,30}[*_]{0,2}[:：]|\*\*[^*]{1,30}\*{0,2}[:：])/u;
const JSON_LINE = /^\s*\{ ?"[^"]*" ?:.*\}\s*$/;

/** One file of a spec, parsed into the forms that readers use. Line numbers are relative to this file. */
export class SpecDocument {
  readonly lines: string[];
  /** Its content if it is JSON or YAML. */
  readonly data: Data;
  /** Empty if it is JSON or YAML. */
  readonly outline: Outline;
  private items?: Map<number, ListItem>;

  constructor(
    readonly text: string,
    /** The file's name as messages show it. */
    readonly name: string,
    readonly file: string = name,
    /** The names in its folder. */
    readonly siblings: readonly string[] = [],
  ) {
    this.lines = text.split('\n').map((line) => stripVTControlCharacters(line).replace(/[\u00a0\u202f]/g, ' '));
    if (/\.(jsonl?|ya?ml)$/i.test(name) && text.trimStart().startsWith('```')) {
      throw new LokiError(`${name} is wrapped in a Markdown code fence.`, 'Remove the lines with the backticks.');
    }
    const firstTwo = this.lines.filter((line) => line.trim() !== '').slice(0, 2);
    const isJsonLines = /\.(jsonl|ndjson)$/i.test(name) || firstTwo.filter((line) => JSON_LINE.test(line)).length === 2;
    if (isJsonLines && !text.trimStart().startsWith('[')) this.data = parseJsonLines(text, name);
    else if (this.isJson()) this.data = parseJsonData(text, name);
    else this.data = this.isYaml() ? parseYamlData(text, name) : new Data(null);
    this.outline = outlineOf(this.data.exists ? [] : this.lines, name);
  }

  get title(): string {
    const { visible, headings } = this.outline;
    const top = headings.find(({ level }) => level === 1)?.text;
    const first = headings.length > 0 ? undefined : visible.find((line) => /^\p{L}/u.test(line));
    return oneLine(top ?? first ?? '', 72);
  }

  get frontMatter(): string {
    return this.lines.slice(0, Math.max(0, frontMatterLength(this.lines) - 1)).join('\n');
  }

  textOf(lines: readonly number[]): string {
    return lines.map((line) => this.lines[line - 1]?.trimEnd()).join('\n');
  }

  /** The text of an item or a section, without its first line. */
  bodyOf(lines: readonly number[]): string {
    return this.textOf(lines.slice(1));
  }

  /** The visible text of these lines, with each paragraph, heading, table row and list item on one line. */
  unwrapped(lines: readonly number[]): string {
    this.items ??= new Map(this.outline.items.map((item) => [item.line, item]));
    const { visible } = this.outline;
    const parts = lines.map((line, index) => {
      const words = visible[line - 1]?.trim() ?? '';
      const item = this.items?.get(line);
      if (item) return `\n- ${item.text}`;
      const goesOn =
        lines[index - 1] === line - 1 && /^\s*[^\s#|]/.test(visible[line - 2] ?? '') && !NEW_LINE.test(words);
      return words && `${goesOn ? ' ' : '\n'}${words.replace(/^[#> ]+/, '')}`;
    });
    return parts.join('');
  }

  /** Whether a visible line matches, without its bold marks. */
  shows(pattern: RegExp): boolean {
    return this.outline.visible.some((line) => pattern.test(line.replaceAll('**', '')));
  }

  hasSibling(name: string): boolean {
    return this.siblings.some((sibling) => sibling.toLowerCase() === name.toLowerCase());
  }

  private isJson(): boolean {
    const start = this.lines
      .filter((line) => !/^\s*(\/\/|\/\*|\*|$)/.test(line))
      .slice(0, 3)
      .join('')
      .trim();
    return /^\.json[c5]?$/i.test(path.extname(this.name)) || /^(?:\[\s*)?\{\s*"[^"]*"\s*:/.test(start);
  }

  private isYaml(): boolean {
    if (!this.lines.some((line) => YAML_PLAN.test(line))) return false;
    if (/\.ya?ml$/i.test(this.name)) return true;
    const first = this.lines.find((line) => !/^(#|%|---|\s*$)/.test(line)) ?? '';
    const hasPlanKeys = /^(?:paths|development_status):|^[ -]{1,12}(?:completed|passes|status):/m.test(this.text);
    return /^[\w"'-]+:/.test(first) && hasPlanKeys && this.frontMatter === '' && !/^```/m.test(this.text);
  }
}
