import { unique } from '../../core/text.ts';
import { sourceOf } from '../../toolchains/languages.ts';
import { type DeclaredTest, declarationOf, declaredTests } from '../../toolchains/shared/syntax/declared-tests.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import type { CheckContext } from '../context.ts';
import { importingTests, isNamedAfter } from './related.ts';

/** The files in which a tree's passing tests stand, those nearest to the change first. */
export async function suiteFiles(
  context: CheckContext,
  tree: string,
  results: readonly TestCase[],
): Promise<{ near: string[]; far: string[] }> {
  const suite = new Set(results.flatMap(({ file, status }) => (file && status === 'pass' ? file : [])));
  const importing = await importingTests(context, tree, context.changed);
  const namesakes = importing.filter((file) => isNamedAfter(context.changed, file));
  const near = unique([...context.changed, ...namesakes, ...importing]).filter((file) => suite.has(file));
  return { near, far: [...suite].filter((file) => !near.includes(file)).sort() };
}

/** The declarations in a file, each with its results. A computed title has none. */
export async function testsIn(
  context: CheckContext,
  tree: string,
  file: string,
  results: readonly TestCase[],
): Promise<Map<DeclaredTest, TestCase[]>> {
  const source = await sourceOf(context, tree, file);
  const declared = source ? declaredTests(source) : [];
  const found = new Map(declared.map((one): [DeclaredTest, TestCase[]] => [one, []]));
  for (const test of results) {
    const one = declarationOf(test, declared);
    if (one) found.get(one)?.push(test);
  }
  return found;
}
