import path from 'node:path';
import { isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { isSpecialPath, LANGUAGES, languageOf, resolverOf } from '../../toolchains/languages.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';

const IMPORTS = LANGUAGES.flatMap(({ imports }) => imports.linePattern ?? []).join('|');
/** A file that does one of these can reach code without naming it in an import. */
const OPAQUE = LANGUAGES.flatMap(({ imports }) => imports.dynamicPattern ?? []).join('|');
const PROSE = /\.(md|rst)$|(^|\/)(LICENSE|\.gitignore)$/;

interface Graph {
  /** For each file, the files that use it. A name that ends in `/` stands for a group of files. */
  importers: Map<string, Set<string>>;
  /** The files that may reach any code. */
  opaque: string[];
}

/** The test files that can reach some of these files, or null where that is unknown. */
export async function relatedTests(
  context: CheckContext,
  tree: string,
  files: readonly string[],
): Promise<string[] | null> {
  const code = files.filter((file) => isTestFile(file) || !PROSE.test(file));
  if (code.some((file) => !languageOf(file)?.imports.areComplete)) return null;
  const graph = await graphOf(context, tree);
  // Every test sees the code that a runner's configuration loads.
  if (reaching(graph, code).some((file) => isRuleFile(file) && !isSpecialPath('folderSettings', file))) return null;
  return reaching(graph, [...code, ...graph.opaque]).filter(isTestFile);
}

/** The test files that reach some of these files by imports alone. Others may reach them too. */
export async function importingTests(context: CheckContext, tree: string, files: readonly string[]): Promise<string[]> {
  return reaching(await graphOf(context, tree), files).filter(isTestFile);
}

const subjectOf = (file: string): string =>
  path.posix
    .basename(file)
    .replace(/\..*$/, '')
    .replace(/^tests?[-_]|[-_]?(tests?|spec)$/i, '')
    .toLowerCase();

/** Whether a test file has the name of one of these files, as test_cart.py has that of cart.py. */
export const isNamedAfter = (files: readonly string[], test: string): boolean =>
  files.some((file) => subjectOf(file) === subjectOf(test));

function reaching({ importers }: Graph, files: readonly string[]): string[] {
  const reached = new Set(files);
  for (const file of reached) for (const importer of importers.get(file) ?? []) reached.add(importer);
  return [...reached].filter((file) => !file.endsWith('/')).sort();
}

function graphOf(context: CheckContext, tree: string): Promise<Graph> {
  return context.once(`import graph ${tree}`, async () => {
    const resolve = await resolverOf(context, tree);
    const listing = await context.repo.list(tree);
    const lines = await searchSources(context, tree, ['-E', '-e', IMPORTS, '-e', OPAQUE]);
    const importers = new Map<string, Set<string>>();
    const link = (file: string, targets: readonly string[]): void => {
      for (const target of targets) importers.set(target, (importers.get(target) ?? new Set<string>()).add(file));
    };
    for (const [file, text] of lines) link(file, resolve(file, text));
    for (const file of listing.keys()) {
      for (const [user, used] of languageOf(file)?.imports.implicit?.(file) ?? []) link(user, [used]);
    }
    const isOpaque = new RegExp(OPAQUE);
    return { importers, opaque: [...lines].filter(([, text]) => isOpaque.test(text)).map(([file]) => file) };
  });
}
