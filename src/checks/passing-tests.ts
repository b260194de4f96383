import { unique } from '../core/text.ts';
import type { Lab } from './lab.ts';
import { type DeclaredTest, declarationOf, declaredTests } from './languages/declared-tests.ts';
import { sourceOf } from './languages/source.ts';
import { importingTests } from './related.ts';
import { searchSources } from './search.ts';
import type { TestCase } from './test-case.ts';

/** The files in which a tree's tests may stand, those nearest to the change first. */
export async function suiteFiles(
  lab: Lab,
  tree: string,
  results: readonly TestCase[],
): Promise<{ near: string[]; far: string[] }> {
  const reported = results.flatMap(({ file, status }) => (file && status === 'pass' ? file : []));
  // Cargo does not say in which file a test stands.
  const hasRust = [...(await lab.repo.list(tree)).keys()].some((file) => file.endsWith('Cargo.toml'));
  const marked = hasRust ? [...(await searchSources(lab, tree, ['-F', '-e', 'test]'])).keys()] : [];
  const suite = new Set([...reported, ...marked.filter((file) => file.endsWith('.rs'))]);
  const near = unique([...lab.changed, ...(await importingTests(lab, tree, lab.changed))]).filter((file) =>
    suite.has(file),
  );
  return { near, far: [...suite].filter((file) => !near.includes(file)).sort() };
}

/** The declarations in a file, each with its results. A computed title has none. */
export async function testsIn(
  lab: Lab,
  tree: string,
  file: string,
  results: readonly TestCase[],
): Promise<Map<DeclaredTest, TestCase[]>> {
  const source = await sourceOf(lab, tree, file);
  const declared = source ? declaredTests(source) : [];
  const found = new Map(declared.map((one): [DeclaredTest, TestCase[]] => [one, []]));
  for (const test of results) {
    const one = declarationOf(test, declared);
    if (one) found.get(one)?.push(test);
  }
  return found;
}
