import type { Node } from 'web-tree-sitter';
import type { TreeReader } from '../tree-reader.ts';
import { familyOf, type Language, type LanguageId, languageOf } from './language.ts';

export type { Node };

/** A parsed file. A node's `startIndex` and `endIndex` are indices into `text`. */
export interface Source {
  file: string;
  language: Language;
  family: LanguageId;
  text: string;
  root: Node;
}

const MAX_SOURCE_LENGTH = 1_000_000;

/** Why the parser for this file's language cannot start, or null. The `stubs` check reports it as a gap. */
export async function parserFault(file: string): Promise<string | null> {
  const language = languageOf(file);
  return language && (await import('./parser.ts')).loadFault(language);
}

/** Null for a file that Loki cannot parse. The caller must free it, with `root.tree.delete()`. */
export async function parseSource(file: string, text: string): Promise<Source | null> {
  const language = languageOf(file);
  if (!language || text.length > MAX_SOURCE_LENGTH || (await parserFault(file))) return null;
  const { parse } = await import('./parser.ts');
  return { file, language, family: familyOf(language), text, root: (await parse(text, language)).rootNode };
}

/** A file of a tree, parsed once and freed when the reader closes. Null if it is missing or cannot be parsed. */
export async function sourceOf(reader: TreeReader, tree: string, file: string): Promise<Source | null> {
  const entry = languageOf(file) ? (await reader.repo.list(tree)).get(file) : undefined;
  if (!entry?.mode.startsWith('100')) return null;
  return reader.once(`source ${entry.id} ${file}`, async () => {
    const source = await parseSource(file, (await reader.repo.blob(entry.id)).toString());
    if (source) reader.atClose(() => source.root.tree.delete());
    return source;
  });
}

/** The line on which a node starts, from 1. */
export const lineOf = (node: Node): number => node.startPosition.row + 1;

/** Computes something once for each parsed file, tree or node. */
export function memoised<S extends object, T>(compute: (subject: S) => T): (subject: S) => T {
  const known = new WeakMap<S, T>();
  return (subject) => {
    if (!known.has(subject)) known.set(subject, compute(subject));
    return known.get(subject) as T;
  };
}

/** Innermost first. Asking for each parent in turn would start from the root every time. */
export const ancestorsOf = memoised((node: Node): readonly Node[] => {
  const ancestors: Node[] = [];
  let outer: Node | null = node.tree.rootNode;
  for (; outer && outer.id !== node.id; outer = outer.childWithDescendant(node)) ancestors.unshift(outer);
  return ancestors;
});
