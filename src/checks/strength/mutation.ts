// Runs the tests against trivial versions of functions, in as few runs as can still tell them apart.

import { unique } from '../../core/text.ts';
import { LANGUAGES } from '../../toolchains/languages.ts';
import { type Mutant, mutantsOf, withMutants } from '../../toolchains/shared/syntax/trivial-bodies.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { type CommandResult, isUnexplained } from '../../workspace/command-result.ts';
import { importingTests, relatedTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { headTests } from '../tests/tests.ts';
import { hasTimeLeft, type MutantRunner } from './mutant-runner.ts';
import type { MutationTarget } from './mutation-targets.ts';

/**
 * - `killed`: a test failed, as it should.
 * - `survived`: every test still passed.
 * - `invalid`: the mutant did not compile.
 * - `unclear`: the test command failed, but no test did.
 * - `unsampled`: there was no time left to try it.
 */
export type Outcome = 'killed' | 'survived' | 'invalid' | 'unclear' | 'unsampled';

export interface MutantResult {
  target: MutationTarget;
  mutant: Mutant;
  /** For when `mutant` does not compile. */
  spare: Mutant | undefined;
  outcome: Outcome;
  /** The test files most likely to kill it, or null for all. */
  nearby: string[] | null;
  /** Every test file that could, or null if that is unknown. */
  reach: string[] | null;
}

const MAX_BATCH = 8;

export async function mutate(
  context: CheckContext,
  runner: MutantRunner,
  targets: readonly MutationTarget[],
): Promise<MutantResult[]> {
  const results: MutantResult[] = [];
  for (const target of targets) results.push(await untriedMutant(context, target));
  const isUnreached = ({ nearby }: MutantResult): boolean => nearby?.length === 0;
  for (const result of results.filter(isUnreached)) result.outcome = 'survived';

  const waiting = results.filter((result) => !isUnreached(result));
  while (waiting.length > 0 && hasTimeLeft(context)) {
    const batch = takeBatch(waiting);
    const undecided = batch.length > 1 ? await runTogether(runner, batch) : batch;
    for (const result of undecided) if (hasTimeLeft(context)) await runAlone(runner, result, result.nearby);
  }
  // This run is made even when time is up, or the functions most likely to be unproven would go unnamed.
  await confirm(
    context,
    runner,
    results.filter(({ outcome, nearby }) => nearby && /survived|unclear/.test(outcome)),
  );
  return results;
}

async function untriedMutant(context: CheckContext, target: MutationTarget): Promise<MutantResult> {
  const [mutant, spare] = mutantsOf(target.source, target);
  const result: MutantResult = { target, mutant, spare, outcome: 'unsampled', nearby: null, reach: null };
  const suite = new Set((await headTests(context))?.tests?.map(({ file }) => file));
  // Imports do not lead to tests that stand in the product's own files.
  if (suite.has(null) || target.source.language.tests.inline) return result;
  const inSuite = (file: string): boolean => suite.has(file);
  const reach = (await relatedTests(context, context.trees.head, [target.file]))?.filter(inSuite) ?? null;
  const importing = (await importingTests(context, context.trees.head, [target.file])).filter(inSuite);
  const nearby = importing.length > 0 ? importing : reach;
  return { ...result, reach, nearby: nearby && nearby.length < suite.size ? nearby : null };
}

/** The first mutant, and later ones that share no test file with it or with each other. */
function takeBatch(waiting: MutantResult[]): MutantResult[] {
  const staysClear = (one: MutantResult, other: MutantResult): boolean =>
    one.nearby?.every((file) => other.reach?.includes(file) === false) ?? false;
  const batch: MutantResult[] = [];
  for (const result of waiting) {
    const fits = batch.every((other) => staysClear(result, other) && staysClear(other, result));
    if (fits && batch.length < MAX_BATCH) batch.push(result);
  }
  for (const result of batch) waiting.splice(waiting.indexOf(result), 1);
  return batch;
}

/** Returns the mutants that the run did not decide. */
async function runTogether(runner: MutantRunner, batch: readonly MutantResult[]): Promise<MutantResult[]> {
  const ran = await run(
    runner,
    batch,
    batch.flatMap(({ nearby }) => nearby ?? []),
  );
  return batch.filter((result) => {
    const own = (ran?.tests ?? []).filter(({ file, path }) => path.length > 0 && result.nearby?.includes(file ?? ''));
    if (!ran || ran.timedOut || own.length === 0) return true;
    result.outcome = own.some((test) => runner.counts(test, true)) ? 'killed' : 'survived';
    return false;
  });
}

async function runAlone(runner: MutantRunner, result: MutantResult, only: string[] | null): Promise<void> {
  const counts = (test: TestCase): boolean => runner.counts(test, only !== null);
  result.outcome = outcomeOf(await run(runner, [result], only), counts);
  if (result.outcome !== 'invalid' || !result.spare) return;
  result.mutant = result.spare;
  result.spare = undefined;
  return runAlone(runner, result, only);
}

/** Runs survivors against the whole suite: all at once, and in halves only if some test fails. */
async function confirm(context: CheckContext, runner: MutantRunner, results: readonly MutantResult[]): Promise<void> {
  const [first] = results;
  if (!first) return;
  if (results.length === 1) return runAlone(runner, first, null);
  const outcome = outcomeOf(await run(runner, results, null), (test) => runner.counts(test, false));
  for (const result of results) result.outcome = outcome === 'survived' ? outcome : 'unsampled';
  if (outcome === 'survived') return;
  for (const half of [results.slice(0, results.length >> 1), results.slice(results.length >> 1)]) {
    if (hasTimeLeft(context)) await confirm(context, runner, half);
  }
}

function run(
  runner: MutantRunner,
  results: readonly MutantResult[],
  only: string[] | null,
): Promise<CommandResult | null> {
  const edits = unique(results.map(({ target }) => target.source)).map((source): [string, string] => {
    const mutants = results.filter(({ target }) => target.source === source).map(({ mutant }) => mutant);
    return [source.file, withMutants(source, mutants)];
  });
  return runner.run(new Map(edits), only);
}

function outcomeOf(ran: CommandResult | null, counts: (test: TestCase) => boolean): Outcome {
  if (!ran) return 'invalid';
  const failed = (ran.tests ?? []).filter(counts);
  if (ran.timedOut || failed.some(({ path }) => path.length > 0)) return 'killed';
  if (!isUnexplained(ran) && failed.length === 0) return 'survived';
  const said = [ran.output, ...failed.map(({ message }) => message)].join('\n');
  if (LANGUAGES.some(({ mutants }) => mutants.compileError.test(said))) return 'invalid';
  if (failed.length > 0) return 'killed';
  // The body behind the early return is never covered, which a threshold may object to.
  return ran.tests?.length && /coverage/i.test(said) ? 'survived' : 'unclear';
}
