import path from 'node:path';
import type { ImportSupport } from '../../language.ts';
import { type FileIndex, importStemOf } from '../../shared/imports.ts';
import type { Node, Source } from '../../shared/syntax/source.ts';
import { callsIn, field, unquoted } from '../../shared/syntax/syntax.ts';

const SPECIFIER = /\b(?:from|import\w*|require\w*|\w*[mM]ock\w*)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const REQUIRE = /^(const|let|var)\b[^=]*=\s*(require|await import)\(/;
const BESIDE_THE_CODE = /^(bench(marks?)?|examples?|demos?|playgrounds?|docs?)\//;

export const imports: ImportSupport = {
  linePattern: 'import|require|from|[mM]ock',
  dynamicPattern: [
    'child_process|worker_threads|execa|playwright|puppeteer|import\\.meta\\.glob',
    '(import|require)\\([^"\')]|["\'][./]+(dist|build|out)["\'/]',
  ].join('|'),
  resolve,
  areComplete: true,
  statements: ({ root }) =>
    root.namedChildren.filter(({ type, text }) => type.startsWith('import_') || REQUIRE.test(text)),
  differInStyle: (before, after) => isEsModule(before) !== isEsModule(after),
  unchecked: { modulesIn, foldersAreModules: false },
};

const isEsModule = (statements: Node[]): boolean => statements.some(({ type }) => type === 'import_statement');

function resolve(index: FileIndex, file: string, text: string): string[] {
  return [...text.matchAll(SPECIFIER)].flatMap(([, , specifier = '']) => {
    if (specifier.startsWith('.'))
      return index.ending(importStemOf(path.posix.join('/', path.posix.dirname(file), specifier)).replace(/\/$/, ''));
    const named = index.packageOf(specifier);
    if (named) return filesOfPackage(index, named.folder, named.rest);
    // An alias, such as `@/cart` or `#lib/cart`.
    return specifier.includes('/') || /^[#~]/.test(specifier)
      ? index.ending(importStemOf(specifier.replace(/^([@~#$][\w-]*\/|#)/, '')))
      : [];
  });
}

/** An import by a package's name may lead to any of its code, but to its examples and benchmarks only if it names them. */
function filesOfPackage(index: FileIndex, folder: string, rest: string): string[] {
  const isExported = (file: string): boolean =>
    BESIDE_THE_CODE.test(rest) || !BESIDE_THE_CODE.test(path.posix.relative(folder, file));
  return index.under(folder).filter((file) => /(?<!\.test|\.spec)\.[cm]?[jt]sx?$/.test(file) && isExported(file));
}

function modulesIn(source: Source): { node: Node; module: string }[] {
  const declared = source.root
    .descendantsOfType(['import_statement', 'export_statement'])
    .map((node) => field(node, 'source'));
  const called = callsIn(source.root).map(({ callee, args }) => (/^(require|import)$/.test(callee) ? args[0] : null));
  return [...declared, ...called].flatMap((node) => (node?.type === 'string' ? { node, module: unquoted(node) } : []));
}
