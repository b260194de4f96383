import { LokiError } from '../core/errors.ts';
import { Data } from './data.ts';
import { MAX_DEPTH, tooDeep } from './limits.ts';

/** JSON.parse gives no lines, takes no comments or trailing commas, and drops a repeated key without a word. */
export function parseJson(text: string, name: string): Data {
  const filler = /\s+|\/\/[^\n]*|\/\*[\s\S]*?\*\//y;
  const bare = /true|false|null|-?\d[\d.eE+-]*/y;
  let at = 0;
  let line = 1;

  function fail(problem: string): never {
    const cause = at >= text.length ? 'the file ends too early' : problem;
    const hint = /[“”'‘]/.test(text[at] ?? '') ? ' JSON needs straight double quotes.' : '';
    throw new LokiError(`${name} line ${line} is not valid JSON: ${cause}.${hint}`, 'Correct the JSON there.');
  }

  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function peek(): string | undefined {
    for (let gap = take(filler); gap; gap = take(filler)) line += gap.split('\n').length - 1;
    return text[at];
  }

  function string(): string {
    if (peek() !== '"') fail('a key in quotes was expected');
    const start = at;
    for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === '\\') at++;
    try {
      return JSON.parse(text.slice(start, ++at).replaceAll('\t', '\\t'));
    } catch {
      return fail('a string has a line break, a bad escape or no closing quote');
    }
  }

  function members(closer: string, read: () => void): void {
    for (at++; peek() !== closer; ) {
      read();
      if (peek() === ',') at++;
      else if (peek() !== closer) fail(`a comma or ${closer} was expected`);
    }
    at++;
  }

  function value(depth: number): Data {
    const opener = peek();
    const first = line;
    if (opener === '"') return new Data(string(), first);
    if (opener !== '[' && opener !== '{') {
      const word = take(bare) ?? fail('a value was expected');
      return new Data(word === 'null' ? null : word, first);
    }
    if (depth > MAX_DEPTH) throw tooDeep(name, line);
    if (opener === '[') {
      const list: Data[] = [];
      members(']', () => list.push(value(depth + 1)));
      return new Data(list, first, line);
    }
    const map = new Map<string, Data>();
    members('}', () => {
      const key = string();
      if (map.has(key)) fail(`the key "${key}" is repeated`);
      if (peek() !== ':') fail('a colon was expected');
      at++;
      map.set(key, value(depth + 1));
    });
    return new Data(map, first, line);
  }

  const root = value(1);
  if (peek() !== undefined) fail('there is more text after the end');
  return root;
}
