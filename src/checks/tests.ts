import type { Check, Findings, Gap } from '../core/check.ts';
import { isTestFile } from '../core/file-roles.ts';
import { count, listSome } from '../core/text.ts';
import { digestFailure } from './digest.ts';
import { commandsOf, couldNotStart, describeFailure, gather, IF_ONLY_HERE, notRun } from './findings.ts';
import type { Lab } from './lab.ts';
import { KNOWN_RUNNERS } from './runners/index.ts';
import { type Ran, succeeded } from './site.ts';
import { countTests, indexTests, labelOf } from './test-case.ts';
import { underFrozenRules } from './variants.ts';

const NO_TESTS: Gap = {
  id: 'no-tests',
  reason: 'The project has no tests that Loki could run.',
  remedy: 'Add tests and a test script, or set `commands.test` in loki.yaml.',
};

/** The tree whose tests stand for the change: the head, unless it has lost its test command. */
export async function testedTree(lab: Lab): Promise<string> {
  return (await lab.command(lab.trees.head, 'test')) ? lab.trees.head : underFrozenRules(lab);
}

export const headTests = async (lab: Lab): Promise<Ran | null> => lab.run(await testedTree(lab), 'test');

/** The tests pass, test by test. One that failed before the change is a gap, and not held against it. */
export const tests: Check<Lab> = {
  id: 'tests',
  stages: ['baseline', 'attempt', 'merge', 'final'],
  async examine(lab) {
    if (!(await lab.isSetUp(await testedTree(lab)))) return notRun('tests');
    const ran = await headTests(lab);
    if (!ran) return { summary: 'no test command', gaps: [NO_TESTS] };
    const counts = ran.tests && countTests(ran.tests);
    const tally = counts && `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`;
    return {
      summary: tally ?? `\`${ran.command}\` exited with ${ran.exitCode}, with no per-test results`,
      commands: commandsOf(ran),
      ...(counts && { tests: counts }),
      ...(succeeded(ran) ? judgeGreen(ran) : await judgeRed(lab, ran)),
    };
  },
};

function judgeGreen({ tests: results, command }: Ran): Partial<Findings> {
  if (!results) {
    const reason = `\`${command}\` exited with 0, but Loki could not see which tests ran.`;
    return { gaps: [{ id: 'unknown-runner', reason, remedy: `Run the tests with ${KNOWN_RUNNERS}.` }] };
  }
  const skipped = results.filter(({ status }) => status === 'skip').map(labelOf);
  return {
    gaps: results.length === skipped.length ? [NO_TESTS] : [],
    notes: skipped.length > 0 ? [`Skipped: ${listSome(skipped)}.`] : [],
  };
}

async function judgeRed(lab: Lab, ran: Ran): Promise<Partial<Findings>> {
  const before = await lab.run(lab.trees.onto, 'test');
  const earlier = indexTests(before?.tests);
  const failing = [...indexTests(ran.tests)].filter(([, test]) => test.status === 'fail');
  const old = failing.filter(([key]) => earlier.get(key)?.status === 'fail').map(([, test]) => test);
  const fresh = failing.map(([, test]) => test).filter((test) => !old.includes(test));
  const gap: Gap = {
    id: 'tests-red-on-base',
    reason: `${count(old.length, 'test')} failed on the base and still ${old.length === 1 ? 'fails' : 'fail'}: ${listSome(old.map(labelOf))}.`,
    remedy: `Mend ${old.length === 1 ? 'it' : 'them'}. ${IF_ONLY_HERE}`,
  };
  return gather([
    { problems: fresh.map(digestFailure), gaps: old.length > 0 ? [gap] : [] },
    failing.length === 0 || ran.timedOut ? await judgeCommand(lab, ran, before) : {},
  ]);
}

/** The command failed, and no test explains it. */
async function judgeCommand(lab: Lab, ran: Ran, before: Ran | null): Promise<Partial<Findings>> {
  const hadTests = before?.tests?.length || [...(await lab.repo.list(lab.trees.onto)).keys()].some(isTestFile);
  const failedAlike = before && !succeeded(before) && before.timedOut === ran.timedOut && !before.tests === !ran.tests;
  const isOldFailure =
    failedAlike &&
    (hadTests || lab.changed.length === 0) &&
    (ran.timedOut || !before.tests?.some(({ status }) => status === 'fail'));
  if (!isOldFailure) return { problems: [describeFailure(ran)] };
  const id = couldNotStart(ran) && hadTests ? 'tests-cannot-run' : 'tests-red-on-base';
  return {
    gaps: [{ id, reason: `On the base too, ${describeFailure(ran)}`, remedy: `Mend it on the base. ${IF_ONLY_HERE}` }],
  };
}
