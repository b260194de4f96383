import { languageOf, parseSource, sourceOf } from '../../toolchains/languages.ts';
import type { Source } from '../../toolchains/shared/syntax/source.ts';
import type { CheckContext } from '../context.ts';
import { grep } from '../search.ts';
import { isFixture, isLeftOut, looksForeign } from './authorship.ts';

export const MAX_READ_LENGTH = 300_000;

/** Null for a file that is missing, a fixture, too long, or left out as generated or vendored. */
export async function readText(context: CheckContext, tree: string, file: string): Promise<string | null> {
  if (isFixture(file) || (await isLeftOut(context, file))) return null;
  const text = await context.repo.read(tree, file);
  return text !== null && text.length <= MAX_READ_LENGTH ? text : null;
}

/** Null where `readText` is, and for a file that Loki cannot parse. */
export async function readSource(context: CheckContext, tree: string, file: string): Promise<Source | null> {
  const text = languageOf(file) ? await readText(context, tree, file) : null;
  if (text === null) return null;
  const plain = languageOf(file)?.prepareForRules?.(text) ?? text;
  if (plain === text) return sourceOf(context, tree, file);
  return context.once(`plain ${tree} ${file}`, async () => {
    const source = await parseSource(file, plain);
    if (source) context.atClose(() => source.root.tree.delete());
    return source;
  });
}

export async function readSources(
  context: CheckContext,
  tree: string,
  files: readonly string[] = context.changed,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const file of files) {
    const source = await readSource(context, tree, file);
    if (source) sources.push(source);
  }
  return sources;
}

export interface Mention {
  file: string;
  line: number;
  text: string;
}

/** The lines of the head that hold one of these words, in the files that match `globs`. */
export async function mentionsOf(
  context: CheckContext,
  words: readonly string[],
  globs: readonly string[],
): Promise<Mention[]> {
  if (words.length === 0) return [];
  const how = ['--text', '--line-number', '--word-regexp', '--fixed-strings', '-f', '-'];
  return (await grep(context, context.trees.head, how, globs, `${words.join('\n')}\n`)).split('\n').flatMap((entry) => {
    const [place = '', line, text] = entry.split('\0');
    const file = place.slice(context.trees.head.length + 1);
    return text === undefined || looksForeign(file) ? [] : { file, line: Number(line), text };
  });
}
