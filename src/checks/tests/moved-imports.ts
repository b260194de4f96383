// Points the imports of an old test file at where its code has gone.

import path from 'node:path';
import { resolverOf } from '../../toolchains/languages.ts';
import type { Node, Source } from '../../toolchains/shared/syntax/source.ts';
import { replacing, type Splice } from '../../toolchains/shared/syntax/splice.ts';
import { normalizedText, tokensOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { CheckContext } from '../context.ts';

/** Replaces the old file's imports of things that are gone with the new file's imports of changed code. */
export async function followImports(
  context: CheckContext,
  old: Source,
  now: Source,
  lost: ReadonlyMap<string, Set<string>>,
  renames: ReadonlyMap<string, string>,
): Promise<Splice[]> {
  const before = await importsOf(context, context.trees.onto, old);
  const after = await importsOf(context, context.trees.head, now);
  const present = await context.repo.list(context.trees.head);
  const used = new Set(tokensOf(old.root));
  const isDisplaced = ({ targets }: Import): boolean =>
    targets.some(
      (file) => lost.has(file) && (!present.has(file) || [...(lost.get(file) ?? [])].some((name) => used.has(name))),
    );
  const displaced = before.filter(isDisplaced);
  if (displaced.length === 0) return [];

  const hasMoved = path.posix.dirname(old.file) !== path.posix.dirname(now.file);
  const wordsOf = ({ node }: Import): string[] => tokensOf(node).filter((token) => /^\w/.test(token));
  const isUnchanged = (one: Import): boolean =>
    before.some(({ node }) => normalizedText(node) === normalizedText(one.node));
  const fresh = after.filter((one) => hasMoved || (!isUnchanged(one) && one.targets.some((file) => lost.has(file))));
  const isSuperseded = (one: Import): boolean =>
    fresh.some(
      (other) =>
        `${other.targets}` === `${one.targets}` &&
        wordsOf(one).every((word) => wordsOf(other).includes(renames.get(word) ?? word)),
    );
  const isKept = (one: Import): boolean =>
    !hasMoved && after.some(({ node }) => normalizedText(node) === normalizedText(one.node));
  const dropped = before.filter((one) => !isKept(one) && (displaced.includes(one) || isSuperseded(one)));
  const text = fresh.map(({ node }) => node.text).join('\n');
  return fresh.length === 0 ? [] : dropped.map(({ node }, index) => replacing(node, index === 0 ? text : ''));
}

interface Import {
  node: Node;
  targets: string[];
}

const importStatements = (source: Source): Node[] => source.language.imports.statements(source);

/** A file's top-level imports of the project's own files. */
async function importsOf(context: CheckContext, tree: string, source: Source): Promise<Import[]> {
  const resolve = await resolverOf(context, tree);
  return importStatements(source)
    .map((node) => ({ node, targets: resolve(source.file, node.text) }))
    .filter(({ targets }) => targets.length > 0);
}

/** The edits for a file that changed its style of import and still loads the same modules. Null for any other file. */
export async function followModuleSystem(context: CheckContext, old: Source, now: Source): Promise<Splice[] | null> {
  const before = importStatements(old);
  const after = importStatements(now);
  if (!old.language.imports.differInStyle?.(before, after)) return null;
  const modulesOf = async (tree: string, source: Source): Promise<string[]> =>
    (await importsOf(context, tree, source)).flatMap(({ targets }) =>
      targets.map((file) => file.replace(/\.\w+$/, '')),
    );
  const loaded = await modulesOf(context.trees.head, now);
  if (!(await modulesOf(context.trees.onto, old)).every((module) => loaded.includes(module))) return null;
  return before.map((node, index) => replacing(node, index === 0 ? after.map(({ text }) => text).join('\n') : ''));
}
