import type { SpecRequirement } from '../planning/spec.ts';
import { oneLine } from '../text.ts';
import { type Section, sectionNamed, sectionsOf } from './sections.ts';

const ITEM = /^(?:[-*+]|\d+[.)])\s+(.*)/;
const NUMBERED = /^[*_`]*([A-Z]+(?:-[A-Z]+)*-?\d+(?:\.\d+)*)[*_`]*(?:\s*：[*_]*|\s*[:.–—-]?[*_]*\s+)(.*)/;
const CITATION = /\(?\bspec lines? (\d+(?:(?:, | and |[-–]| to )\d+)*)\)?/gi;

/**
 * Whether a sentence has an EARS form (Easy Approach to Requirements Syntax): a condition if any, then who shall do
 * what.
 */
function isEars(sentence: string): boolean {
  const [, before = '', after = ''] = /^(.*?)\bshall\b(.*)/is.exec(sentence.replace(/[*_]/g, '')) ?? [];
  const hasSubject = /^if\b/i.test(before)
    ? /\S\s.*\bthen\s+\S/i
    : /^(when|while|where)\b/i.test(before)
      ? /,\s*\S|\sthe\s.*\S/i
      : /^the\s+\S/i;
  return hasSubject.test(before) && /\w/.test(after);
}

/** Under a translated heading, the requirements are in the first section that has an item with an id. */
function requirementsIn(text: string): Section | undefined {
  const sections = sectionsOf(text);
  const hasIds = ({ depth, lines }: Section): boolean =>
    depth === 2 && lines.some(({ line }) => NUMBERED.test(ITEM.exec(line)?.[1] ?? ''));
  return sectionNamed(sections, 'Requirements') ?? sections.find(hasIds);
}

/** The ids of the lines that read like a requirement, whether as a list item, a heading, a table row or a paragraph. */
const statedIds = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => {
    const [, id, sentence = ''] = NUMBERED.exec(line.replace(/^[\s#|*+-]*(?:\d+[.)]\s+)?/, '')) ?? [];
    return id && /\bshall\b/i.test(sentence) ? id : [];
  });

/** The requirements that a document lists under the heading "Requirements", and what is wrong with them. */
export function readEars(text: string): { requirements: SpecRequirement[]; problems: string[] } {
  const items: { text: string; lines: number[] }[] = [];
  for (const { n, line } of requirementsIn(text)?.lines ?? []) {
    const opening = ITEM.exec(line)?.[1];
    const last = items.at(-1);
    if (opening !== undefined) items.push({ text: opening, lines: [n] });
    else if (last && /^\s+\S/.test(line))
      Object.assign(last, { text: `${last.text} ${line.trim()}`, lines: [...last.lines, n] });
  }
  // Loki knows the words of EARS in English only. In another language, their form is left to the judge.
  const isEnglish = 2 * items.filter((item) => /\b(the|shall|should|must)\b/i.test(item.text)).length > items.length;
  const requirements: Map<string, SpecRequirement> = new Map();
  const problems: string[] = [];
  for (const { text: whole, lines } of items) {
    const [, id, sentence = ''] = NUMBERED.exec(whole.replace(CITATION, '').trim()) ?? [];
    if (!id) problems.push(`Line ${lines[0]} needs an id, as in "- R1: The system shall …".`);
    else if (requirements.has(id)) problems.push(`${id} is used twice.`);
    else if (isEnglish && !isEars(sentence)) problems.push(`${id} is not in EARS form: "${oneLine(sentence, 80)}"`);
    if (id) requirements.set(id, { id, text: sentence.trim(), lines });
  }
  const listed = new Set(items.flatMap(({ lines }) => lines));
  for (const id of statedIds(text.split('\n').filter((_, index) => !listed.has(index + 1))))
    if (!requirements.has(id))
      problems.push(`${id} is no list item under "Requirements", so it would not be built. Move it, or drop its id.`);
  if (items.length === 0) problems.push('It lists no requirement under a heading "Requirements".');
  return { requirements: [...requirements.values()], problems };
}

/** Whether a document cites a line of the spec, as in "(spec lines 5, 7-9)". */
export function citations(text: string): (line: number) => boolean {
  const ranges = [...text.matchAll(CITATION)].flatMap(([, list = '']) =>
    list.split(/, | and /).map((part) => part.split(/[-–]| to /).map(Number)),
  );
  return (line) => ranges.some(([from = 0, to = from]) => from <= line && line <= to);
}
