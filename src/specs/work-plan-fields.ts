// The labels of a work plan and the quoting of its values, shared by its writer and its reader.

export const MARKER = '<!-- loki work plan 1 -->';

/**
 * How a field is written. `list`: comma-separated. `each`: one line for each value. `text`: one line for each line of
 * the text.
 */
export type FieldShape = 'one' | 'list' | 'each' | 'text' | 'flag';
export type Fields = Record<string, readonly [key: string, shape: FieldShape]>;

export const FIELDS = {
  Guardrails: { Must: ['must', 'each'], 'Must not': ['mustNot', 'each'] },
  Verification: { Command: ['verification', 'one'] },
  Commands: {
    Setup: ['setup', 'one'],
    Build: ['build', 'one'],
    Types: ['types', 'one'],
    Lint: ['lint', 'one'],
    Test: ['test', 'one'],
  },
  Decisions: { Answer: ['answer', 'one'], Assumed: ['isAssumed', 'flag'] },
  Requirements: { Proof: ['proof', 'one'], Command: ['command', 'one'], 'Spec lines': ['lines', 'list'] },
  Tasks: {
    Serves: ['requirements', 'list'],
    After: ['dependsOn', 'list'],
    Paths: ['paths', 'list'],
    Criterion: ['acceptance', 'each'],
    'Changes tests': ['changesTests', 'list'],
    'Read first': ['references', 'list'],
    Adds: ['adds', 'list'],
    Category: ['category', 'one'],
    'Design critical': ['designCritical', 'flag'],
    Persona: ['persona', 'one'],
    'Why this persona': ['staffing', 'one'],
    Note: ['detail', 'text'],
  },
  'Set aside': { 'Spec lines': ['lines', 'list'] },
} as const satisfies Record<string, Fields>;

const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]|[^\S ]/gu;

/**
 * Returns the value as it is, or as a JSON string if it could be misread. `ends` matches characters that would end it
 * early.
 */
export function quoteValue(value: string, ends?: RegExp): string {
  const isPlain =
    /^(?!\d+[.)](\s|$))[^\s"#<[*+_•–-](.*\S)?$/.test(value) && value.search(UNSEEN) < 0 && !ends?.test(value);
  const escaped = (found: string): string =>
    found.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return isPlain ? value : JSON.stringify(value).replace(UNSEEN, escaped);
}

/** The value at the start of `text` and what follows its `separator`, or null if its quotes are broken. */
export function parseValue(text: string, separator?: string): [value: string, rest: string] | null {
  if (!text.startsWith('"')) {
    const end = separator ? text.indexOf(separator) : -1;
    return end < 0 ? [text, ''] : [text.slice(0, end).trim(), text.slice(end + 1).trim()];
  }
  let end = 1;
  while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
  const rest = text.slice(end + 1).trim();
  if (rest && !(separator && rest.startsWith(separator))) return null;
  try {
    return [JSON.parse(text.slice(0, end + 1)), rest.slice(1).trim()];
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
