// Finds each mutant's outcome. The test runner tries most of them while it runs the tests once. Loki starts it anew only
// for the rest, such as a mutant that acts when its file is imported.

import { unique } from '../../core/text.ts';
import { replacing, spliced } from '../../toolchains/shared/syntax/splice.ts';
import { labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import type { CommandResult } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { headTests } from '../tests/tests.ts';
import { hasTimeLeft, type MutantRunner } from './mutant-runner.ts';
import { isOpen, type Mutant, mutantsOf } from './mutants.ts';
import { preferSwitches, switchOf } from './mutated-code.ts';
import { passingIn, type Survey, Surveyor } from './survey.ts';
import { Switchboard } from './switchboard.ts';
import { type TestGroup, testGroups } from './test-groups.ts';

/** Tests have passed with such a mutant, so it takes more failures to show that they do not come by chance. */
const FAILURES_FOR_SURVIVOR = 4;

/** What the switches alone did to the tests, with none of them on. */
export interface SideEffects {
  /** A run in which they kept tests from running, or null if there was none. */
  failure: CommandResult | null;
  /** The single tests that usually pass and did not. These could notice no mutant. */
  lostTests: TestCase[];
}

/** Sets the outcome of each of the change's mutants, once. */
export const mutate = (context: CheckContext, runner: MutantRunner): Promise<SideEffects> =>
  context.once(mutate, () => tryAll(context, runner));

async function tryAll(context: CheckContext, runner: MutantRunner): Promise<SideEffects> {
  const { mutants } = await mutantsOf(context);
  const usual = (await headTests(context))?.tests ?? [];
  for (const mutant of mutants) preferSwitches(mutant);
  const groups = await testGroups(context, usual, mutants);
  const switched = mutants.filter(switchOf);
  const board = new Switchboard(`${runner.folder}.mutants`);
  const mutation = new Mutation(context, runner, board, switched, usual);
  try {
    await mutation.run(groups);
  } finally {
    runner.restore();
    await board.remove();
  }
  for (const mutant of switched.filter(isSameAsCode)) mutant.outcome = 'killed';
  for (const mutant of mutants.filter((one) => isOpen(one) && !switched.includes(one)))
    await tryWithoutSwitch(context, runner, mutant);
  return { failure: mutation.failure, lostTests: mutation.lostTests };
}

/** The mutant of `Promise.resolve()` or `object()` is that same code. No test can notice it, so the line need only run. */
const isSameAsCode = ({ outcome, constant, edits: [edit] }: Mutant): boolean =>
  outcome === 'survived' && constant !== undefined && constant === edit?.node.text;

class Mutation {
  failure: CommandResult | null = null;
  lostTests: TestCase[] = [];
  private readonly surveyor: Surveyor;
  /** The test files that have run. A runner that cannot choose runs more than it was asked for. */
  private readonly done = new Set<string | null>();
  /**
   * Mutants that will probably survive, and still need a run in a new process. A test's earlier run may have filled a
   * cache, which hides a mutant from it.
   */
  private unconfirmed: { mutants: Mutant[]; survey: Survey }[] = [];

  constructor(
    private readonly context: CheckContext,
    private readonly runner: MutantRunner,
    private readonly board: Switchboard,
    private readonly mutants: readonly Mutant[],
    private readonly usual: readonly TestCase[],
  ) {
    this.surveyor = new Surveyor(context, runner, board, mutants, usual);
  }

  private get open(): Mutant[] {
    return this.mutants.filter(isOpen);
  }

  async run(groups: readonly TestGroup[]): Promise<void> {
    const mayBeStale = this.surveyor.mayNeedBuild && !(await this.runner.removeBuildOutput());
    await this.tryEach(groups);
    if (mayBeStale && this.hasUnreachedFile() && (await this.surveyor.buildOnce())) {
      this.done.clear();
      this.unconfirmed = [];
      this.lostTests = [];
      await this.tryEach(groups);
    }
    if (this.hasUnreachedFile()) this.failure ??= this.surveyor.failedBuild;
    for (const { mutants, survey } of this.unconfirmed) await this.tryAnew(mutants.filter(isOpen), survey);
  }

  private async tryEach(groups: readonly TestGroup[]): Promise<void> {
    for (const group of groups)
      await this.tryWith(group === null ? null : group.filter((file) => !this.done.has(file)));
  }

  private hasUnreachedFile(): boolean {
    const reached = this.mutants.filter(({ outcome }) => outcome !== 'unreached').map(({ source }) => source);
    return this.open.some(({ source }) => !reached.includes(source));
  }

  private async tryWith(group: TestGroup): Promise<void> {
    if (this.open.length === 0 || group?.length === 0) return;
    const survey = await this.surveyor.survey(group);
    const { ran, log } = survey;
    for (const { file } of ran.tests ?? []) this.done.add(file);
    if (this.open.length === 0) return;
    if (this.surveyor.wasBlocked(survey)) this.failure ??= this.surveyor.failedBuild ?? ran;
    this.lostTests.push(...this.surveyor.missingIn(survey));
    for (const mutant of this.open) if (log.survived.has(mutant.id)) this.survives(mutant);

    const untried = this.open.filter(({ id }) => log.untried.has(id));
    const likelySurvivors = untried.filter(({ outcome }) => outcome === 'survived');
    this.unconfirmed.push({ mutants: likelySurvivors, survey });
    for (const mutant of untried) if (!likelySurvivors.includes(mutant)) await this.tryAnew([mutant], survey);
  }

  private survives(mutant: Mutant): void {
    if (mutant.outcome !== 'unsampled') mutant.outcome = 'survived';
  }

  /** Starts the runner with these switches on. If a test fails for several, it tries each half. */
  private async tryAnew(mutants: readonly Mutant[], survey: Survey): Promise<void> {
    if (mutants.length === 0) return;
    if (!hasTimeLeft(this.context)) {
      for (const mutant of mutants) mutant.outcome = 'unsampled';
      return;
    }
    const files = unique(mutants.flatMap(({ id }) => [...(survey.log.untried.get(id) ?? [])]));
    const isKnown = files.every((file) => this.usual.some((test) => test.file === file));
    await this.board.reset(mutants);
    // An old or flaky failure would stop the runner before the test that notices.
    const bail =
      survey.ran.exitCode === 0 && !this.runner.hasUnreliableTests && this.surveyor.missingIn(survey).length === 0;
    const [only, more] = mutants;
    const times = more ? 1 : only?.outcome === 'survived' ? FAILURES_FOR_SURVIVOR : 2;
    const options = { writable: [this.board.folder], bail };
    const ran = await this.runner.testUntilSure(isKnown ? files : survey.group, options, times);
    const { untried: reached } = this.surveyor.readLog();
    if (!this.notices(ran, survey.ran)) {
      const hidden = more ? mutants.filter(({ id }) => !reached.has(id)) : [];
      for (const mutant of mutants) this.survives(mutant);
      // Another mutant kept these from running.
      if (hidden.length < mutants.length) await this.tryAnew(hidden, survey);
    } else if (!mutants.some(({ id }) => reached.has(id))) {
      // It failed before any of these mutants had run, so they are not the cause.
      this.failure ??= ran;
    } else if (more) {
      await this.tryAnew(mutants.slice(0, mutants.length >> 1), survey);
      await this.tryAnew(mutants.slice(mutants.length >> 1), survey);
    } else if (only) only.outcome = 'killed';
  }

  /** Whether something failed that is sound with every switch off. */
  private notices(ran: CommandResult, intact: CommandResult): boolean {
    const passing = passingIn(intact.tests);
    const failed = (ran.tests ?? []).filter((test) => this.runner.counts(test));
    const known = new Set([...this.usual, ...(intact.tests ?? [])].map(labelOf));
    // A result that no intact run has is that of a file or a hook which broke.
    if (failed.some((test) => passing.has(labelOf(test)) || !known.has(labelOf(test)))) return true;
    if (ran.timedOut) return !intact.timedOut;
    return ran.exitCode !== 0 && intact.exitCode === 0 && !ran.tests?.some(({ status }) => status === 'fail');
  }
}

/** For an edit that has no switch, such as one of a constant in a compiled language. Each costs a build. */
async function tryWithoutSwitch(context: CheckContext, runner: MutantRunner, mutant: Mutant): Promise<void> {
  const { source, edits } = mutant;
  const [edit, ...others] = edits;
  mutant.outcome = 'unsampled';
  if (edit?.kind !== 'undo' || !hasTimeLeft(context)) return;
  const ran = await runner.run(new Map([[source.file, spliced(source.text, [replacing(edit.node, edit.text)])]]), null);
  const failed = ran?.tests?.filter((test) => runner.counts(test)) ?? [];
  if (ran?.timedOut || failed.some(({ path }) => path.length > 0)) mutant.outcome = 'killed';
  else mutant.outcome = ran?.tests?.length && failed.length === 0 ? 'survived' : 'invalid';
  if (mutant.outcome !== 'invalid' || others.length === 0) return;
  mutant.edits = others;
  await tryWithoutSwitch(context, runner, mutant);
}
