// Finds each test of the base in the two runs that it is judged by.
import { indexTests, type TestCase, titleOf } from '../../toolchains/shared/test-case.ts';
import { type CommandResult, isUnexplained } from '../../workspace/command-result.ts';
import { failingKeys } from './partial/partial-run.ts';

/** One test of the base: as it was, as it does against the new code, and as the change has it. */
export interface TestComparison {
  was: TestCase;
  rerun: TestCase | undefined;
  kept: TestCase | undefined;
}

export type SameTest = (was: TestCase, kept: TestCase) => boolean;

export const isSkipped = ({ status }: TestCase): boolean => status === 'skip';

/** It may have stopped before some of its tests: it hung, did not compile, or failed in an earlier step. */
export const wasCutOff = (ran: CommandResult): boolean => ran.timedOut || isUnexplained(ran);

export const loadFailureOf = (test: TestCase, ran: CommandResult | null): TestCase | undefined =>
  ran?.tests?.find(({ file, path }) => path.length === 0 && (file ?? test.file) === test.file);

export function compareRuns(
  before: CommandResult,
  guarded: CommandResult | null,
  now: CommandResult | null,
  isUnedited: SameTest,
): TestComparison[] {
  // If a file did not load on the base, its tests first appear in the run against the new code.
  const unloaded = (before.tests ?? []).filter(({ path, status }) => path.length === 0 && status === 'fail');
  const wasHidden = (test: TestCase): boolean =>
    wasCutOff(before) || unloaded.some(({ file }) => file === null || file === test.file);
  const known = new Set(indexTests(before.tests).keys());
  const revealed = [...indexTests(guarded?.tests)]
    .filter(([key, test]) => !known.has(key) && wasHidden(test))
    .map(([, test]): TestCase => ({ ...test, status: isSkipped(test) ? 'skip' : 'fail' }));
  const old = indexTests([...(before.tests ?? []), ...revealed]);
  const rerun = follow(old, guarded, () => true);
  const kept = follow(old, now, isUnedited);
  return [...old.values()].flatMap((was) =>
    isSkipped(was) ? [] : { was, rerun: rerun.get(was), kept: kept.get(was) },
  );
}

/** A title without its numbers. It may hold the time, an address or a random id, and so differ in every run. */
const shapeOf = (test: TestCase): string => titleOf(test).replace(/[\da-f]*\d[\da-fx]*/gi, '0');

/**
 * Finds each old test in another run. A new test with the same title stands in for one old test, no more. If the test
 * is unedited, the titles' numbers may differ.
 */
function follow(
  old: Map<string, TestCase>,
  ran: CommandResult | null,
  isUnedited: SameTest,
): Map<TestCase, TestCase | undefined> {
  const current = indexTests(ran?.tests);
  const newcomers = [...current].flatMap(([key, test]) => (old.has(key) ? [] : test));
  const takeMoved = (test: TestCase): TestCase | undefined => {
    const isSame = (other: TestCase): boolean =>
      other.path.at(-1) === test.path.at(-1) ||
      (other.file === test.file && shapeOf(other) === shapeOf(test) && isUnedited(test, other));
    const index = test.path.length > 0 ? newcomers.findIndex(isSame) : -1;
    return index >= 0 ? newcomers.splice(index, 1)[0] : undefined;
  };
  return new Map([...old].map(([key, test]) => [test, current.get(key) ?? takeMoved(test)]));
}

/**
 * A command may stop at a failure, as `pytest -x` and `make` do. An unedited test that it did not reach is not gone. It
 * takes its result from the other run. If it has none, it is left out until the change's own failure is fixed.
 */
export function withoutUnreached(
  comparisons: readonly TestComparison[],
  { before, guarded, now }: Record<'guarded' | 'now', CommandResult | null> & { before: CommandResult },
  isUnedited: SameTest,
): TestComparison[] {
  const failedBefore = new Set(failingKeys(before.tests));
  const [guardedFails, nowFails] = [guarded, now].map((ran) =>
    failingKeys(ran?.tests ?? null).some((key) => !failedBefore.has(key)),
  );
  if (!guardedFails && !nowFails) return [...comparisons];
  return comparisons.flatMap((compared) => {
    const { was, rerun, kept } = compared;
    if (rerun && kept) return compared;
    const didNotLoad = loadFailureOf(was, guarded) ?? loadFailureOf(was, now);
    if (didNotLoad || !isUnedited(was, kept ?? was)) return compared;
    if (kept) return guardedFails ? { was, rerun: kept, kept } : compared;
    if (!nowFails) return compared;
    return rerun ? { was, rerun, kept: rerun } : [];
  });
}
