import { AS_DECLARED, type Check, type CheckOutput } from '../../core/checks/check.ts';
import type { GapKind } from '../../core/checks/ids.ts';
import { matcher } from '../../core/paths.ts';
import { count, listSome, unique } from '../../core/text.ts';
import { languageOf } from '../../toolchains/languages.ts';
import { labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import { type CommandResult, isUnexplained, succeeded } from '../../workspace/command-result.ts';
import { changedRules } from '../change/frozen-config.ts';
import { changedTestFiles, changedTestSources } from '../change/test-files.ts';
import { focusOf } from '../change/test-selection.ts';
import { underFrozenRules, withOldTests } from '../change/variants.ts';
import type { CheckContext } from '../context.ts';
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
import {
  compareRuns,
  isSkipped,
  loadFailureOf,
  type SameTest,
  type TestComparison,
  wasCutOff,
  withoutUnreached,
} from './comparisons.ts';
import { type ChangePermission, changedInWhole, permissionFor, permissionForWhole } from './declarations.ts';
import { Expectations } from './expectations.ts';
import { steadyTests } from './flaky.ts';
import { baseTests, partialRuns } from './partial/old-test-runs.ts';
import { Reshaping } from './reshaped.ts';
import { headTests } from './tests.ts';

const ID = 'base-tests';
const MAX_CASES_SHOWN = 3;

/** What is needed to judge any one of the comparisons. */
interface JudgeContext {
  context: CheckContext;
  comparisons: TestComparison[];
  /** The run of the base's tests against the new code. */
  guarded: CommandResult | null;
  /** That run was not of the head itself. */
  isEdited: boolean;
  reshaping: Reshaping;
  expectations: Expectations;
}

/** The base's tests hold against the new code, and the suite still checks what they did. */
export const protectedTests: Check<CheckContext> = {
  id: ID,
  stages: ['attempt', 'merge', 'final'],
  async run(context) {
    if (!(await context.isSetUp(context.trees.head))) return notRun(ID);
    const before = await baseTests(context);
    if (!before || !(await hasTestsToProtect(context, before))) {
      return { summary: 'the base has no tests that run', applies: false };
    }
    const tree = await withOldTests(context);
    const partial = await partialRuns(context);
    if (!partial && !(await context.isSetUp(tree))) return notRun(ID);
    const now = await headTests(context);
    const guarded = partial?.guarded ?? (await steadyTests(context, tree));
    const focus = await focusOf(context);
    // The tests check names that gap. Nothing was shown here either, so it is no pass.
    if ([before, guarded, now].every((ran) => ran && couldNotStart(ran)))
      return { summary: 'not run, as the test command cannot start', applies: false };
    const reshaping = await Reshaping.of(context, now?.tests ?? []);
    const expectations = await Expectations.of(context, before.tests ?? []);
    const isUnedited: SameTest = (was, kept) => isSameAsBefore({ expectations, reshaping }, was, kept);
    const inFocus = compareRuns(before, guarded, now, isUnedited).filter(
      ({ was }) => !focus || focus.includes(was.file ?? ''),
    );
    const comparisons = withoutUnreached(inFocus, { before, guarded, now }, isUnedited);
    const unreached = inFocus.length - comparisons.length;
    const judging = {
      context,
      comparisons,
      guarded,
      isEdited: tree !== context.trees.head,
      reshaping,
      expectations,
    };
    const verdicts =
      guarded && before.tests && stoppedBeforeTests(before, guarded)
        ? [await judgeEarlyStop(judging, guarded)]
        : [
            ...oncePerDeclaration(
              judging,
              comparisons.map((compared) => [compared, judge(judging, compared)]),
            ),
            guarded && !succeeded(guarded) ? await judgeCommand(judging, before, guarded) : {},
          ];

    const rules = [...(await changedRules(context)).keys()];
    const notes = [
      rules.length > 0 && `The change edits ${listSome(rules)}; the checks also ran with the frozen version.`,
      unreached > 0 && `The command stopped at a failure, so ${count(unreached, 'test')} of the base did not run.`,
      focus && `Only the related tests ran, in ${listSome(focus)}. The whole suite runs at the merge.`,
    ];
    const findings = gather([{ notes: notes.filter((note) => typeof note === 'string') }, ...verdicts]);
    const broken = findings.problems.length + findings.gaps.length;
    const held = comparisons.filter(({ was, rerun }) => was.status === 'pass' && rerun?.status === 'pass').length;
    const summary =
      broken > 0
        ? `${count(broken, 'protected test')} broken, changed or gone`
        : findings.notes.some((note) => note.startsWith(AS_DECLARED))
          ? 'changed only as declared'
          : comparisons.length > 0
            ? `${count(held, 'test')} of the base still ${held === 1 ? 'passes' : 'pass'}`
            : 'no test of the base is broken';
    return { summary, commands: commandsOf(guarded), ...findings };
  },
};

/** If the base's run stopped early, the tests that it never reached are protected too, provided the change edits any. */
async function hasTestsToProtect(context: CheckContext, before: CommandResult): Promise<boolean> {
  if (before.tests ? !before.tests.every(isSkipped) : succeeded(before)) return true;
  return wasCutOff(before) && (await changedTestSources(context, context.trees.onto)).length > 0;
}

/** Neither the test's own code nor its data has changed. */
const isSameAsBefore = (
  { expectations, reshaping }: Pick<JudgeContext, 'expectations' | 'reshaping'>,
  was: TestCase,
  kept: TestCase,
): boolean =>
  expectations.isUntouched(was, kept) &&
  expectations.dataBehind(was, kept).length === 0 &&
  reshaping.keepsDataAround(was);

function judge(judging: JudgeContext, compared: TestComparison): Partial<CheckOutput> {
  const { context, guarded, isEdited, reshaping } = judging;
  const { was, rerun, kept } = compared;
  const label = labelOf(was);
  const flag = (kind: GapKind, what: string): Partial<CheckOutput> => reportChange(judging, compared, kind, what);
  const state = kept ? { pass: 'rewritten', skip: 'skipped', fail: 'failing' }[kept.status] : 'gone';

  if (rerun?.status === 'pass') {
    const docs = judging.expectations.docEditsOf(was);
    const lostChecks = docs.flatMap((edit) => edit.lostChecks);
    if (lostChecks.length > 0)
      return flag('test-weakened', `${label} has lost ${count(lostChecks.length, 'assertion')}.`);
    if (kept?.status === 'pass') {
      const how = reshaping.weakening(was, kept);
      return how ? flag('test-weakened', `${label} ${how}.`) : {};
    }
    if (!kept && (docs.length > 0 || reshaping.carriesOn(was)))
      return { notes: [`${label} lives on in another shape.`] };
    return flag('test-lost', `${label} passes as the base has it, and is now ${state}.`);
  }

  const failure = rerun ?? loadFailureOf(was, guarded);
  const how = failure?.status === 'fail' ? digestFailure({ ...failure, path: was.path }) : `${label} no longer runs.`;
  if (was.status === 'fail') {
    // One that still fails is named by the tests check, and a file that now loads is judged by its tests.
    const loadsNow = was.path.length === 0 && !rerun && guarded?.tests?.some(({ file }) => (was.file ?? file) === file);
    if (kept?.status === 'fail' || loadsNow) return {};
    return flag('test-silenced', `A test that failed on the base is ${state}, and the code was not fixed. ${how}`);
  }
  if (kept?.status === 'pass' && reshaping.followsMove(was, kept))
    return { notes: [`${label} follows code that moved.`] };
  if (isBystander(judging, compared)) return {};
  const what = `${label} passed before, and the new code breaks it. In the change, the test is ${state}.\n\n${how}`;
  // A test that is made from a table in the code goes when its row does, while its file runs on.
  const wasDerived =
    !rerun && !failure && guarded?.tests?.some(({ file, path }) => file === was.file && path.length > 0);
  // An unedited test that fails in the change is broken. An edit elsewhere in its file does not excuse it.
  const isJustBroken = kept?.status === 'fail' && judging.expectations.isUntouched(was, kept);
  const mayBeMeant =
    wasDerived ||
    (!isJustBroken && context.changed.includes(was.file ?? '')) ||
    (isEdited && (kept?.status === 'pass' || !was.file));
  return mayBeMeant || permissionOf(judging, compared) !== 'none' ? flag('test-changed', what) : { problems: [what] };
}

/** A key that is the same for all the tests that load, or fail to load, together. */
const loadedUnitOf = ({ file }: TestCase): string | null =>
  file && (languageOf(file)?.tests.compilationOf?.(file) ?? file);

const permissionOf = ({ context, expectations }: JudgeContext, { was, kept }: TestComparison): ChangePermission =>
  permissionFor(context, was, expectations.written(was), expectations.dataBehind(was, kept));

function reportChange(
  judging: JudgeContext,
  compared: TestComparison,
  kind: GapKind,
  what: string,
): Partial<CheckOutput> {
  const { context, expectations } = judging;
  const { was, kept } = compared;
  const label = labelOf(was);
  const oldAndNew = expectations.describe(was, kept);
  const permission = permissionOf(judging, compared);
  if (permission === 'free') return { notes: [`${AS_DECLARED}${label} changed. ${oldAndNew}`.trim()] };
  if (permission === 'none')
    return unexpectedChange(context, `${kind}:${label}`, `${what}\n${oldAndNew}`.trim(), was.file ?? label);
  const reason = `${label} changed, and the plan does not name it by its title. ${oldAndNew}`.trim();
  return changedInWhole(context, `test-changed:${label}`, reason, label);
}

/**
 * An edited test may keep its whole file or package from loading against the new code, as when it imports something
 * that is gone. That test is reported. The tests beside it have not changed if they say what they said, and pass.
 */
function isBystander(judging: JudgeContext, { was, rerun, kept }: TestComparison): boolean {
  const { comparisons, guarded, expectations } = judging;
  const failure = rerun ? undefined : loadFailureOf(was, guarded);
  if (!failure || kept?.status !== 'pass' || !isSameAsBefore(judging, was, kept)) return false;
  return comparisons.some(
    (other) =>
      loadedUnitOf(other.was) === loadedUnitOf(was) && !(other.kept && expectations.isUntouched(other.was, other.kept)),
  );
}

/** One edit to a table of many cases gives a few gaps, of which the last counts the others. */
function oncePerDeclaration(
  { expectations }: JudgeContext,
  verdicts: readonly [TestComparison, Partial<CheckOutput>][],
): Partial<CheckOutput>[] {
  const keyOf = ([{ was }, { gaps }]: (typeof verdicts)[number]): string | undefined => {
    const written = gaps && expectations.written(was);
    return written && `${gaps[0]?.id.split(':')[0]} ${written.source.file} ${written.node.startIndex}`;
  };
  const keys = verdicts.map(keyOf);
  return verdicts.flatMap(([, verdict], at) => {
    const cases = keys[at] ? verdicts.filter((_, other) => keys[other] === keys[at]) : [];
    if (cases.length <= MAX_CASES_SHOWN) return verdict;
    const place = cases.findIndex(([, other]) => other === verdict);
    if (place !== MAX_CASES_SHOWN - 1) return place < MAX_CASES_SHOWN ? verdict : [];
    const more = `\nThe same holds for ${count(cases.length - MAX_CASES_SHOWN, 'more case')} of this test.`;
    return { gaps: verdict.gaps?.map((gap) => ({ ...gap, reason: gap.reason + more })) };
  });
}

/** An earlier step of the test script failed, such as a type check. That says nothing about any one test. */
const stoppedBeforeTests = (before: CommandResult, guarded: CommandResult): boolean =>
  !wasCutOff(before) && isUnexplained(guarded) && !guarded.timedOut && !guarded.tests;

async function judgeEarlyStop(judging: JudgeContext, guarded: CommandResult): Promise<Partial<CheckOutput>> {
  const { context } = judging;
  const tree = await underFrozenRules(context);
  const now = await headTests(context);
  const frozen = tree !== context.trees.head && now && succeeded(now) ? await steadyTests(context, tree) : null;
  return frozen && isUnexplained(frozen) ? onlyByNewRules(context, 'test', frozen) : oldSuiteFails(judging, guarded);
}

/** The old suite's command fails, and its tests' own results may not tell why. */
async function judgeCommand(
  judging: JudgeContext,
  before: CommandResult,
  guarded: CommandResult,
): Promise<Partial<CheckOutput>> {
  const { context } = judging;
  if (!before.tests && succeeded(before)) return oldSuiteFails(judging, guarded);
  const isStillCutOff = wasCutOff(before) && (guarded.timedOut || !guarded.tests?.length);
  // The command may do more than run tests: hold them to a threshold, or start a script.
  const failsAfterTests = succeeded(before) && isUnexplained(guarded) && Boolean(guarded.tests?.length);
  if (!isStillCutOff && !failsAfterTests) return {};
  const tree = await underFrozenRules(context);
  const withNewTests = await steadyTests(context, tree);
  if (!withNewTests) return {};
  if (isStillCutOff) return succeeded(withNewTests) ? oldSuiteFails(judging, guarded) : {};
  return tree !== context.trees.head && isUnexplained(withNewTests)
    ? onlyByNewRules(context, 'test', withNewTests)
    : {};
}

/** Without results for each test, Loki cannot tell which ones changed. A title then counts for no more than its file. */
async function oldSuiteFails(
  { context, expectations }: JudgeContext,
  guarded: CommandResult,
): Promise<Partial<CheckOutput>> {
  const { expectedChanges } = context.request;
  const edited = unique([...expectations.editedFiles, ...(await changedTestFiles(context))]);
  const [first] = edited;
  const what = `With the base's tests and rules, ${describeFailure(guarded)}`;
  if (!first) return { problems: [what] };
  const oldAndNew = expectations.describeFiles(edited);
  const ownTitleOf = (name: string): string => name.split(/ > |::/).at(-1) || name;
  const isDeclared =
    edited.some(matcher(expectedChanges)) ||
    (context.request.hasPlan && expectedChanges.some((name) => expectations.mentions(ownTitleOf(name))));
  if (!isDeclared) return unexpectedChange(context, 'test-changed', `${what}\n${oldAndNew}`.trim(), first);
  if (permissionForWhole(context) === 'free')
    return { notes: [`${AS_DECLARED}${listSome(edited)} changed. ${oldAndNew}`.trim()] };
  const reason = `The base's tests fail against the new code, and Loki cannot see which. ${oldAndNew}`.trim();
  return changedInWhole(context, 'test-changed', reason, first);
}
