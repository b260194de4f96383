import type { TestCounts } from '../core/check.ts';

export interface TestCase {
  /** From the repository's root, or null where the runner does not say. */
  file: string | null;
  /** The titles of its suites, then its own. Empty for a result about a whole file, such as one that does not load. */
  path: string[];
  status: 'pass' | 'fail' | 'skip';
  message: string;
  /** It failed in one run and passed in another. Its status is then `pass`, but it is not counted as one. */
  flaky?: boolean;
}

export const titleOf = (test: TestCase): string => test.path.join(' > ');

export const labelOf = (test: TestCase): string =>
  [test.file, ...test.path].filter(Boolean).join(' > ') || 'The test run';

/** Tests by a key that stays the same from one commit to the next. Namesakes in one file are numbered. */
export function indexTests(tests: readonly TestCase[] | null | undefined): Map<string, TestCase> {
  const seen = new Map<string, number>();
  return new Map(
    (tests ?? []).map((test) => {
      const label = labelOf(test);
      seen.set(label, (seen.get(label) ?? 0) + 1);
      return [`${label}#${seen.get(label)}`, test];
    }),
  );
}

export function countTests(tests: readonly TestCase[]): TestCounts {
  const having = (status: TestCase['status']): number =>
    tests.filter((test) => test.status === status && !test.flaky).length;
  return { passed: having('pass'), failed: having('fail'), skipped: having('skip') };
}

const plain = (name: string): string =>
  name
    .replace(/\s*(>|›|::)\s*|:\s+|\s+/g, ' ')
    .replace(/^\.\//, '')
    .trim();

/** Whether a name, as a person or an agent would write it, means this test: its title, with any of its suites and file. */
function isNamed(test: TestCase, name: string): boolean {
  const wanted = plain(name);
  const files = test.file ? [test.file, test.file.slice(test.file.lastIndexOf('/') + 1)] : [];
  if (test.path.length === 0) return files.some((file) => plain(file) === wanted);
  // unittest names a test by its module.
  const dotted = [(test.file ?? '').replace(/\.py$/, '').replaceAll('/', '.'), ...test.path].join('.');
  if (test.file?.endsWith('.py') && `.${dotted}`.endsWith(`.${wanted}`)) return true;
  return test.path.some((_, start) => {
    const tail = test.path.slice(start);
    return [tail.join(' '), tail.join('.'), tail.join('/')].some((title) =>
      [title, ...files.map((file) => `${file} ${title}`)].some((spelling) => plain(spelling) === wanted),
    );
  });
}

/** The tests that a name means. A name that is no test's may be that of a parametrised test, a suite or a file. */
export function testsNamed(tests: readonly TestCase[], name: string): TestCase[] {
  const exact = tests.filter((test) => isNamed(test, name));
  if (exact.length > 0) return exact;
  const bare = (test: TestCase): TestCase => ({
    ...test,
    path: test.path.map((title) => title.replace(/\[.*]$/s, '')),
  });
  const cases = tests.filter((test) => isNamed(bare(test), name));
  if (cases.length > 0) return cases;
  return tests.filter((test) => test.path.some((_, end) => isNamed({ ...test, path: test.path.slice(0, end) }, name)));
}
