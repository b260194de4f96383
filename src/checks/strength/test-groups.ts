import path from 'node:path';
import { unique } from '../../core/text.ts';
import { isSpecialPath } from '../../toolchains/languages.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { importingTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';

/** Test files that run together. Null stands for the whole suite. */
export type TestGroup = string[] | null;

const subjectOf = (file: string): string =>
  path.posix
    .basename(file)
    .replace(/\..*$/, '')
    .replace(/^tests?[-_]|[-_]?(tests?|spec)$/i, '')
    .toLowerCase();

/**
 * The whole suite in groups, the likeliest to kill a mutant of these files first: the tests that changed or are named
 * after a file, those that import one, and the rest. A group runs only if mutants are left, so most changes need one.
 */
export async function testGroups(
  context: CheckContext,
  results: readonly TestCase[],
  files: readonly string[],
): Promise<TestGroup[]> {
  const passing = results.filter(({ status, file }) => status === 'pass' && !isSpecialPath('typesOnly', file ?? ''));
  const suite = unique(passing.flatMap(({ file }) => file ?? []));
  const importing = await importingTests(context, context.trees.head, files);
  const subjects = files.map(subjectOf);
  const rankOf = (test: string): number =>
    context.changed.includes(test) || subjects.includes(subjectOf(test)) ? 0 : importing.includes(test) ? 1 : 2;
  const groups = [0, 1, 2].map((rank) => suite.filter((test) => rankOf(test) === rank));
  const isEveryFileKnown = passing.every(({ file }) => file !== null);
  return [
    ...(isEveryFileKnown ? groups : groups.slice(0, 1)).filter((group) => group.length > 0),
    ...(isEveryFileKnown ? [] : [null]),
  ];
}
