// References to a module that the change has deleted or moved.
import path from 'node:path';
import type { Gap } from '../../../core/checks/check.ts';
import { unique } from '../../../core/text.ts';
import { isProjectFile } from '../../../toolchains/detect.ts';
import { parsePackageJson } from '../../../toolchains/javascript/package-json.ts';
import { languageOf } from '../../../toolchains/shared/syntax/language.ts';
import { importsOf, leadsTo } from '../../../toolchains/shared/syntax/names.ts';
import { lineOf, type Node, type Source } from '../../../toolchains/shared/syntax/source.ts';
import { around, callsIn, field, unquoted } from '../../../toolchains/shared/syntax/syntax.ts';
import { mentionsOf, readSources } from '../../change/sources.ts';
import type { CheckContext } from '../../context.ts';
import { CODE_FILES } from '../../search.ts';

const stemOf = (file: string): string => file.replace(/(\.d)?\.\w+$/, '').replace(/\/(index|__init__)$/, '');

export async function dangling(context: CheckContext): Promise<Gap[]> {
  const head = await context.repo.list(context.trees.head);
  const deleted = context.changed.filter((file) => !head.has(file) && /\.([cm]?[jt]sx?|py)$/.test(file));
  if (deleted.length === 0) return [];
  // The files may be a build's output, which is no longer committed.
  if (context.changed.includes('.gitignore') && (await context.command(context.trees.head, 'build'))) return [];
  // A module that became a folder, or took another extension, is still found under its old name.
  const files = [...head.keys()];
  const stems = new Set(
    files.flatMap((file) => [stemOf(file), ...(file.endsWith('.py') ? [path.posix.dirname(file)] : [])]),
  );
  const gone = deleted.filter((file) => !stems.has(stemOf(file)));
  const mentions = await mentionsOf(context, unique(gone.map((file) => path.posix.basename(stemOf(file)))), CODE_FILES);
  const sources = await readSources(context, context.trees.head, unique(mentions.map(({ file }) => file)));
  const imported = sources.flatMap((source) =>
    modulesIn(source).flatMap(({ node, module }) => {
      const isPython = source.family === 'python';
      const file = gone.find(
        (one) => (languageOf(one) === 'python') === isPython && leadsTo(source, module, stemOf(one)),
      );
      return file && !around(node, ['try_statement']) ? gapOf(file, source.file, `:${lineOf(node)}`) : [];
    }),
  );
  return [...imported, ...(await inManifests(context, files, deleted))];
}

function modulesIn(source: Source): { node: Node; module: string }[] {
  if (source.family === 'python')
    return [...new Map([...importsOf(source).values()].map((one) => [one.module, one])).values()];
  const declared = source.root
    .descendantsOfType(['import_statement', 'export_statement'])
    .map((node) => field(node, 'source'));
  const called = callsIn(source.root).map(({ callee, args }) => (/^(require|import)$/.test(callee) ? args[0] : null));
  return [...declared, ...called].flatMap((node) => (node?.type === 'string' ? { node, module: unquoted(node) } : []));
}

/** Entry points and scripts. */
async function inManifests(
  context: CheckContext,
  files: readonly string[],
  deleted: readonly string[],
): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const manifest of files.filter((file) => path.posix.basename(file) === 'package.json' && isProjectFile(file))) {
    const { main, bin, exports, scripts } =
      parsePackageJson(await context.repo.read(context.trees.head, manifest)) ?? {};
    const words = JSON.stringify([main, bin, exports, scripts]).split(/[\s"'\\]+/);
    const named = words.map((word) => path.posix.join(path.posix.dirname(manifest), word));
    gaps.push(...deleted.filter((file) => named.includes(file)).map((file) => gapOf(file, manifest, '')));
  }
  return gaps;
}

const gapOf = (file: string, user: string, line: string): Gap => ({
  id: 'vanished-module',
  reason: `${file} is gone, and ${user}${line} still names it.`,
  remedy: 'Put it back, or bring what names it up to date.',
  mendIn: [user],
});
