// Runs the tests against trivial versions of functions, in as few runs as can still tell them apart.

import { unique } from '../../core/text.ts';
import { LANGUAGES } from '../../toolchains/languages.ts';
import { type Mutant, mutantsOf, withMutants } from '../../toolchains/shared/syntax/trivial-bodies.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import type { CommandResult } from '../../workspace/command-result.ts';
import { importingTests, relatedTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { headTests } from '../tests/tests.ts';
import { hasTimeLeft, type MutantRunner } from './mutant-runner.ts';
import type { MutationTarget } from './mutation-targets.ts';

/** `invalid` did not compile; `unclear` failed the command, but no test. */
export type Outcome = 'noticed' | 'survived' | 'invalid' | 'unclear' | 'unsampled';

export interface MutantResult {
  subject: MutationTarget;
  mutant: Mutant;
  /** For when `mutant` does not compile. */
  spare: Mutant | undefined;
  outcome: Outcome;
  /** The test files most likely to notice it, or null for all. */
  nearby: string[] | null;
  /** Every test file that could, or null if that is unknown. */
  reach: string[] | null;
}

const MAX_BATCH = 8;

export async function mutate(
  context: CheckContext,
  bench: MutantRunner,
  subjects: readonly MutationTarget[],
): Promise<MutantResult[]> {
  const trials: MutantResult[] = [];
  for (const subject of subjects) trials.push(await trialOf(context, subject));
  const isUnreached = ({ nearby }: MutantResult): boolean => nearby?.length === 0;
  for (const trial of trials.filter(isUnreached)) trial.outcome = 'survived';

  const waiting = trials.filter((trial) => !isUnreached(trial));
  while (waiting.length > 0 && hasTimeLeft(context)) {
    const batch = takeBatch(waiting);
    const undecided = batch.length > 1 ? await runTogether(bench, batch) : batch;
    for (const trial of undecided) if (hasTimeLeft(context)) await runAlone(bench, trial, trial.nearby);
  }
  // This run is made even when time is up, or the functions most likely to be unproven would go unnamed.
  await confirm(
    context,
    bench,
    trials.filter(({ outcome, nearby }) => nearby && /survived|unclear/.test(outcome)),
  );
  return trials;
}

async function trialOf(context: CheckContext, subject: MutationTarget): Promise<MutantResult> {
  const [mutant, spare] = mutantsOf(subject.source, subject);
  const trial: MutantResult = { subject, mutant, spare, outcome: 'unsampled', nearby: null, reach: null };
  const suite = new Set((await headTests(context))?.tests?.map(({ file }) => file));
  // Imports do not lead to tests that stand in the product's own files.
  if (suite.has(null) || subject.source.language.tests.inline) return trial;
  const inSuite = (file: string): boolean => suite.has(file);
  const reach = (await relatedTests(context, context.trees.head, [subject.file]))?.filter(inSuite) ?? null;
  const importing = (await importingTests(context, context.trees.head, [subject.file])).filter(inSuite);
  const nearby = importing.length > 0 ? importing : reach;
  return { ...trial, reach, nearby: nearby && nearby.length < suite.size ? nearby : null };
}

/** The first trial, and later ones that share no test file with it or with each other. */
function takeBatch(waiting: MutantResult[]): MutantResult[] {
  const staysClear = (one: MutantResult, other: MutantResult): boolean =>
    one.nearby?.every((file) => other.reach?.includes(file) === false) ?? false;
  const batch: MutantResult[] = [];
  for (const trial of waiting) {
    const fits = batch.every((other) => staysClear(trial, other) && staysClear(other, trial));
    if (fits && batch.length < MAX_BATCH) batch.push(trial);
  }
  for (const trial of batch) waiting.splice(waiting.indexOf(trial), 1);
  return batch;
}

/** Returns the trials that the run did not decide. */
async function runTogether(bench: MutantRunner, batch: readonly MutantResult[]): Promise<MutantResult[]> {
  const ran = await run(
    bench,
    batch,
    batch.flatMap(({ nearby }) => nearby ?? []),
  );
  return batch.filter((trial) => {
    const own = (ran?.tests ?? []).filter(({ file, path }) => path.length > 0 && trial.nearby?.includes(file ?? ''));
    if (!ran || ran.timedOut || own.length === 0) return true;
    trial.outcome = own.some((test) => bench.counts(test, true)) ? 'noticed' : 'survived';
    return false;
  });
}

async function runAlone(bench: MutantRunner, trial: MutantResult, only: string[] | null): Promise<void> {
  const counts = (test: TestCase): boolean => bench.counts(test, only !== null);
  trial.outcome = outcomeOf(await run(bench, [trial], only), counts);
  if (trial.outcome !== 'invalid' || !trial.spare) return;
  trial.mutant = trial.spare;
  trial.spare = undefined;
  return runAlone(bench, trial, only);
}

/** Runs survivors against the whole suite: all at once, and in halves only if some test notices. */
async function confirm(context: CheckContext, bench: MutantRunner, trials: readonly MutantResult[]): Promise<void> {
  const [first] = trials;
  if (!first) return;
  if (trials.length === 1) return runAlone(bench, first, null);
  const outcome = outcomeOf(await run(bench, trials, null), (test) => bench.counts(test, false));
  for (const trial of trials) trial.outcome = outcome === 'survived' ? outcome : 'unsampled';
  if (outcome === 'survived') return;
  for (const half of [trials.slice(0, trials.length >> 1), trials.slice(trials.length >> 1)]) {
    if (hasTimeLeft(context)) await confirm(context, bench, half);
  }
}

function run(
  bench: MutantRunner,
  trials: readonly MutantResult[],
  only: string[] | null,
): Promise<CommandResult | null> {
  const edits = unique(trials.map(({ subject }) => subject.source)).map((source): [string, string] => {
    const mutants = trials.filter(({ subject }) => subject.source === source).map(({ mutant }) => mutant);
    return [source.file, withMutants(source, mutants)];
  });
  return bench.run(new Map(edits), only);
}

function outcomeOf(ran: CommandResult | null, counts: (test: TestCase) => boolean): Outcome {
  if (!ran) return 'invalid';
  const failed = (ran.tests ?? []).filter(counts);
  if (ran.timedOut || failed.some(({ path }) => path.length > 0)) return 'noticed';
  if (ran.exitCode === 0 && failed.length === 0) return 'survived';
  const said = [ran.output, ...failed.map(({ message }) => message)].join('\n');
  if (LANGUAGES.some(({ mutants }) => mutants.compileError.test(said))) return 'invalid';
  if (failed.length > 0) return 'noticed';
  // The body behind the early return is never covered, which a threshold may object to.
  return ran.tests?.length && /coverage/i.test(said) ? 'survived' : 'unclear';
}
