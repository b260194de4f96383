import type { Check, Gap } from '../../core/checks/check.ts';
import { count, oneLine, unique } from '../../core/text.ts';
import { languageOf } from '../../toolchains/languages.ts';
import { pathsBeside } from '../../toolchains/shared/syntax/tests.ts';
import { gapInFile } from '../change/authorship.ts';
import { filesToUndo } from '../change/hunks.ts';
import { importingTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { noteOn } from '../failures.ts';
import { headTests } from '../tests/tests.ts';
import { MutantRunner, noMutantRunner, notProbed, obstacleToProbes } from './mutant-runner.ts';
import { type MutantResult, mutate, type Outcome } from './mutation.ts';
import { mutationTargets } from './mutation-targets.ts';
import { type Undoing, undoFiles, undoHunks } from './undoing.ts';

const ID = 'test-strength';

/** Some test fails when a new or changed function does nothing, or when a hunk that Loki cannot parse is undone. */
export const testStrength: Check<CheckContext> = {
  id: ID,
  stages: ['final'],
  async run(context) {
    const obstacle = await obstacleToProbes(context);
    if (obstacle) return notProbed(obstacle);
    const { targets, leftOut } = await mutationTargets(context);
    const unparsed = await filesToUndo(context);
    const aside = noteOn('Not probed, as tooling, examples or generated code', leftOut);
    if (targets.length + unparsed.length === 0)
      return { summary: 'no function is new or changed', applies: false, notes: aside };
    const runner = await MutantRunner.of(context, context.trees.head);
    if (!runner) return noMutantRunner(ID);

    // Nothing else looks at an unparsed file, so each has its turn before the time goes to finer probes.
    const ofFiles = await undoFiles(context, runner, unparsed);
    const results = await mutate(context, runner, targets);
    const undoings = await undoHunks(context, runner, ofFiles);

    const having = (...outcomes: Outcome[]): MutantResult[] =>
      results.filter(({ outcome }) => outcomes.includes(outcome));
    const killed = having('killed');
    const unjudged = having('invalid', 'unclear');
    const killedUndoings = undoings.filter(({ outcome }) => outcome === 'killed');
    const hunksThatAre = (outcome: Undoing['outcome']): string[] =>
      undoings.filter((undoing) => undoing.hunk && undoing.outcome === outcome).map(locationOf);
    const tallies = [
      results.length > 0 && `${killed.length} of ${count(results.length, 'function')} made trivial`,
      undoings.length > 0 && `${killedUndoings.length} of ${count(undoings.length, 'change')} undone`,
    ];
    return {
      summary: `the tests notice ${tallies.filter(Boolean).join(', and ')}`,
      applies: killed.length + killedUndoings.length > 0,
      gaps: await Promise.all([
        ...having('survived').map((result) => unproven(context, result)),
        ...undoings.filter(isUnproven).map((undoing) => unprovenChange(context, undoing)),
      ]),
      notes: [
        ...noteOn('Not sampled within `checks.probeMinutes`', [
          ...having('unsampled').map(labelOf),
          ...hunksThatAre('unsampled'),
        ]),
        ...noteOn('Not judged, as the build or the test command refused the trivial body', unjudged.map(labelOf)),
        ...noteOn('Only shown to be called', killed.filter(({ mutant }) => mutant.throws).map(labelOf)),
        ...noteOn('Only shown to be needed by the rest of its file', hunksThatAre('broken')),
        ...aside,
      ],
    };
  },
};

const labelOf = ({ target }: MutantResult): string => `${target.name} in ${target.file}`;

async function unproven(context: CheckContext, { target, mutant }: MutantResult): Promise<Gap> {
  const { file, name, firstLine } = target;
  const evidence = mutant.throws ? 'it only throws' : `its body is \`${mutant.does}\``;
  const remedy = `Add a test that fails when ${name} does nothing, or remove it if nothing needs it.`;
  return gapInFile(context, file, {
    id: `unproven:${file}:${name}`,
    reason: `${name} (${file}:${firstLine}) is unproven: every test still passes when ${evidence}.`,
    remedy,
    mendIn: await pathsForTests(context, file),
  });
}

/** A single hunk is tried only if a test failed when the file's whole change was undone. */
const isUnproven = ({ hunk, outcome }: Undoing): boolean => (hunk ? outcome === 'survived' : outcome !== 'killed');

const locationOf = ({ changed, hunk }: Undoing): string => `${changed.file}:${(hunk ?? changed.hunks[0])?.sample.line}`;

async function unprovenChange(context: CheckContext, undoing: Undoing): Promise<Gap> {
  const { changed, hunk, outcome } = undoing;
  const place = locationOf(undoing);
  const code = context.workspace.mask(oneLine((hunk ?? changed.hunks[0])?.sample.text ?? '', 80));
  const start = `The change at ${place} (\`${code}\`) is unproven: Loki cannot parse the language, and`;
  if (outcome === 'unsampled') {
    const remedy = 'Raise `checks.probeMinutes` in loki.yaml, or review the file yourself.';
    return { id: `unproven:${place}`, reason: `${start} had no time left to undo it and run the tests.`, remedy };
  }
  const remedy =
    'Add a test that fails without this change, and make sure that the test command runs it. ' +
    'If the change is not meant to alter behaviour, review it yourself.';
  return gapInFile(context, changed.file, {
    id: `unproven:${place}`,
    reason: `${start} no test fails when ${hunk ? 'this hunk' : "the file's whole change"} is undone.`,
    remedy,
    mendIn: await pathsForTests(context, changed.file),
  });
}

async function pathsForTests(context: CheckContext, file: string): Promise<string[]> {
  const tests = languageOf(file)?.tests;
  if (tests?.hasFixedPaths) return tests.pathsFor(file);
  const suite = unique((await headTests(context))?.tests?.flatMap((test) => test.file ?? []) ?? []);
  const importing = (await importingTests(context, context.trees.head, [file])).filter((test) => suite.includes(test));
  const folders = suite.flatMap((test) => /^(.*\/)?(tests?|__tests__|spec)\//.exec(test)?.[0] ?? []);
  const beside = tests?.pathsFor(file) ?? pathsBeside(file);
  return unique([...importing, ...(folders.length > 0 ? folders.map((folder) => `${folder}**`) : beside)]);
}
