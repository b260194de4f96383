import fs from 'node:fs';
import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import { listSome, unique } from '../../core/text.ts';
import { activeLines } from '../../toolchains/other-languages.ts';
import { type Reading, readReports } from '../../toolchains/shared/coverage/reports.ts';
import { authorshipOf } from '../change/authorship.ts';
import { type ChangedFile, filesToUndo } from '../change/hunks.ts';
import type { CheckContext } from '../context.ts';
import { noteOn } from '../failures.ts';
import { headTests } from '../tests/tests.ts';
import { judgeCoverage, type Measured } from './judge-coverage.ts';
import { MutantRunner, noMutantRunner, obstacleToProbes } from './mutant-runner.ts';
import { type Mutant, mutantsOf } from './mutants.ts';
import { switchOf } from './mutated-code.ts';
import { mutate } from './mutation.ts';

const ID = 'coverage';

/** The languages that Loki cannot parse, and for which test commands usually can write a coverage report. */
const HAS_REPORTS = /\.(kt|scala|rb|php|cs|swift|c|cc|cpp|ex|exs|dart)$/;

/** The tests run at least `checks.coverage` percent of the changed lines that need a test. */
export const coverage: Check<CheckContext> = {
  id: ID,
  stages: ['final'],
  isAskedFor: ({ project }) => project.checks.coverage !== undefined,
  async run(context) {
    const wanted = context.request.project.checks.coverage ?? 0;
    const { mutants, leftOut } = await mutantsOf(context);
    const unparsed = (await filesToUndo(context)).filter(({ file }) => HAS_REPORTS.test(file));
    const notes = noteOn('Not counted, as tooling, examples or generated code', leftOut);
    if (mutants.length + unparsed.length === 0) return { ...judgeCoverage([], wanted), notes };
    const obstacle = await obstacleToProbes(context);
    if (obstacle) return notMeasured(obstacle);
    const runner = await MutantRunner.of(context, context.trees.head);
    if (!runner) return noMutantRunner(ID);

    const wasBlocked = (await mutate(context, runner)).failure !== null;
    const files = [...bySwitches(mutants, wasBlocked), ...(await byReports(context, unparsed))];
    const claimed: string[] = [];
    for (const { file } of files) if ((await authorshipOf(context, file)) === 'claimed') claimed.push(file);
    const judged = judgeCoverage(
      files.filter(({ file }) => !claimed.includes(file)),
      wanted,
    );
    const gaps = [...(judged.gaps ?? []), ...(claimed.length > 0 ? [notCounted(claimed)] : [])];
    return { ...judged, gaps, notes: [...(judged.notes ?? []), ...notes] };
  },
};

const notCounted = (files: readonly string[]): Gap => ({
  id: 'coverage-unmeasured',
  reason: `Coverage leaves out ${listSome(files)}, which only this change calls generated or vendored.`,
  remedy: 'Compare them with their source yourself. If they were written by hand, do not mark or name them so.',
});

const notMeasured = (why: string): CheckOutput => ({
  summary: `not measured, as ${why}`,
  gaps: [
    {
      id: `${ID}-not-run`,
      reason: `Coverage was not measured, as ${why}.`,
      remedy: 'Add tests that pass, and set `commands.test` in loki.yaml if Loki does not find them.',
    },
  ],
});

/** A line ran if a test reached one of its switches. */
function bySwitches(mutants: readonly Mutant[], wasBlocked: boolean): Measured[] {
  const switched = mutants.filter(switchOf);
  return unique(switched.map(({ source }) => source.file)).map((file) => {
    const own = switched.filter(({ source }) => source.file === file).sort((a, b) => a.line - b.line);
    const readingOf = (line: number): Reading =>
      own.some((mutant) => mutant.line === line && mutant.outcome !== 'unreached')
        ? 'ran'
        : wasBlocked
          ? 'unknown'
          : 'missed';
    return { file, lines: unique(own.map(({ line }) => line)).map((line) => ({ line, reading: readingOf(line) })) };
  });
}

/** It costs one more run of the project's own test command, which has to write a report. */
async function byReports(context: CheckContext, files: readonly ChangedFile[]): Promise<Measured[]> {
  const command = (await headTests(context))?.command;
  if (files.length === 0 || !command) return [];
  const { checkout, build } = await context.prepare(context.trees.head);
  await build();
  // File times come from a coarser clock than `Date.now`.
  fs.utimesSync(checkout.folder, new Date(), new Date());
  const sinceMs = fs.statSync(checkout.folder).ctimeMs;
  await checkout.test(command);
  const read = readReports({ checkout: checkout.folder, committed: await context.repo.list(checkout.tree), sinceMs });
  return files.map(({ file, lines, hunks }) => {
    const changed = activeLines(file, lines.join('\n')).flatMap((text, index) =>
      /\w/.test(text) && hunks.some(({ now: [first, end] }) => first <= index && index < end) ? index + 1 : [],
    );
    return { file, lines: changed.map((line) => ({ line, reading: read(file, lines.length, line) })) };
  });
}
