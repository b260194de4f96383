import { CODE_FILES } from '../../toolchains/languages.ts';
import { type PublicSymbol, publicSymbolsOf } from '../../toolchains/shared/syntax/symbols.ts';
import { wordsOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { CheckContext } from '../context.ts';
import { type Mention, mentionsOf, readSources } from './sources.ts';

export interface Removed {
  symbol: PublicSymbol;
  /** The lines of code that still hold its name, whatever they mean by it. */
  inCode: Mention[];
  /** The lines of the docs that still present it. None, if any code still has something of that name. */
  inDocs: Mention[];
}

export const DOC_FILES = ['*.md', '*.mdx', '*.markdown', '*.rst'];

const HISTORY_FILE =
  /change(log|s|set)|history|news|release|migrat|upgrad|(^|\/)(adrs?|decisions|rfcs?|specs?|plans?|blog)\/|(^|\/)(spec|plan|prd|tasks|todo)[^/]*$/i;

/** Whether a document describes the code as it is now. Changelogs, specs and plans do not. */
export const isManual = ({ file }: Mention): boolean => !HISTORY_FILE.test(file);

const HISTORY_LINE = /remov|deprecat|renam|replac|no longer|former|instead|dropp|\bwas\b|used to|gone/i;

/** Whether a line of the docs names a symbol as code. In running text, `total` or `open` is just a word. */
export function namesAsCode(line: string, name: string): boolean {
  const spans: string[] = line.match(/`[^`]+`/g) ?? [];
  const isDistinct = /[a-z][A-Z]|\w_\w/.test(name);
  const called = [...line.matchAll(/(?<![\w$])([\p{L}\w$]+)\(/gu)].map(([, word]) => word);
  return called.includes(name) || (isDistinct ? wordsOf(line).includes(name) : spans.includes(`\`${name}\``));
}

/** The public symbols that the change's files had, and that none of them has now. */
export function removedSymbols(context: CheckContext): Promise<Removed[]> {
  return context.once(removedSymbols, async () => {
    const before = await readSources(context, context.trees.onto);
    const after = await readSources(context, context.trees.head);
    const kept = new Set(after.flatMap(publicSymbolsOf).map(({ name }) => name));
    const gone = before.flatMap(publicSymbolsOf).filter(({ name }) => !kept.has(name));
    const names = gone.map(({ name }) => name);
    const [code, docs] = await Promise.all([
      mentionsOf(context, names, CODE_FILES),
      mentionsOf(context, names, DOC_FILES),
    ]);
    const current = docs.filter(isManual).filter(({ text }) => !HISTORY_LINE.test(text));
    return gone.map((symbol) => {
      const inCode = code.filter(
        ({ text }) => wordsOf(text).includes(symbol.name) && !/^\s*(\/\/|#|\*|\/\*)/.test(text),
      );
      const inDocs = inCode.length > 0 ? [] : current.filter(({ text }) => namesAsCode(text, symbol.name));
      return { symbol, inCode, inDocs };
    });
  });
}
