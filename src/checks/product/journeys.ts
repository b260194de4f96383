import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import { isInJourneys } from '../../core/checks/file-roles.ts';
import type { GapKind } from '../../core/checks/ids.ts';
import { count, listSome, shellQuote, unique } from '../../core/text.ts';
import { GET_A_BROWSER } from '../../product/tools.ts';
import { sourceOf } from '../../toolchains/languages.ts';
import { assertionsIn } from '../../toolchains/shared/syntax/assertions.ts';
import { type DeclaredTest, declarationOf, declaredTests } from '../../toolchains/shared/syntax/declared-tests.ts';
import { countTests, hasTitle, labelOf, titleOf } from '../../toolchains/shared/test-case.ts';
import type { CheckContext } from '../context.ts';
import { gather, noteOn, unexpectedChange } from '../failures.ts';
import { changedInWhole, permissionFor } from '../tests/declarations.ts';
import { describeEdit } from '../tests/file-edits.ts';
import { leavesProductAlone, reportOnBase } from './app.ts';
import {
  describeJourney,
  headJourneys,
  type Journey,
  type JourneyRun,
  journeyFiles,
  steadyJourneys,
} from './journey-runs.ts';
import { ABOUT_SETTINGS, accessibilityAdvice } from './pages.ts';

const ID = 'journeys';

/** The journeys pass on the running product. Those of the base are protected, like its other tests. */
export const journeys: Check<CheckContext> = {
  id: ID,
  stages: ['baseline', 'attempt', 'merge', 'final'],
  async run(context) {
    const { trees, request, changed } = context;
    const [old, files] = await Promise.all([journeyFiles(context, trees.onto), journeyFiles(context, trees.head)]);
    if (old.length + files.length === 0) return null;
    if (leavesProductAlone(context)) return { summary: 'only documents changed', applies: false };
    const now = await headJourneys(context);
    const before = await context.repo.list(trees.onto);
    const isEdited =
      old.some((file) => !files.includes(file)) ||
      changed.some((file) => before.has(file) && (isInJourneys(file) || old.includes(file)));
    const guarded = isEdited
      ? await steadyJourneys(context, { product: trees.head, from: trees.onto, files: old })
      : now;
    const stopped = [now, guarded].find(({ obstacle }) => obstacle);
    if (stopped) return { summary: 'not run', gaps: [notRun(stopped)] };

    const ofBase = guarded.journeys.filter(({ file }) => old.includes(file));
    const redFiles = unique(ofBase.flatMap(({ status, file }) => (status === 'pass' ? [] : file)));
    const onBase = await steadyJourneys(context, { product: trees.onto, from: trees.onto, files: redFiles });
    const verdicts: Partial<CheckOutput>[] = [];
    for (const was of ofBase) verdicts.push(await judgeOld(context, was, namesake(now, was), namesake(onBase, was)));
    const added = now.journeys.filter((journey) => !ofBase.some((was) => labelOf(was) === labelOf(journey)));

    const { passed, failed, skipped } = countTests(now.journeys);
    const flaky = now.journeys.filter((journey) => journey.flaky);
    const findings = gather([
      ...verdicts,
      judgeNew(added),
      { gaps: flaky.map(flakyGap) },
      await adviceOn(context, added),
    ]);
    const artifacts = now.journeys.flatMap((journey) =>
      request.stage === 'final' || journey.status === 'fail' ? journey.artifacts : [],
    );
    return {
      summary: `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}${flaky.length > 0 ? `, ${flaky.length} flaky` : ''}`,
      ...findings,
      ...(artifacts.length > 0 && { artifacts }),
      ...(request.stage === 'baseline' && { promises: now.journeys.map(labelOf) }),
    };
  },
};

/** A file that does not load stands for each of its journeys. */
const namesake = ({ journeys: all }: JourneyRun, wanted: Journey): Journey | undefined =>
  all.find((journey) => labelOf(journey) === labelOf(wanted)) ??
  all.find((journey) => journey.file === wanted.file && journey.path.length === 0);

const notRun = ({ obstacle, needsBrowser }: JourneyRun): Gap => ({
  id: `${ID}-not-run`,
  reason: `The journeys did not run, as ${obstacle}`.replace(/(?<!\n.*)$/, '.'),
  remedy: needsBrowser ? GET_A_BROWSER : ABOUT_SETTINGS,
});

const flakyGap = (journey: Journey): Gap => ({
  id: `flaky:${labelOf(journey)}`,
  reason: `${labelOf(journey)} is flaky: it failed on one fresh start of this product and passed on another.`,
  remedy: 'Make it wait for what it expects to see, and make it independent of time and chance.',
});

function judgeNew(added: readonly Journey[]): Partial<CheckOutput> {
  const skipped = added.filter(({ status }) => status === 'skip');
  return {
    problems: added.filter(({ status }) => status === 'fail').map(describeJourney),
    gaps: unique(skipped.map(({ file }) => file)).map((file) => ({
      id: `test-not-run:${file}`,
      reason: `New journeys in ${file} are skipped, or expected to fail: ${listSome(skipped.filter((one) => one.file === file).map(titleOf))}.`,
      remedy: 'Make them run and pass, or remove them.',
    })),
  };
}

/** `was` is a journey as the base has it, on the new product. `kept` is the change's version of it. */
async function judgeOld(
  context: CheckContext,
  was: Journey,
  kept: Journey | undefined,
  onBase: Journey | undefined,
): Promise<Partial<CheckOutput>> {
  const label = labelOf(was);
  if (was.status === 'skip') {
    const problem = `${label} passes on the base, and is now skipped. A step that it depends on, such as a login, may fail.`;
    return onBase?.status === 'pass' && kept?.status !== 'pass' ? { problems: [problem] } : {};
  }
  const [old, now] = await Promise.all([
    declared(context, context.trees.onto, was),
    declared(context, context.trees.head, was),
  ]);
  const permission = permissionFor(context, was, old, []);
  const flag = (kind: GapKind, what: string): Partial<CheckOutput> => {
    const edit = (old && now && describeEdit(old.node.text, now.node.text, context.workspace.mask)) ?? '';
    if (permission === 'free') return { notes: [`As declared, ${label} changed. ${edit}`.trim()] };
    if (permission === 'none')
      return unexpectedChange(context, `${kind}:${label}`, `${what}\n${edit}`.trim(), titleOf(was) || label);
    return changedInWhole(
      context,
      `test-changed:${label}`,
      `${label} changed, and the plan does not name it by its title. ${edit}`,
      label,
    );
  };
  const state = kept ? { pass: 'rewritten', skip: 'skipped', fail: 'failing' }[kept.status] : 'gone';

  if (kept?.status === 'fail') {
    if (onBase?.status === 'fail') {
      const reason = `A journey failed on the base and still fails. ${describeJourney(kept)}`;
      return {
        gaps: [
          {
            id: `${ID}-red-on-base:${label}`,
            reason,
            remedy: 'Fix the product or the journey on the base, or delete the journey.',
          },
        ],
      };
    }
    if (context.request.hasPlan) return { problems: [describeJourney(kept)] };
    // Only its title retires a failing journey, and only if it is unedited. Otherwise the person accepted just an edit.
    const isNamed = context.request.expectedChanges.some((name) => hasTitle(was, name));
    if (isNamed && old?.node.text === now?.node.text)
      return { notes: [`${label} fails, and is retired as you said. Delete it, or the next change will find it red.`] };
    const option = `--expect-change ${shellQuote(titleOf(was) || label)}`;
    return {
      problems: [`${describeJourney(kept)}\nIf that is meant, update or delete the journey, and add ${option}.`],
    };
  }
  if (was.status === 'fail') {
    return onBase?.status === 'fail'
      ? flag('test-silenced', `${label} failed on the base and is ${state}, and the product was not fixed.`)
      : flag(
          'test-changed',
          `The new code breaks a journey that passed before. In the change, the journey is ${state}. ${describeJourney(was)}`,
        );
  }
  if (kept?.status !== 'pass') return flag('test-lost', `${label} passes as the base has it, and is now ${state}.`);
  const [asserted, asserts] = [old, now].map((one) => one && assertionsIn(one.source, one.node).length);
  const isWeaker = asserted !== undefined && asserts !== undefined && asserts < asserted;
  return isWeaker ? flag('test-weakened', `${label} has ${count(asserts, 'assertion')}, and had ${asserted}.`) : {};
}

async function declared(context: CheckContext, tree: string, journey: Journey): Promise<DeclaredTest | undefined> {
  const source = context.changed.includes(journey.file) ? await sourceOf(context, tree, journey.file) : null;
  return source ? declarationOf(journey, declaredTests(source)) : undefined;
}

/** What the pages showed at the end of the new journeys, beyond what their assertions ask. */
async function adviceOn(context: CheckContext, added: readonly Journey[]): Promise<Partial<CheckOutput>> {
  if (context.request.stage !== 'final') return {};
  const passing = added.filter(({ status }) => status === 'pass');
  const thrown = passing.flatMap(({ faults }) =>
    faults.flatMap(({ kind, text }) => (kind === 'exception' ? text : [])),
  );
  const found = passing.flatMap(({ violations }) => violations);
  const known =
    found.length > 0 ? ((await reportOnBase(context))?.pages.flatMap(({ violations }) => violations) ?? []) : [];
  return {
    notes: [...noteOn('During a journey that passes, a page', unique(thrown), 3), ...accessibilityAdvice(found, known)],
  };
}
