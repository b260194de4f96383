// The names and modules that a change renames or moves, and old tests brought up to date with that and nothing else.

import path from 'node:path';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { foldersDownTo } from '../../core/paths.ts';
import { escapeRegExp } from '../../core/text.ts';
import { sourceOf } from '../../toolchains/languages.ts';
import {
  declaredNames,
  IDENTIFIERS,
  moduleNameOf,
  stringsThatName,
} from '../../toolchains/shared/syntax/declared-names.ts';
import type { Node, Source } from '../../toolchains/shared/syntax/source.ts';
import { replacing, type Splice } from '../../toolchains/shared/syntax/splice.ts';
import { tokensOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { CheckContext } from '../context.ts';
import { followImports, followModuleSystem } from './moved-imports.ts';

/** What the changed source files declared before and no longer do, and the reverse. */
interface SymbolDiff {
  /** By file. A file that is gone lost all of its names, and its own. */
  lost: Map<string, Set<string>>;
  /** Those of all files. */
  gone: Set<string>;
  gained: Set<string>;
}

export function symbolDiffOf(context: CheckContext): Promise<SymbolDiff> {
  return context.once(symbolDiffOf, async () => {
    const lost = new Map<string, Set<string>>();
    const gained = new Set<string>();
    for (const file of context.changed.filter((name) => !isTestFile(name))) {
      const old = await sourceOf(context, context.trees.onto, file);
      const now = await sourceOf(context, context.trees.head, file);
      lost.set(file, new Set(namesOnlyIn(old, now)));
      for (const name of namesOnlyIn(now, old)) gained.add(name);
    }
    return { lost, gained, gone: new Set([...lost.values()].flatMap((names) => [...names])) };
  });
}

export async function movedNames(context: CheckContext): Promise<string[]> {
  const { gone, gained } = await symbolDiffOf(context);
  return [...gone].filter((name) => gained.has(name));
}

function namesOnlyIn(source: Source | null, other: Source | null): string[] {
  if (!source) return [];
  if (!other) return [moduleNameOf(source.file), ...declaredNames(source)];
  const kept = declaredNames(other);
  return [...declaredNames(source)].filter((offered) => !kept.has(offered));
}

/**
 * Pairs each name that the code lost with a name that it gained, by what stands in its place in the new text.
 * A wrong pair is harmless: the old expectations still have to hold.
 */
async function renamesBetween(context: CheckContext, old: Source, now: Source): Promise<Map<string, string>> {
  const { gone, gained } = await symbolDiffOf(context);
  if (gone.size === 0) return new Map();
  const before = contextsOf(old, gone);
  const after = contextsOf(now, gained);
  const renames = new Map<string, string>();
  for (const [name, places] of before) {
    const shared = (others: Set<string>): number => [...places].filter((place) => others.has(place)).length;
    const [best] = [...after].sort(([, a], [, b]) => shared(b) - shared(a));
    if (best && best[0] !== name && shared(best[1]) > 0) renames.set(name, best[0]);
  }
  return renames;
}

/** Each name that a source file renames, with its new name. */
export async function renamesInCode(context: CheckContext): Promise<Map<string, string>> {
  const { lost } = await symbolDiffOf(context);
  const renames: [string, string][] = [];
  for (const [file, names] of lost) {
    if (names.size === 0) continue;
    const [old, now] = await Promise.all(
      [context.trees.onto, context.trees.head].map((tree) => sourceOf(context, tree, file)),
    );
    if (old && now) renames.push(...(await renamesBetween(context, old, now)));
  }
  return new Map(renames);
}

/** For each of these names, the runs of tokens that stand before and after it. */
function contextsOf({ root }: Source, names: ReadonlySet<string>): Map<string, Set<string>> {
  const tokens = tokensOf(root);
  const contexts = new Map<string, Set<string>>();
  for (const [at, token] of tokens.entries()) {
    if (!names.has(token)) continue;
    const places = contexts.get(token) ?? new Set();
    for (const reach of [1, 2, 3, 5]) {
      places.add(`_ ${tokens.slice(at + 1, at + 1 + reach)}`).add(`${tokens.slice(Math.max(0, at - reach), at)} _`);
    }
    contexts.set(token, places);
  }
  return contexts;
}

/** The edits that make an old test file follow the code, as its new version does. */
export async function editsToFollowCode(context: CheckContext, old: Source, now: Source): Promise<Splice[]> {
  const { lost } = await symbolDiffOf(context);
  const renames = await renamesBetween(context, old, now);
  const imports =
    (await followModuleSystem(context, old, now)) ?? (await followImports(context, old, now, lost, renames));
  const names = old.root.descendantsOfType(IDENTIFIERS).flatMap((node) => {
    const renamed = renames.get(node.text);
    if (!renamed) return [];
    // `map.get` stays where only `store.get` was renamed, and so does the module in `fee.fee`.
    const isMember = node.previousSibling?.text === '.';
    const isOwner = node.nextSibling?.text === '.';
    const spelling = isMember
      ? `${escapeRegExp(node.parent?.text ?? '')}\\b`
      : `(?<![\\w/.'"])${escapeRegExp(node.text)}\\.`;
    const stays = (isMember || isOwner) && new RegExp(spelling).test(now.text);
    return stays ? [] : replacing(node, renamed);
  });
  return [
    ...imports,
    ...names,
    ...(await followStrings(context, old, now)),
    ...(await followManifest(context, old, now)),
  ];
}

async function followManifest(context: CheckContext, old: Source, now: Source): Promise<Splice[]> {
  const { repo, trees, changed } = context;
  const { manifest, tests } = old.language;
  if (!manifest || !tests.followManifest) return [];
  const listing = await repo.list(trees.onto);
  const file = foldersDownTo(path.posix.dirname(old.file))
    .map((folder) => path.posix.join(folder, manifest.name))
    .findLast((candidate) => listing.has(candidate));
  if (!file || !changed.includes(file)) return [];
  const [before, after] = await Promise.all([repo.read(trees.onto, file), repo.read(trees.head, file)]);
  const command = (await context.command(trees.onto, 'test'))?.line ?? '';
  return before && after ? tests.followManifest(old, now, { before, after, command }) : [];
}

/** The names in `mock.patch("cart.total")` and its like, where they name something that is gone. */
async function followStrings(context: CheckContext, old: Source, now: Source): Promise<Splice[]> {
  const { gone, gained } = await symbolDiffOf(context);
  const partsOf = (node: Node): string[] => node.text.slice(1, -1).split(/[./]/);
  const current = stringsThatName(now);
  return stringsThatName(old).flatMap((node) => {
    const parts = partsOf(node);
    if (current.some((other) => `${partsOf(other)}` === `${parts}`)) return [];
    const successor = current.find((other) => {
      const others = partsOf(other);
      const follows = (part: string, at: number): boolean =>
        part === others[at] || (gone.has(part) && gained.has(others[at] ?? ''));
      return others.length === parts.length && parts.every(follows);
    });
    return successor ? replacing(node, successor.text) : [];
  });
}
