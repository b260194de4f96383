import type { SourceFunction } from './functions.ts';
import type { Source } from './source.ts';

const WRITES = [
  /\b([A-Za-z_$][\w$]*)(?:\.\w+|\[[^\]\n]*\])*\s*(?:(?:[-+*/|&^]|\?\?|\|\|)?=(?![=>])|\+\+|--)/g,
  /(?:\+\+|--|\bnext\(|\bglobal\s+|&)([A-Za-z_$][\w$]*)/g,
  /\b([A-Za-z_$][\w$]*)(?:\.\w+)*\.(?:add|append|push|pop|shift|set|setdefault|update|delete|remove|reverse|next|fetch_\w+|lock|with|Add|Store)\(/g,
];

/** Whether a function seems to write to something that outlives the call: a name of its module, or a default value. */
export function keepsState({ root }: Source, { node, body }: SourceFunction): boolean {
  const written = new Set(WRITES.flatMap((pattern) => [...body.text.matchAll(pattern)].map(([, name]) => name)));
  const declared = /^(?:(?:export|pub|const|let|var|static|mut|def|function|class|import)\s+)*([\w$]+)/;
  const lasting = [
    ...['globalThis', 'global', 'process', 'cls'],
    ...root.namedChildren.map(({ text }) => declared.exec(text)?.[1]),
    ...node.descendantsOfType('default_parameter').map(({ text }) => /^(\w+)\s*=\s*([[{]|\w+\()/.exec(text)?.[1]),
  ];
  return lasting.some((name) => name !== undefined && written.has(name));
}
