import { listSome } from '../../core/text.ts';
import type { Lab } from '../lab.ts';
import { languageOf } from '../languages/language.ts';
import { parseSource, type Source, sourceOf } from '../languages/source.ts';
import { grep } from '../search.ts';
import { isNotOurs, isUnwritten } from './authorship.ts';

/** Rust's grammar leaves a macro's arguments unparsed. Written as a call of the same length, an assertion's are parsed. */
export const withAssertionsAsCalls = (text: string): string => text.replace(/\b(assert(?:_eq|_ne)?)!(?=\s*\()/g, '$1_');

/** Null for a file that is missing, in another language, or not written by hand. */
export async function readSource(lab: Lab, tree: string, file: string): Promise<Source | null> {
  const text = languageOf(file) && !isNotOurs(file) ? await lab.repo.read(tree, file) : null;
  if (text === null || (await isUnwritten(lab, file, text))) return null;
  const plain = languageOf(file) === 'rust' ? withAssertionsAsCalls(text) : text;
  if (plain === text) return sourceOf(lab, tree, file);
  return lab.once(`plain ${tree} ${file}`, async () => {
    const source = await parseSource(file, plain);
    if (source) lab.atClose(() => source.root.tree.delete());
    return source;
  });
}

export async function readSources(lab: Lab, tree: string, files: readonly string[] = lab.changed): Promise<Source[]> {
  const sources: Source[] = [];
  for (const file of files) {
    const source = await readSource(lab, tree, file);
    if (source) sources.push(source);
  }
  return sources;
}

export const OTHER_CODE = /\.(java|kt|scala|rb|php|cs|swift|c|cc|cpp|ex|exs|dart|vue|svelte)$/;

/** Says which of the change's code was not read. */
export async function unreadNotes(lab: Lab, read: readonly Source[]): Promise<string[]> {
  const head = await lab.repo.list(lab.trees.head);
  const unread = lab.changed.filter((file) => head.has(file) && !read.some((source) => source.file === file));
  const groups: [string, string[]][] = [
    ['Not read, being generated, vendored, minified, huge or a fixture', unread.filter(languageOf)],
    ['Not read, as Loki cannot parse the language', unread.filter((file) => OTHER_CODE.test(file))],
  ];
  return groups.flatMap(([why, files]) => (files.length > 0 ? `${why}: ${listSome(files)}.` : []));
}

export interface Mention {
  file: string;
  line: number;
  text: string;
}

/** The lines of the head that hold one of these words, in the files that match `globs`. */
export async function mentionsOf(lab: Lab, words: readonly string[], globs: readonly string[]): Promise<Mention[]> {
  if (words.length === 0) return [];
  const how = ['--text', '--line-number', '--word-regexp', '--fixed-strings', '-f', '-'];
  return (await grep(lab, lab.trees.head, how, globs, `${words.join('\n')}\n`)).split('\n').flatMap((entry) => {
    const [place = '', line, text] = entry.split('\0');
    const file = place.slice(lab.trees.head.length + 1);
    return text === undefined || isNotOurs(file) ? [] : { file, line: Number(line), text };
  });
}

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
