import fs from 'node:fs';
import path from 'node:path';
import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import { listSome } from '../../core/text.ts';
import { removeFolder } from '../../system/files.ts';
import { coverageVariables, measuresOf } from '../../toolchains/coverage.ts';
import { combine, type Target } from '../../toolchains/shared/coverage/measure.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { succeeded } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { commandsOf, describeFailure, noteOn, notRun } from '../failures.ts';
import { headTests } from '../tests/tests.ts';
import { targetsOf } from './coverage-targets.ts';
import { judgeCoverage, NOTHING_TO_RUN } from './judge-coverage.ts';
import { noMutantRunner } from './mutant-runner.ts';

const ID = 'coverage';

/** The tests run at least `checks.coverage` percent of the product's new and changed lines. */
export const coverage: Check<CheckContext> = {
  id: ID,
  stages: ['final'],
  isAskedFor: ({ project }) => project.checks.coverage !== undefined,
  async run(context) {
    const { targets, leftOut, claimed } = await targetsOf(context);
    const findings = targets.length > 0 ? await examineTargets(context, targets) : NOTHING_TO_RUN;
    const aside = noteOn('Not counted, as tooling, examples or generated code', leftOut);
    const gaps = [...(findings.gaps ?? []), ...(claimed.length > 0 ? [notCounted(claimed)] : [])];
    return { ...findings, gaps, notes: [...(findings.notes ?? []), ...aside] };
  },
};

const notCounted = (files: readonly string[]): Gap => ({
  id: 'coverage-unmeasured',
  reason: `Coverage leaves out ${listSome(files)}, which only this change calls generated or vendored.`,
  remedy: 'Compare them with their source yourself. If they were written by hand, do not mark or name them so.',
});

const notMeasured = (why: string, remedy: string, detail = ''): CheckOutput => ({
  summary: `not measured, as ${why}`,
  gaps: [{ id: `${ID}-not-run`, reason: `Coverage was not measured, as ${why}. ${detail}`.trim(), remedy }],
});

async function examineTargets(context: CheckContext, targets: readonly Target[]): Promise<CheckOutput> {
  const { head } = context.trees;
  if (!(await context.isSetUp(head))) return notRun(ID);
  const usual = (await context.command(head, 'test')) && (await headTests(context));
  if (!usual) return notMeasured('there is no test command', 'Add tests, or set `commands.test` in loki.yaml.');
  if (!succeeded(usual)) return notMeasured('the tests fail', 'Make the tests pass.');

  const { checkout, setup, build } = await context.prepare(head);
  if (setup && !succeeded(setup)) return noMutantRunner(ID);
  // The `build` fact reports a failed build. The tests pass without it, so the result is not needed here.
  await build();
  return measure(context, checkout, usual.command, targets);
}

async function measure(
  context: CheckContext,
  checkout: Checkout,
  command: string,
  targets: readonly Target[],
): Promise<CheckOutput> {
  const folder = fs.mkdtempSync(`${checkout.folder}.coverage-`);
  try {
    // The list is a file, as a variable has a limit on its length.
    fs.writeFileSync(
      path.join(folder, 'files.json'),
      JSON.stringify(targets.map(({ file }) => path.join(checkout.folder, file))),
    );
    const sinceMs = fs.statSync(folder).ctimeMs;
    const ran = await checkout.test(command, null, { env: coverageVariables(folder), writable: [folder] });
    const commands = commandsOf(ran);
    if (!succeeded(ran)) {
      const remedy = 'Measuring slows the tests. Fix those that depend on timing or luck, or raise `checks.minutes`.';
      return { ...notMeasured('the tests failed while it was taken', remedy, describeFailure(ran)), commands };
    }
    const committed = await context.repo.list(context.trees.head);
    const measures = measuresOf({ checkout: checkout.folder, folder, committed, sinceMs });
    const files = targets.map((target) => {
      const readings = combine(target, measures);
      const lines = target.spots.map(({ line }, index) => ({ line, reading: readings[index] ?? 'unknown' }));
      return { file: target.file, lines };
    });
    return { ...judgeCoverage(files, context.request.project.checks.coverage ?? 0), commands };
  } finally {
    await removeFolder(folder);
  }
}
