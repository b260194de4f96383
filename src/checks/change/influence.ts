// What the files of a change can have an effect on.
import path from 'node:path';
import { isProse, isRuleFile, isTestFile, operationsRole } from '../../core/checks/file-roles.ts';
import { isTooling } from '../../core/checks/shell-programs.ts';
import { matcher } from '../../core/paths.ts';
import { languageOf } from '../../toolchains/languages.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';
import { changedRules } from './frozen-config.ts';
import { relatedTests } from './related.ts';

const ABOUT_THE_PROJECT = /^\.github\/.*\.ya?ml$|(^|\/)(LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS)$/;

/** A document or a CI file. Builds and tests read one only if the project's code names it. */
export const isDocsOrCi = (file: string): boolean =>
  (isProse(file) || operationsRole(file) === 'ci' || ABOUT_THE_PROJECT.test(file)) &&
  !isTestFile(file) &&
  !languageOf(file);

export const changesOnlyDocsOrCi = ({ changed }: CheckContext): boolean =>
  changed.length > 0 && changed.every(isDocsOrCi);

/** The source files that name a changed document or CI file, or its folder as a string. They may read it. */
export function readersOfDocs(context: CheckContext): Promise<string[]> {
  return context.once(readersOfDocs, async () => {
    const patterns = context.changed.filter(isDocsOrCi).flatMap((file) => {
      const folders = file.split('/').slice(0, -1);
      const quoted = folders.flatMap((name) => [`"${name}/`, `'${name}/`, `${name}"`, `${name}'`, `/${name}/`]);
      return [path.posix.basename(file), ...quoted];
    });
    if (patterns.length === 0) return [];
    const options = ['-F', ...[...new Set(patterns)].flatMap((pattern) => ['-e', pattern])];
    const isCode = (line: string): boolean => !/^\s*(\/\/|\/?\*|# |$)|https?:\/\//.test(line);
    const found = await searchSources(context, context.trees.head, options);
    return [...found].flatMap(([file, lines]) => (lines.split('\n').some(isCode) ? file : []));
  });
}

/** The test files whose results these changed files can alter, or null where that may be any. */
export async function influencedTests(context: CheckContext, files: readonly string[]): Promise<string[] | null> {
  const code = [...files.filter((file) => !isDocsOrCi(file)), ...(await readersOfDocs(context))];
  if (code.length === 0) return [];
  // The head's imports lead to every file that it still has. Only the base's lead to a deleted one.
  const kept = await context.repo.list(context.trees.head);
  const now = await relatedTests(context, context.trees.head, code);
  const old = code.every((file) => kept.has(file)) ? [] : await relatedTests(context, context.trees.onto, code);
  return now && old && [...now, ...old];
}

/** Whether the change may run its tests in another way than the base did, with or without permission. */
export function changesHowTestsRun(context: CheckContext): Promise<boolean> {
  return context.once(changesHowTestsRun, async () => {
    const { trees, request, changed } = context;
    const [old, now] = await Promise.all([trees.onto, trees.head].map((tree) => context.command(tree, 'test')));
    if (old?.line !== now?.line || changed.some(isRuleFile) || (await changedRules(context)).size > 0) return true;
    // A script or a manifest whose change was permitted is not among the changed rules.
    const isPermitted = matcher(request.expectedChanges);
    return changed.some((file) => isPermitted(file) && (!isTestFile(file) || isTooling(file)));
  });
}
