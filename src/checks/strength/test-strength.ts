import type { Check, CheckOutput, Gap, LineCounts } from '../../core/checks/check.ts';
import { count, unique } from '../../core/text.ts';
import type { CommandResult } from '../../workspace/command-result.ts';
import { filesToUndo } from '../change/hunks.ts';
import type { CheckContext } from '../context.ts';
import { digestOutput } from '../digest.ts';
import { noteOn } from '../failures.ts';
import { tryWithJourneys } from './by-journeys.ts';
import { MutantRunner, noMutantRunner, notProbed, obstacleToProbes } from './mutant-runner.ts';
import { type Mutant, mutantsOf, type Outcome } from './mutants.ts';
import { mutate, type SideEffects } from './mutation.ts';
import { type ProbeResult, probedFiles, resultOfMutant } from './probed-lines.ts';
import { type Undoing, undoFiles, undoHunks } from './undoing.ts';
import { locationOf, unprovenChange, unprovenLines } from './unproven.ts';

const ID = 'test-strength';

/** Some test fails when a changed line is made wrong, or when a hunk that Loki cannot parse is undone. */
export const testStrength: Check<CheckContext> = {
  id: ID,
  stages: ['final'],
  async run(context) {
    const obstacle = await obstacleToProbes(context);
    if (obstacle) return notProbed(obstacle);
    const { mutants, leftOut } = await mutantsOf(context);
    const unparsed = await filesToUndo(context);
    const aside = noteOn('Not probed, as tooling, examples or generated code', leftOut);
    if (mutants.length + unparsed.length === 0)
      return { summary: 'no changed line needs a test', applies: false, notes: aside };
    const runner = await MutantRunner.of(context, context.trees.head);
    if (!runner) return noMutantRunner(ID);

    // Nothing else looks at an unparsed file, so each has its turn before the time goes to finer probes.
    const ofFiles = await undoFiles(context, runner, unparsed);
    const effects = await mutate(context, runner);
    const undoings = await undoHunks(context, runner, ofFiles);
    await tryWithJourneys(context, runner);
    const parts = [
      ...(mutants.length > 0 ? [await judgeMutants(context, mutants, effects)] : []),
      ...(undoings.length > 0 ? [await judgeUndoings(context, undoings)] : []),
    ];
    return {
      ...parts[0],
      summary: `the tests notice ${parts.map(({ summary }) => summary).join(', and ')}`,
      gaps: parts.flatMap(({ gaps = [] }) => gaps),
      probes: probedFiles(mutants, undoings, effects.failure !== null, context.workspace.mask),
      notes: [...parts.flatMap(({ notes = [] }) => notes), ...aside],
    };
  },
};

const linesOf = (mutants: readonly Mutant[]): string[] =>
  unique(mutants.map(({ source, line }) => `${source.file}:${line}`));

async function judgeMutants(
  context: CheckContext,
  mutants: readonly Mutant[],
  { failure, lostTests }: SideEffects,
): Promise<CheckOutput> {
  const having = (wanted: Outcome): Mutant[] => mutants.filter(({ outcome }) => outcome === wanted);
  const thatAre = (result: ProbeResult): Mutant[] =>
    mutants.filter((mutant) => resultOfMutant(mutant, failure !== null) === result);
  const unnoticed = thatAre('unnoticed');
  // These are unprobed only because some tests could not run.
  const unjudged = thatAre('unprobed').filter((mutant) => resultOfMutant(mutant, false) === 'unnoticed');
  const hasNoGap = (line: string): boolean => !linesOf(unnoticed).includes(line);
  const outOfTime = linesOf(having('unsampled')).filter(hasNoGap);
  const unprobed = linesOf(thatAre('unprobed')).filter(hasNoGap);
  const eligible = linesOf(mutants).length;
  const lines: LineCounts = { eligible, probed: eligible - unprobed.length, unnoticed: linesOf(unnoticed).length };
  const late = outOfTime.length > 0 ? `; ${outOfTime.length} not probed in time` : '';
  const blocked = unjudged.length > 0 ? `; ${linesOf(unjudged).length} not probed, as tests did not run` : '';
  const invalid = linesOf(having('invalid')).filter(hasNoGap);
  const unedited = invalid.length > 0 ? `; ${invalid.length} could not be edited` : '';
  // Where no edit of a whole function compiles, nothing shows that a test even calls it.
  const inSameFunction = (one: Mutant, other: Mutant): boolean =>
    one.owner !== null && one.owner === other.owner && one.source === other.source;
  const inUnprobedFunctions = having('invalid').filter((one) =>
    mutants.every((other) => other.outcome === 'invalid' || !inSameFunction(one, other)),
  );
  return {
    summary: `a wrong edit to ${lines.probed - lines.unnoticed} of ${count(eligible, 'changed line')}${late}${blocked}${unedited}`,
    lines,
    gaps: [
      ...(await unprovenLines(context, unnoticed, lostTests)),
      ...(failure && unjudged.length > 0 ? [testsBlocked(failure, unjudged)] : []),
      ...(inUnprobedFunctions.length > 0 ? [nothingCompiles(inUnprobedFunctions)] : []),
    ],
    notes: [
      ...noteOn('Run by a test, but not probed within `checks.probeMinutes`', outOfTime),
      ...noteOn('Not probed, as no wrong edit compiles', linesOf(having('invalid'))),
    ],
  };
}

function testsBlocked(ran: CommandResult, mutants: readonly Mutant[]): Gap {
  const [note] = noteOn('These lines are not probed', linesOf(mutants), 10);
  return {
    id: `${ID}-not-run`,
    reason: `Some tests did not run once Loki had put its mutants into the code. ${note}\n${digestOutput(ran.output).text}`,
    remedy:
      'Review these lines yourself. docs/reference/changed-lines.md lists the kinds of test that Loki cannot probe.',
  };
}

const nothingCompiles = (mutants: readonly Mutant[]): Gap => ({
  id: `${ID}-not-run`,
  reason: noteOn(
    'Loki found no wrong edit that compiles, so it cannot tell whether a test runs these lines',
    linesOf(mutants),
    10,
  ).join(''),
  remedy: 'Review these lines yourself.',
});

async function judgeUndoings(context: CheckContext, undoings: readonly Undoing[]): Promise<CheckOutput> {
  const killed = undoings.filter(({ outcome }) => outcome === 'killed');
  // A single hunk is tried only if a test failed when the file's whole change was undone.
  const unproven = undoings.filter(({ hunk, outcome }) => (hunk ? outcome === 'survived' : outcome !== 'killed'));
  const hunksThatAre = (outcome: Undoing['outcome']): string[] =>
    undoings.filter((undoing) => undoing.hunk && undoing.outcome === outcome).map(locationOf);
  return {
    summary: `${killed.length} of ${count(undoings.length, 'change')} undone`,
    gaps: await Promise.all(unproven.map((undoing) => unprovenChange(context, undoing))),
    notes: [
      ...noteOn('Not sampled within `checks.probeMinutes`', hunksThatAre('unsampled')),
      ...noteOn('Only shown to be needed by the rest of its file', hunksThatAre('broken')),
    ],
  };
}
