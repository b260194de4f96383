import { unique } from '../../core/text.ts';
import { isSpecialPath } from '../../toolchains/languages.ts';
import { wordsOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { importingTests, isNamedAfter } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { searchSources } from '../search.ts';
import type { Mutant } from './mutants.ts';

/** Test files that run together. Null stands for the whole suite. */
export type TestGroup = string[] | null;

/** A name that more test files use is too common to point to any of them. */
const MAX_FILES_NAMING = 6;

/**
 * The whole suite in three groups. First come the test files that changed, are named after a mutated file or name a
 * mutated function. Next come those that import a mutated file, and then the rest. A group runs only if mutants are left.
 */
export async function testGroups(
  context: CheckContext,
  results: readonly TestCase[],
  mutants: readonly Mutant[],
): Promise<TestGroup[]> {
  const files = unique(mutants.map(({ source }) => source.file));
  const passing = results.filter(({ status, file }) => status === 'pass' && !isSpecialPath('typesOnly', file ?? ''));
  const suite = unique(passing.flatMap(({ file }) => file ?? []));
  const importing = await importingTests(context, context.trees.head, files);
  const naming = await testsNamingFunctions(context, mutants, suite);
  const rankOf = (test: string): number => {
    if (context.changed.includes(test) || isNamedAfter(files, test) || naming.includes(test)) return 0;
    return importing.includes(test) ? 1 : 2;
  };
  const groups = [0, 1, 2].map((rank) => suite.filter((test) => rankOf(test) === rank));
  const isEveryFileKnown = passing.every(({ file }) => file !== null);
  return [
    ...(isEveryFileKnown ? groups : groups.slice(0, 1)).filter((group) => group.length > 0),
    ...(isEveryFileKnown ? [] : [null]),
  ];
}

async function testsNamingFunctions(
  context: CheckContext,
  mutants: readonly Mutant[],
  suite: readonly string[],
): Promise<string[]> {
  const names = unique(mutants.flatMap(({ owner }) => wordsOf(owner ?? '').slice(-1)));
  if (names.length === 0 || suite.length < 2) return [];
  const mentions = await searchSources(context, context.trees.head, [
    '-F',
    '-w',
    ...names.flatMap((name) => ['-e', name]),
  ]);
  return names.flatMap((name) => {
    const files = suite.filter((file) => wordsOf(mentions.get(file) ?? '').includes(name));
    return files.length <= MAX_FILES_NAMING ? files : [];
  });
}
