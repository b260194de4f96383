// References to a module that the change has deleted or moved.

import path from 'node:path';
import type { Gap } from '../../../core/checks/check.ts';
import { unique } from '../../../core/text.ts';
import { isProjectFile } from '../../../toolchains/detect.ts';
import { CODE_FILES, LANGUAGES, languageOf } from '../../../toolchains/languages.ts';
import { leadsTo, modulePathOf } from '../../../toolchains/shared/syntax/names.ts';
import { lineOf } from '../../../toolchains/shared/syntax/source.ts';
import { around } from '../../../toolchains/shared/syntax/syntax.ts';
import { mentionsOf, readSources } from '../../change/sources.ts';
import type { CheckContext } from '../../context.ts';

export async function dangling(context: CheckContext): Promise<Gap[]> {
  const head = await context.repo.list(context.trees.head);
  const deleted = context.changed.filter((file) => !head.has(file) && languageOf(file)?.imports.unchecked);
  if (deleted.length === 0) return [];
  // The files may be a build's output, which is no longer committed.
  if (context.changed.includes('.gitignore') && (await context.command(context.trees.head, 'build'))) return [];
  // A module that became a folder, or took another extension, is still found under its old name.
  const files = [...head.keys()];
  const stems = new Set(
    files.flatMap((file) => [
      modulePathOf(file),
      ...(languageOf(file)?.imports.unchecked?.foldersAreModules ? [path.posix.dirname(file)] : []),
    ]),
  );
  const gone = deleted.filter((file) => !stems.has(modulePathOf(file)));
  const mentions = await mentionsOf(
    context,
    unique(gone.map((file) => path.posix.basename(modulePathOf(file)))),
    CODE_FILES,
  );
  const sources = await readSources(context, context.trees.head, unique(mentions.map(({ file }) => file)));
  const imported = sources.flatMap((source) =>
    (source.language.imports.unchecked?.modulesIn(source) ?? []).flatMap(({ node, module }) => {
      const file = gone.find(
        (one) => languageOf(one) === source.language && leadsTo(source, module, modulePathOf(one)),
      );
      return file && !around(node, ['try_statement']) ? gapOf(file, source.file, `:${lineOf(node)}`) : [];
    }),
  );
  return [...imported, ...(await inManifests(context, files, deleted))];
}

/** The deleted files that a manifest still names as an entry point or in a script. */
async function inManifests(
  context: CheckContext,
  files: readonly string[],
  deleted: readonly string[],
): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const manifest of files) {
    const format = LANGUAGES.find((one) => one.manifest?.name === path.posix.basename(manifest))?.manifest;
    if (!format?.namedFiles || !isProjectFile(manifest)) continue;
    const words = format.namedFiles((await context.repo.read(context.trees.head, manifest)) ?? '');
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
