import { type Visibility, visibilityOf } from './hidden-lines.ts';
import { MAX_DEPTH, tooDeep } from './limits.ts';
import { markerOf } from './markers.ts';
import { unbold } from './words.ts';

export interface Heading {
  line: number;
  level: number;
  text: string;
  parent: Heading | null;
  /** The last line before the next heading that is not below it. */
  lastLine: number;
}

export interface ListItem {
  line: number;
  /** Its own lines, without the items nested in it. */
  lines: number[];
  indent: number;
  /** Its number, in a numbered list. */
  number: string | null;
  /** What is in its checkbox: '' if that is empty, null if it has none. */
  mark: string | null;
  starred: boolean;
  /** Its first line, without bullet, box and bold. */
  text: string;
  parent: ListItem | null;
  heading: Heading | null;
}

export interface Outline extends Visibility {
  headings: Heading[];
  items: ListItem[];
  /** Every line with a checkbox, hidden ones too. */
  boxLines: number[];
}

const BULLET =
  /^(?:[-*+–—−](?: +|(?=\[))|[•◦▪▫●○■‣⁃·・] *|\(?(\d{1,9}(?:\.\d{1,9}){0,8})(?:[.)] +|[．、）] *| +(?=\[))|[a-z][.)] +)/;
const BOX = /^(?:\*\*)?(?:\\?[[［] {0,3}([^\s\d\]]\uFE0F?)? {0,3}\\?[\]］](?!\([^P])|([☐☑☒]))/u;
/** In a plan, "**1. Set-up**" and "1.2 Models" stand above items, and are none themselves. */
const SECTION_TITLE = /^(?:\*\*[^*\s]+ +[^*\s]|\d+(?:\.\d+)+ )/;
/** Kiro's mark for an optional task. */
const STAR = /^(?:\\?\*(?= )| ?\\?\*(?= ?\d{1,9}\.\d))/;
const EMOJI_BEFORE_ID = /^\p{Extended_Pictographic}\uFE0F? (?=T?\d)/u;
const UNDERLINES = [/^={3,}$/, /^-{3,}$/];
const STRAY_BOX = /(?:^|[-*+|>.)] {0,4})\[[ xX]\](?!\()/;

/**
 * Parses a plan by line and relative indentation, as the tools that write plans do. A CommonMark parser would lose
 * tasks after a pasted log, an HTML tag or one extra space of indentation.
 */
export function outlineOf(lines: readonly string[], name: string): Outline {
  const { visible, unclosedLine } = visibilityOf(lines);
  const outline: Outline = { visible, unclosedLine, headings: [], items: [], boxLines: [] };
  let heading: Heading | null = null;
  let open: ListItem[] = [];

  for (const [index, raw] of lines.entries()) {
    const line = index + 1;
    const spaced = raw
      .replaceAll('\t', '    ')
      .replace(/[^\S ]/g, ' ')
      .replace(/[\u200b\ufeff]/g, '');
    const indent = spaced.search(/\S/);
    if (indent < 0) continue;
    const hashes = /^#{1,6}(?: +|(?=\p{L}))/u.exec(spaced.slice(indent))?.[0] ?? '';
    const words = spaced.slice(indent + hashes.length).trim();
    const start = itemStart(words);
    if (start?.mark != null ? start.mark !== 'P' : STRAY_BOX.test(words.replace(/`[^`]*`/g, '')))
      outline.boxLines.push(line);
    if (!visible[index]) {
      if (indent > (open.at(-1)?.indent ?? indent)) open.at(-1)?.lines.push(line);
      continue;
    }

    const underline = start || open.length > 0 ? '' : (visible[index + 1]?.trim() ?? '');
    const hasHashes = hashes.endsWith(' ') || (hashes !== '' && indent === 0);
    const level = hasHashes ? hashes.trim().length : UNDERLINES.findIndex((rule) => rule.test(underline)) + 1;
    if (level > 0) {
      for (; heading && heading.level >= level; heading = heading.parent) heading.lastLine = index;
      heading = { line, level, text: unbold(words), parent: heading, lastLine: lines.length } as Heading;
      outline.headings.push(heading);
      open = [];
      if (start?.mark == null) continue;
    }
    if (start) {
      // An indent that differs by one space is taken as a typo, not as a new level.
      const own = level > 0 ? -2 : indent;
      while (own - (open.at(-1)?.indent ?? -Infinity) < 2) open.pop();
      const item = { ...start, line, lines: [line], indent: own, parent: open.at(-1) ?? null, heading };
      if (open.push(item) > MAX_DEPTH) throw tooDeep(name, line);
      outline.items.push(item);
    } else {
      if (!lines[index - 1]?.trim()) while (indent <= (open.at(-1)?.indent ?? -Infinity)) open.pop();
      open.at(-1)?.lines.push(line);
    }
  }
  return outline;
}

function bulletOf(words: string): { number: string | null; rest: string } | null {
  const usual = BULLET.exec(words);
  if (usual) return { number: usual[1] ?? null, rest: words.slice(usual[0].length) };
  const marker = BOX.test(words) || SECTION_TITLE.test(words) ? null : markerOf(words);
  return marker?.isCertain ? { number: marker.number, rest: marker.rest.trimStart() } : null;
}

function itemStart(words: string): Pick<ListItem, 'number' | 'mark' | 'starred' | 'text'> | null {
  const bullet = bulletOf(words);
  const rest = bullet?.rest ?? words;
  const found = BOX.exec(rest);
  const mark = found?.[2] ? (found[2] === '☐' ? '' : 'x') : (found?.[1] ?? '');
  const box = found && (bullet || /^[xX]?$/.test(mark)) ? found : null;
  if ((!bullet && !box) || /^[-* ]+$/.test(words)) return null;
  const afterBox = rest.slice(box?.[0].length ?? 0);
  const star = (box && STAR.exec(afterBox)?.[0]) ?? '';
  const text = unbold(afterBox.slice(star.length)).replace(EMOJI_BEFORE_ID, '');
  return { number: bullet?.number ?? null, mark: box ? mark : null, starred: star !== '', text };
}

/** Whether the heading, or one above it, matches. */
export const isUnder = (heading: Heading | null, pattern: RegExp): boolean =>
  heading !== null && (pattern.test(heading.text.slice(0, 120)) || isUnder(heading.parent, pattern));

/**
 * Whether the item has a real checkbox. `[P]` starts a line of Spec Kit's legend, and most other letters are footnotes.
 */
export const hasBox = ({ mark }: ListItem): boolean => mark !== null && !/^[a-np-uwyz]$/i.test(mark);

export const isTicked = ({ mark }: ListItem): boolean => mark === 'x' || mark === 'X';
