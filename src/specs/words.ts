// The words and small text helpers that the readers share.
// Every pattern that is not anchored has bounded repeats, so no line can make one backtrack for long.

export const MAX_RANGE = 100;
/** These two are parts of patterns, for use with the flags `i` and `u`. */
export const TASK_WORD =
  '(?:(?<![a-z])(?:sub-?)?(?:tasks?|tareas?|tarefas?|tâches?|aufgaben?|taak|zadani[ea]|задач[аиу]?|nhiệm vụ|görev)|子?任[务務]|(?:サブ)?タスク|작업|태스크)';
export const REQUIREMENT_WORD =
  '(?:requirements?|req|需求|要件|要求|요구사항|requisitos?|requerimientos?|exigences?|anforderung(?:en)?|требовани[ея])';
/** The start of one step of a task. */
export const STEP = /^(?:step|步[骤驟]|ステップ|手順|단계|paso|passo|étape|schritt|шаг|bước) ?\d/i;

export const range = (first: number, last: number): number[] =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

export const unbold = (text: string): string => text.replaceAll('**', '').trim();

/** What follows an id or a label, without the punctuation between them. */
export const afterLabel = (text: string, label: string): string =>
  text.slice(label.length).replace(/^[\s:：.)–—-]+/, '');

export const slug = (text: string, words: number): string =>
  (
    text
      .slice(0, 200)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{1,20}/gu) ?? []
  )
    .slice(0, words)
    .join('-');

/** Expands a list of ids such as "1, 3-5" or "2.1–2.4". A very wide range gives only its two ends. */
export function idsIn(list: string): string[] {
  const pattern =
    /((?:\d{1,6}\.){0,4})(\d{1,6})([a-z]\b)?(?: ?(?:[-–~]|\.{2,3}|through|to) ?(?:AC|#|\1)?(\d{1,6})(?!\.?\d))?/g;
  return [...list.matchAll(pattern)].flatMap(([, prefix = '', first = '', letter = '', last]) => {
    if (last === undefined) return [prefix + first + letter];
    const from = Number(first);
    const to = Number(last);
    const numbers = to > from && to - from <= MAX_RANGE ? range(from, to) : [from, to];
    return numbers.map((number) => prefix + String(number).padStart(first.length, '0'));
  });
}

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, group = '']) => group);
