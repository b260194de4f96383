import MiniSearch from 'minisearch';
import { headerOf, type Memory, type Subject } from '../core/config/memory.ts';
import { isGlob } from '../core/paths.ts';
import { unique } from '../core/text.ts';
import { splitWords, termsOf } from './words.ts';

const MAX_QUERY_TERMS = 2000;
/** Files that almost every task touches. Having one in common does not make two tasks related. */
const COMMON_FILES =
  /(^|\/)(package(-lock)?\.json|(readme|changelog)[^/]*|index\.\w+|__init__\.py|go\.\w+|[^/]*\.(toml|lock))$/i;

function indexOf(entries: readonly Memory[], tokenize: (text: string) => string[]): MiniSearch {
  const index = new MiniSearch({ fields: ['header', 'text', 'about'], tokenize, processTerm: (term) => term });
  index.addAll(
    entries.map((entry, id) => ({
      id,
      header: headerOf(entry),
      text: entry.text,
      about: [entry.about, ...entry.paths].join(' '),
    })),
  );
  return index;
}

/** For a person's query: every entry that has one of its words, or the start of one, best first. */
export function search(entries: readonly Memory[], query: string): Memory[] {
  const index = indexOf(entries, (text) => [...splitWords(text), ...termsOf(text)]);
  const terms = termsOf(query);
  const queries = terms.length > 0 ? terms : splitWords(query);
  return index.search({ queries }, { prefix: true, tokenize: (term) => [term] }).flatMap(({ id }) => entries[id] ?? []);
}

/** For a prompt: only the entries that have enough in common with the subject, best first. */
export function related(entries: readonly Memory[], { title, text, paths }: Subject): Memory[] {
  const queries = unique(termsOf([title, ...paths, text].join('\n'))).slice(0, MAX_QUERY_TERMS);
  const inTitle = new Set(termsOf(title));
  // The longer the subject, the more words any entry shares with it by chance.
  const floor = Math.max(2, Math.ceil(Math.log2(queries.length / 8)));
  const byWords = indexOf(entries, termsOf)
    .search({ queries }, { tokenize: (term) => [term] })
    .filter(({ match }) => {
      const weights = Object.entries(match).map(([term, fields]) =>
        inTitle.has(term) && fields.includes('header') ? 2 : 1,
      );
      return weights.reduce((sum, weight) => sum + weight, 0) >= floor;
    })
    .flatMap(({ id }) => entries[id] ?? []);
  const files = new Set(paths.filter((file) => !isGlob(file) && /\.\w+$/.test(file) && !COMMON_FILES.test(file)));
  const byFile = entries.filter((entry) => !entry.source.project && entry.paths.some((file) => files.has(file)));
  return fused(byWords, byFile);
}

/** Reciprocal rank fusion, which needs no common scale of scores. */
export function fused(...rankings: Memory[][]): Memory[] {
  const scores = new Map<Memory, number>();
  for (const ranking of rankings) {
    for (const [rank, entry] of ranking.entries()) scores.set(entry, (scores.get(entry) ?? 0) + 1 / (60 + rank));
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([entry]) => entry);
}

/** The first `max` entries, skipping any that says nearly the same as an earlier one. */
export function withoutNearDuplicates(ranked: readonly Memory[], max: number): Memory[] {
  const kept = new Map<Memory, Set<string>>();
  for (const entry of ranked) {
    if (kept.size === max) break;
    const words = new Set(splitWords(entry.text));
    const isRepeat = [...kept.values()].some((other) => {
      const shared = [...words].filter((word) => other.has(word)).length;
      return shared >= 0.8 * (words.size + other.size - shared);
    });
    if (!isRepeat) kept.set(entry, words);
  }
  return [...kept.keys()];
}
