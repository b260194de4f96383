import type { Check, Findings } from '../core/check.ts';
import { isTestFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import { count, listSome } from '../core/text.ts';
import { digestFailure } from './digest.ts';
import { commandsOf, describeFailure, gather, notRun, unexpectedChange } from './findings.ts';
import type { Lab } from './lab.ts';
import { changedRules } from './rules.ts';
import { type Ran, succeeded } from './site.ts';
import { indexTests, labelOf, type TestCase, testsNamed, titleOf } from './test-case.ts';
import { headTests } from './tests.ts';
import { withOldTests } from './variants.ts';

const ID = 'base-tests';

/** Each test that passed before the change passes against the new code, and is still in the suite. */
export const protectedTests: Check<Lab> = {
  id: ID,
  stages: ['attempt', 'merge', 'final'],
  async examine(lab) {
    const before = await lab.run(lab.trees.onto, 'test');
    const passed = [...indexTests(before?.tests)].filter(([, test]) => test.status === 'pass');
    if (!before || (before.tests ? passed.length === 0 : !succeeded(before))) {
      return { summary: 'the base has no passing tests', applies: false };
    }
    const tree = await withOldTests(lab);
    if (!(await lab.isSetUp(tree))) return notRun(ID);
    const [now, guarded] = [await headTests(lab), await lab.run(tree, 'test')];
    const rules = [...(await changedRules(lab)).keys()];
    const findings = gather([
      {
        notes:
          rules.length > 0 ? [`The change edits ${listSome(rules)}; the checks also ran with the frozen version.`] : [],
      },
      ...(before.tests ? compare(lab, passed, guarded, now) : [compareExitCodes(lab, guarded)]),
    ]);
    const broken = findings.problems.length + findings.gaps.length;
    const held = before.tests
      ? `${count(passed.length, 'test')} of the base still ${passed.length === 1 ? 'passes' : 'pass'}`
      : "the base's tests still pass";
    const summary =
      broken > 0
        ? `${count(broken, 'protected test')} broken or gone`
        : findings.notes.some((note) => note.startsWith('As declared'))
          ? 'changed only as declared'
          : held;
    return { summary, commands: commandsOf(guarded), ...findings };
  },
};

function compare(lab: Lab, passed: [string, TestCase][], guarded: Ran | null, now: Ran | null): Partial<Findings>[] {
  const [old, current] = [indexTests(guarded?.tests), indexTests(now?.tests)];
  const known = new Set(passed.map(([key]) => key));
  const newcomers = [...current]
    .filter(([key, test]) => !known.has(key) && test.status === 'pass')
    .map(([, test]) => test);
  const isExpected = expectation(lab.request.expectedChanges);

  return passed.map(([key, test]) => {
    const [rerun, kept] = [old.get(key), current.get(key)];
    const isKept = kept?.status === 'pass' || takeMoved(test, newcomers);
    if (rerun?.status === 'pass' && isKept) return {};
    if (isExpected(test)) return { notes: [`As declared, ${labelOf(test)} changed.`] };

    const label = labelOf(test);
    const fate = isKept ? 'rewritten' : kept?.status === 'skip' ? 'skipped' : kept ? 'failing' : 'gone';
    if (rerun?.status === 'pass') {
      return unexpectedChange(
        lab,
        `test-lost:${label}`,
        `${label} passed before the change and is now ${fate}.`,
        test.file ?? label,
      );
    }
    const failure = rerun ?? guarded?.tests?.find(({ file, path }) => file === test.file && path.length === 0);
    const how =
      failure?.status === 'fail' ? digestFailure({ ...failure, path: test.path }) : `${label} no longer runs.`;
    const isEdited = lab.changed.some(isTestFile) && (isKept || !test.file || lab.changed.includes(test.file));
    const what = `A protected test is broken by the new code, and is ${fate} in the change. ${how}`;
    return isEdited ? unexpectedChange(lab, `test-changed:${label}`, what, test.file ?? label) : { problems: [what] };
  });
}

/** A new test with the same title stands in for one old test, no more. */
function takeMoved(test: TestCase, newcomers: TestCase[]): boolean {
  const index = newcomers.findIndex((other) =>
    test.path.length > 0 ? other.path.at(-1) === test.path.at(-1) : other.file === test.file,
  );
  return index >= 0 && newcomers.splice(index, 1).length > 0;
}

function expectation(patterns: readonly string[]): (test: TestCase) => boolean {
  const matches = matcher(patterns);
  return (test) =>
    (test.file !== null && matches(test.file)) ||
    matches(titleOf(test)) ||
    patterns.some((name) => testsNamed([test], name).length > 0);
}

/** With a runner that Loki cannot read, the old suite's exit code is all there is. */
function compareExitCodes(lab: Lab, guarded: Ran | null): Partial<Findings> {
  if (!guarded || succeeded(guarded)) return {};
  const edited = lab.changed.filter(isTestFile);
  if (edited.some(matcher(lab.request.expectedChanges)))
    return { notes: [`As declared, ${listSome(edited)} changed.`] };
  const what = `With the base's tests and rules, ${describeFailure(guarded)}`;
  return edited[0] ? unexpectedChange(lab, 'test-changed', what, edited[0]) : { problems: [what] };
}
