import type { Node } from './source.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const replacing = (node: Node, text: string): Splice => ({ start: node.startIndex, end: node.endIndex, text });

export const inserting = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** A splice that lies inside an earlier one is dropped. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let result = '';
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (splice.start < done) continue;
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}

/** The white space that starts a node's line. */
export const indentOf = (text: string, node: Node): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.startIndex) + 1, node.startIndex))?.[0] ?? '';
