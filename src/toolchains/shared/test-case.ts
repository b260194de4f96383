import type { TestCounts } from '../../core/checks/check.ts';
import { memoised } from '../../system/memoised.ts';

export interface TestCase {
  /** From the repository's root, or null where the runner does not say. */
  file: string | null;
  /** The titles of its suites, then its own. Empty for a result about a whole file, such as one that does not load. */
  path: string[];
  status: 'pass' | 'fail' | 'skip';
  message: string;
  /** It failed in one run and passed in another. Its status is then `pass`, but it is not counted as one. */
  flaky?: boolean;
  /** An example in the docs that is compiled on its own. These are costly, so runs that are not about them leave them out. */
  isDocTest?: boolean;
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

/** The ways in which a person or an agent would write a test's name: its title, with any of its suites and its file. */
const spellingsOf = memoised((test: TestCase): Set<string> => {
  const files = test.file ? [test.file, test.file.slice(test.file.lastIndexOf('/') + 1)] : [];
  const titles = test.path.flatMap((_, start) => [' ', '.', '/'].map((mark) => test.path.slice(start).join(mark)));
  const names =
    titles.length > 0 ? titles.flatMap((title) => [title, ...files.map((file) => `${file} ${title}`)]) : files;
  return new Set(names.map(plain));
});

function isNamed(test: TestCase, wanted: string): boolean {
  // Every merge looks up all the evidence so far among all the tests.
  if (spellingsOf(test).has(wanted)) return true;
  if (!test.file?.endsWith('.py') || test.path.length === 0) return false;
  // unittest names a test by its module.
  return `.${[test.file.slice(0, -3).replaceAll('/', '.'), ...test.path].join('.')}`.endsWith(`.${wanted}`);
}

const withoutParameters = memoised(
  (test: TestCase): TestCase => ({ ...test, path: test.path.map((title) => title.replace(/\[.*]$/s, '')) }),
);

/** A test's file and each suite around it. */
const groupsOf = memoised((test: TestCase): TestCase[] =>
  test.path.map((_, end) => ({ ...test, path: test.path.slice(0, end) })),
);

/** Whether the name is this test's own, and not only that of its suite or its file. */
export const hasTitle = (test: TestCase, written: string): boolean =>
  test.path.length > 0 && [test, withoutParameters(test)].some((one) => isNamed(one, plain(written)));

/** The tests that a name means. A name that is no test's may be that of a parametrised test, a suite or a file. */
export function testsNamed(tests: readonly TestCase[], written: string): TestCase[] {
  const name = plain(written);
  const exact = tests.filter((test) => isNamed(test, name));
  if (exact.length > 0) return exact;
  const cases = tests.filter((test) => isNamed(withoutParameters(test), name));
  if (cases.length > 0) return cases;
  return tests.filter((test) => groupsOf(test).some((group) => isNamed(group, name)));
}
