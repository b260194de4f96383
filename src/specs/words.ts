import type { TaskTrait } from '../core/spec.ts';
import { unique } from '../core/text.ts';

// Every pattern that is not anchored has bounded repeats, so no line can make one backtrack for long.

const WIDEST_RANGE = 100;
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|json|ya?ml|toml|md|py|rs|go|rb|java|kts?|cs|php|swift|dart|vue|svelte|s?css|html|sql|sh|[ch](?:pp)?|txt|xml)$/;
const TRAITS: [TaskTrait, RegExp][] = [
  ['optional', /[([]optional[)\]]|^optional:/i],
  ['checkpoint', /^(?:final )?checkpoint\b|^(?:最终)?检查点|^(?:最終)?チェックポイント|^체크포인트/i],
  ['manual', /^manually\b|^manual(?::| (?:test|check|verif|qa|smoke|step))|[([]manual[)\]]|^手[动動]/i],
  [
    'failing-test',
    /\b(?:write|add|create) .{0,30}failing .{0,30}tests?\b|tests? .{0,30}(?:must|should) fail (?:first|before)|[([]red[)\]]|^write bug condition exploration/i,
  ],
];

export const range = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

export const unbold = (text: string): string => text.replaceAll('**', '').trim();

/** What follows an id or a label, without the punctuation between them. */
export const afterLabel = (text: string, label: string): string =>
  text.slice(label.length).replace(/^[\s:：.)–—-]+/, '');

export const paragraphs = (...texts: string[]): string => texts.filter(Boolean).join('\n\n');

export const slug = (text: string, words: number): string =>
  (
    text
      .slice(0, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{1,20}/gu) ?? []
  )
    .slice(0, words)
    .join('-');

export const traitsIn = (title: string): TaskTrait[] =>
  TRAITS.filter(([, pattern]) => pattern.test(title)).map(([trait]) => trait);

export function pathsIn(text: string): string[] {
  const words = text.split(/[\s`"'*,;、，。：；（）]+/).filter((word) => word.length <= 200);
  const paths = words.map((word) => word.replace(/^\(/, '').replace(/[.:)]{1,3}$/, ''));
  const isPath = (word: string): boolean =>
    /^[\w.][\w./@()[\]-]*$/.test(word) &&
    !/^[A-Z]\w*\.js$/.test(word) &&
    (EXTENSION.test(word) || (word.includes('/') && /\/$|\.[a-z]{1,10}$/.test(word)));
  return unique(paths.filter(isPath));
}

/** The ids in a list such as "1, 3-5", "2.1–2.4" or "T008..T010". Of a very wide range, only the ends. */
export function idsIn(list: string): string[] {
  const pattern =
    /(T?(?:\d{1,6}\.){0,4})(\d{1,6})([a-z]\b)?(?: ?(?:[-–~]|\.{2,3}|through|to) ?(?:AC|#|\1)?(\d{1,6})(?!\.?\d))?/g;
  return [...list.matchAll(pattern)].flatMap(([, prefix = '', first = '', letter = '', last]) => {
    if (last === undefined) return [prefix + first + letter];
    const [from, to] = [Number(first), Number(last)];
    const numbers = to > from && to - from <= WIDEST_RANGE ? range(from, to) : [from, to];
    return numbers.map((number) => prefix + String(number).padStart(first.length, '0'));
  });
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);
