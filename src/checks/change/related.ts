import path from 'node:path';
import { isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { resolverOf } from '../../toolchains/shared/imports.ts';
import { languageOf } from '../../toolchains/shared/syntax/language.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';

/** A file that does one of these can reach code without naming it in an import. */
const OPAQUE = [
  'child_process|worker_threads|execa|playwright|puppeteer|import\\.meta\\.glob',
  '(import|require)\\([^"\')]|["\'][./]+(dist|build|out)["\'/]',
  'subprocess|importlib|runpy|__import__|os\\.system|"os/exec"',
].join('|');
const IMPORTS = '(import|require|from|[mM]ock)|^[[:space:]]*([[:alnum:]_.]+ )?"[^"]+"[[:space:]]*(//.*)?$';
const PROSE = /\.(md|rst)$|(^|\/)(LICENSE|\.gitignore)$/;

interface Graph {
  importers: Map<string, Set<string>>;
  opaque: string[];
}

/** The test files that can reach some of these files, or null where that is unknown. */
export async function relatedTests(
  context: CheckContext,
  tree: string,
  files: readonly string[],
): Promise<string[] | null> {
  const code = files.filter((file) => isTestFile(file) || !PROSE.test(file));
  if (code.some((file) => (languageOf(file) ?? 'rust') === 'rust')) return null;
  const graph = await graphOf(context, tree);
  // What a runner's configuration loads, every test sees.
  if (reaching(graph, code).some((file) => isRuleFile(file) && !file.endsWith('conftest.py'))) return null;
  return reaching(graph, [...code, ...graph.opaque]).filter(isTestFile);
}

/** The test files that reach some of these files by imports alone. Others may reach them too. */
export async function importingTests(context: CheckContext, tree: string, files: readonly string[]): Promise<string[]> {
  return reaching(await graphOf(context, tree), files).filter(isTestFile);
}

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
      if (file.endsWith('.py')) link(file, loadedBefore(file));
      // The files of a Go package see each other, here through a node that stands for their folder.
      if (file.endsWith('.go')) {
        const folder = `${path.posix.dirname(file)}/`;
        link(file, [folder]);
        link(folder, [file]);
      }
    }
    const isOpaque = new RegExp(OPAQUE);
    return { importers, opaque: [...lines].filter(([, text]) => isOpaque.test(text)).map(([file]) => file) };
  });
}

const loadedBefore = (file: string): string[] =>
  file
    .split('/')
    .flatMap((_, end, parts) => ['__init__.py', 'conftest.py'].map((name) => [...parts.slice(0, end), name].join('/')));
