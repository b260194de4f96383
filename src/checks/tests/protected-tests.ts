import type { Check, Examined } from '../../core/checks/check.ts';
import { matcher } from '../../core/paths.ts';
import { count, listSome, unique } from '../../core/text.ts';
import { indexTests, labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import { isUnexplained, type Ran, succeeded } from '../../workspace/checkout.ts';
import { changedRules } from '../change/frozen-config.ts';
import { changedTestFiles, changedTestSources } from '../change/test-files.ts';
import { focusOf } from '../change/test-selection.ts';
import { underFrozenRules, withOldTests } from '../change/variants.ts';
import type { Lab } from '../context.ts';
import { digestFailure } from '../digest.ts';
import {
  commandsOf,
  couldNotStart,
  describeFailure,
  gather,
  notRun,
  onlyByNewRules,
  unexpectedChange,
} from '../failures.ts';
import { changedInWhole, type Leave, leaveFor, leaveForWhole } from './declarations.ts';
import { Expectations } from './expectations.ts';
import { steadyTests } from './flaky.ts';
import { Reshaping } from './reshaped.ts';
import { headTests } from './tests.ts';

const ID = 'base-tests';

/** One test of the base: as it was, as it does against the new code, and as the change has it. */
interface Fate {
  was: TestCase;
  rerun: TestCase | undefined;
  kept: TestCase | undefined;
}

/** What the fates of all the tests are judged with. */
interface Comparison {
  lab: Lab;
  fates: Fate[];
  /** The run of the base's tests against the new code. */
  guarded: Ran | null;
  /** That run was not of the head itself. */
  isEdited: boolean;
  reshaping: Reshaping;
  expectations: Expectations;
}

/** The base's tests hold against the new code, and the suite still checks what they did. */
export const protectedTests: Check<Lab> = {
  id: ID,
  stages: ['attempt', 'merge', 'final'],
  async examine(lab) {
    const before = await lab.run(lab.trees.onto, 'test');
    if (!before || !(await hasTestsToProtect(lab, before))) {
      return { summary: 'the base has no tests that run', applies: false };
    }
    const tree = await withOldTests(lab);
    if (!(await lab.isSetUp(tree))) return notRun(ID);
    const [now, guarded, focus] = [await headTests(lab), await steadyTests(lab, tree), await focusOf(lab)];
    // The tests check names that gap. Nothing was shown here either, so it is no pass.
    if ([before, guarded, now].every((ran) => ran && couldNotStart(ran)))
      return { summary: 'not run, as the test command cannot start', applies: false };
    const fates = fatesOf(before, guarded, now).filter(({ was }) => !focus || focus.includes(was.file ?? ''));
    const reshaping = await Reshaping.of(lab, now?.tests ?? []);
    const expectations = await Expectations.of(lab, before.tests ?? []);
    const comparison = { lab, fates, guarded, isEdited: tree !== lab.trees.head, reshaping, expectations };
    const verdicts = [
      ...fates.map((fate) => judge(comparison, fate)),
      guarded && !succeeded(guarded) ? await judgeCommand(comparison, before, guarded) : {},
    ];

    const rules = [...(await changedRules(lab)).keys()];
    const notes = [
      rules.length > 0 && `The change edits ${listSome(rules)}; the checks also ran with the frozen version.`,
      focus && `Only the related tests ran, in ${listSome(focus)}. The whole suite runs at the merge.`,
    ];
    const findings = gather([{ notes: notes.filter((note) => typeof note === 'string') }, ...verdicts]);
    const broken = findings.problems.length + findings.gaps.length;
    const held = fates.filter(({ was, rerun }) => was.status === 'pass' && rerun?.status === 'pass').length;
    const summary =
      broken > 0
        ? `${count(broken, 'protected test')} broken or gone`
        : findings.notes.some((note) => note.startsWith('As declared'))
          ? 'changed only as declared'
          : fates.length > 0
            ? `${count(held, 'test')} of the base still ${held === 1 ? 'passes' : 'pass'}`
            : 'no test of the base is broken';
    return { summary, commands: commandsOf(guarded), ...findings };
  },
};

const isSkipped = ({ status }: TestCase): boolean => status === 'skip';

/** It may have stopped before some of its tests: it hung, did not compile, or failed in an earlier step. */
const wasCutOff = (ran: Ran): boolean => ran.timedOut || isUnexplained(ran);

/** The tests that a base never got to are protected too, if the change edits any. */
async function hasTestsToProtect(lab: Lab, before: Ran): Promise<boolean> {
  if (before.tests ? !before.tests.every(isSkipped) : succeeded(before)) return true;
  return wasCutOff(before) && (await changedTestSources(lab, lab.trees.onto)).length > 0;
}

function fatesOf(before: Ran, guarded: Ran | null, now: Ran | null): Fate[] {
  // What did not load on the base shows its tests only against the new code.
  const unloaded = (before.tests ?? []).filter(({ path, status }) => path.length === 0 && status === 'fail');
  const wasHidden = (test: TestCase): boolean =>
    wasCutOff(before) || unloaded.some(({ file }) => file === null || file === test.file);
  const known = new Set(indexTests(before.tests).keys());
  const revealed = [...indexTests(guarded?.tests)]
    .filter(([key, test]) => !known.has(key) && wasHidden(test))
    .map(([, test]): TestCase => ({ ...test, status: isSkipped(test) ? 'skip' : 'fail' }));
  const old = indexTests([...(before.tests ?? []), ...revealed]);
  const [rerun, kept] = [follow(old, guarded), follow(old, now)];
  return [...old.values()].flatMap((was) =>
    isSkipped(was) ? [] : { was, rerun: rerun.get(was), kept: kept.get(was) },
  );
}

/** Finds each old test in another run. A new test with the same title stands in for one old test, no more. */
function follow(old: Map<string, TestCase>, ran: Ran | null): Map<TestCase, TestCase | undefined> {
  const current = indexTests(ran?.tests);
  const newcomers = [...current].flatMap(([key, test]) => (old.has(key) ? [] : test));
  const takeMoved = (test: TestCase): TestCase | undefined => {
    const index = newcomers.findIndex((other) => test.path.length > 0 && other.path.at(-1) === test.path.at(-1));
    return index >= 0 ? newcomers.splice(index, 1)[0] : undefined;
  };
  return new Map([...old].map(([key, test]) => [test, current.get(key) ?? takeMoved(test)]));
}

function judge(comparison: Comparison, fate: Fate): Partial<Examined> {
  const { lab, guarded, isEdited, reshaping } = comparison;
  const { was, rerun, kept } = fate;
  const label = labelOf(was);
  const flag = (kind: string, what: string): Partial<Examined> => reportChange(comparison, fate, kind, what);
  const state = kept ? { pass: 'rewritten', skip: 'skipped', fail: 'failing' }[kept.status] : 'gone';

  if (rerun?.status === 'pass') {
    if (kept?.status === 'pass') {
      const how = reshaping.weakening(was, kept);
      return how ? flag('test-weakened', `${label} ${how}.`) : {};
    }
    if (!kept && reshaping.carriesOn(was)) return { notes: [`${label} lives on in another shape.`] };
    return flag('test-lost', `${label} passes as the base has it, and is now ${state}.`);
  }

  const failure = rerun ?? loadFailureOf(was, guarded);
  const how = failure?.status === 'fail' ? digestFailure({ ...failure, path: was.path }) : `${label} no longer runs.`;
  if (was.status === 'fail') {
    // One that still fails is named by the tests check, and a file that now loads is judged by its tests.
    const loadsNow = was.path.length === 0 && !rerun && guarded?.tests?.some(({ file }) => (was.file ?? file) === file);
    if (kept?.status === 'fail' || loadsNow) return {};
    return flag('test-silenced', `A test that failed on the base is ${state}, and the code was not mended. ${how}`);
  }
  if (kept?.status === 'pass' && reshaping.followsMove(was, kept))
    return { notes: [`${label} follows code that moved.`] };
  if (isBystander(comparison, fate)) return {};
  const what = `A protected test is broken by the new code, and is ${state} in the change. ${how}`;
  // A test that is made from a table in the code goes when its row does, while its file runs on.
  const wasDerived =
    !rerun && !failure && guarded?.tests?.some(({ file, path }) => file === was.file && path.length > 0);
  const mayBeMeant =
    wasDerived || lab.changed.includes(was.file ?? '') || (isEdited && (kept?.status === 'pass' || !was.file));
  return mayBeMeant || leaveOf(comparison, fate) !== 'none' ? flag('test-changed', what) : { problems: [what] };
}

const loadFailureOf = (test: TestCase, ran: Ran | null): TestCase | undefined =>
  ran?.tests?.find(({ file, path }) => path.length === 0 && (file ?? test.file) === test.file);

/** Go compiles all the test files of a folder together. */
const loadedUnitOf = ({ file }: TestCase): string | undefined => file?.replace(/[^/]*_test\.go$/, '');

const leaveOf = ({ lab, expectations }: Comparison, { was, kept }: Fate): Leave =>
  leaveFor(lab, was, expectations.written(was), expectations.dataBehind(was, kept));

function reportChange(comparison: Comparison, fate: Fate, kind: string, what: string): Partial<Examined> {
  const { lab, expectations } = comparison;
  const { was, kept } = fate;
  const label = labelOf(was);
  const oldAndNew = expectations.describe(was, kept);
  const leave = leaveOf(comparison, fate);
  if (leave === 'free') return { notes: [`As declared, ${label} changed. ${oldAndNew}`.trim()] };
  if (leave === 'none')
    return unexpectedChange(lab, `${kind}:${label}`, `${what}\n${oldAndNew}`.trim(), was.file ?? label);
  const reason = `${label} changed, and the plan does not name it by its title. ${oldAndNew}`.trim();
  return changedInWhole(lab, `test-changed:${label}`, reason, label);
}

/**
 * A declared test may keep its whole file or package from loading against the new code, as when it imports something
 * that is gone. The tests beside it have not changed if they say what they said, and pass.
 */
function isBystander(comparison: Comparison, { was, rerun, kept }: Fate): boolean {
  const { fates, guarded, reshaping, expectations } = comparison;
  const failure = rerun ? undefined : loadFailureOf(was, guarded);
  if (!failure || kept?.status !== 'pass' || !expectations.isUntouched(was, kept)) return false;
  if (expectations.dataBehind(was, kept).length > 0 || !reshaping.keepsDataAround(was)) return false;
  return fates.some(
    (other) =>
      loadedUnitOf(other.was) === loadedUnitOf(was) &&
      !(other.kept && expectations.isUntouched(other.was, other.kept)) &&
      leaveOf(comparison, other) !== 'none',
  );
}

/** The old suite's command fails, and its tests' own results may not tell why. */
async function judgeCommand(comparison: Comparison, before: Ran, guarded: Ran): Promise<Partial<Examined>> {
  const { lab } = comparison;
  if (!before.tests && succeeded(before)) return oldSuiteFails(comparison, guarded);
  const isStillCutOff = wasCutOff(before) && (guarded.timedOut || !guarded.tests?.length);
  // The command may do more than run tests: hold them to a threshold, or start a script.
  const failsAfterTests = succeeded(before) && isUnexplained(guarded) && Boolean(guarded.tests?.length);
  if (!isStillCutOff && !failsAfterTests) return {};
  const tree = await underFrozenRules(lab);
  const withNewTests = await steadyTests(lab, tree);
  if (!withNewTests) return {};
  if (isStillCutOff) return succeeded(withNewTests) ? oldSuiteFails(comparison, guarded) : {};
  return tree !== lab.trees.head && isUnexplained(withNewTests) ? onlyByNewRules(lab, 'test', withNewTests) : {};
}

/** Without results for each test, Loki cannot tell which ones changed. A title then counts for no more than its file. */
async function oldSuiteFails({ lab, expectations }: Comparison, guarded: Ran): Promise<Partial<Examined>> {
  const { expectedChanges } = lab.request;
  const edited = unique([...expectations.editedFiles, ...(await changedTestFiles(lab))]);
  const [first] = edited;
  const what = `With the base's tests and rules, ${describeFailure(guarded)}`;
  if (!first) return { problems: [what] };
  const oldAndNew = expectations.describeFiles(edited);
  const ownTitleOf = (name: string): string => name.split(/ > |::/).at(-1) || name;
  const isDeclared =
    edited.some(matcher(expectedChanges)) ||
    (lab.request.hasPlan && expectedChanges.some((name) => expectations.mentions(ownTitleOf(name))));
  if (!isDeclared) return unexpectedChange(lab, 'test-changed', `${what}\n${oldAndNew}`.trim(), first);
  if (leaveForWhole(lab) === 'free')
    return { notes: [`As declared, ${listSome(edited)} changed. ${oldAndNew}`.trim()] };
  const reason = `The base's tests fail against the new code, and Loki cannot see which. ${oldAndNew}`.trim();
  return changedInWhole(lab, 'test-changed', reason, first);
}
