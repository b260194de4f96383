// Finds each mutant's outcome. The test runner tries most of them while it runs the tests once. Loki starts it anew only
// for the rest, such as a mutant that acts when its file is imported.

import { unique } from '../../core/text.ts';
import { replacing, spliced } from '../../toolchains/shared/syntax/splice.ts';
import { labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import { type CommandResult, succeeded } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { headTests } from '../tests/tests.ts';
import { hasTimeLeft, type MutantRunner, type ProbeOptions, probeDeadline } from './mutant-runner.ts';
import { type Mutant, mutantsOf } from './mutants.ts';
import { filesWithSwitches, preferSwitches, rejectedBy, switchOf, testsWithHooks } from './mutated-code.ts';
import { Switchboard, type TrialLog } from './switchboard.ts';
import { type TestGroup, testGroups } from './test-groups.ts';

/** One run of a group of tests, with the switches in the code and none left on. */
interface Survey {
  group: TestGroup;
  ran: CommandResult;
  log: TrialLog;
}

/** A runner that breaks off this often cannot bear trials, and is started anew for each mutant instead. */
const MAX_CRASHES = 4;

const isOpen = ({ outcome }: Mutant): boolean => outcome !== 'killed' && outcome !== 'invalid';

const passingIn = (tests: readonly TestCase[] | null): Set<string> =>
  new Set(tests?.filter(({ status, flaky }) => status === 'pass' && !flaky).map(labelOf));

/**
 * Sets the outcome of each of the change's mutants, once.
 * Returns a run in which the switches alone kept tests from running, or null if there was none.
 */
export const mutate = (context: CheckContext, runner: MutantRunner): Promise<CommandResult | null> =>
  context.once(mutate, () => tryAll(context, runner));

async function tryAll(context: CheckContext, runner: MutantRunner): Promise<CommandResult | null> {
  const { mutants } = await mutantsOf(context);
  const usual = (await headTests(context))?.tests ?? [];
  for (const mutant of mutants) preferSwitches(mutant);
  const groups = await testGroups(context, usual, unique(mutants.map(({ source }) => source.file)));
  const switched = mutants.filter(switchOf);
  const board = new Switchboard(`${runner.folder}.mutants`);
  const mutation = new Mutation(context, runner, board, switched, usual);
  try {
    await mutation.run(groups);
  } finally {
    runner.restore();
    await board.remove();
  }
  for (const mutant of mutants.filter((one) => isOpen(one) && !switched.includes(one)))
    await tryWithoutSwitch(context, runner, mutant);
  return mutation.failure;
}

class Mutation {
  failure: CommandResult | null = null;
  private mayNeedBuild = false;
  private failedBuild: CommandResult | null = null;
  /** The mutants that crashed or hung the runner. They are tried only in a process of their own. */
  private readonly disruptive = new Set<number>();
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
  ) {}

  private get open(): Mutant[] {
    return this.mutants.filter(isOpen);
  }

  async run(groups: readonly TestGroup[]): Promise<void> {
    // A compiler runs with the tests. Other code is built only for tests that turn out to load what the build made.
    this.mayNeedBuild = this.mutants.some(({ source }) => !source.language.mutation?.rejectedLines);
    const mayBeStale = this.mayNeedBuild && !(await this.runner.removeBuildOutput());
    await this.tryEach(groups);
    if (mayBeStale && this.hasUnreachedFile() && (await this.buildOnce())) {
      this.done.clear();
      this.unconfirmed = [];
      await this.tryEach(groups);
    }
    if (this.hasUnreachedFile()) this.failure ??= this.failedBuild;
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

  /** Returns whether a build ran. */
  private async buildOnce(): Promise<boolean> {
    const build = this.mayNeedBuild ? await this.runner.build() : null;
    this.mayNeedBuild = false;
    if (build && !succeeded(build)) this.failedBuild = build;
    return build !== null;
  }

  private async tryWith(group: TestGroup): Promise<void> {
    if (this.open.length === 0 || group?.length === 0) return;
    const survey = await this.survey(group);
    const { ran, log } = survey;
    for (const { file } of ran.tests ?? []) this.done.add(file);
    if (this.open.length === 0) return;
    if (this.wasBlocked(survey)) this.failure ??= this.failedBuild ?? ran;
    for (const mutant of this.open) if (log.survived.has(mutant.id)) this.survives(mutant);

    const untried = this.open.filter(({ id }) => log.untried.has(id));
    const likelySurvivors = untried.filter(({ outcome }) => outcome === 'survived');
    this.unconfirmed.push({ mutants: likelySurvivors, survey });
    for (const mutant of untried) if (!likelySurvivors.includes(mutant)) await this.tryAnew([mutant], survey);
  }

  private survives(mutant: Mutant): void {
    if (mutant.outcome !== 'unsampled') mutant.outcome = 'survived';
  }

  /** Runs the group until one run is whole. Each repeat has fewer edits, or fewer mutants to try. */
  private async survey(group: TestGroup): Promise<Survey> {
    for (let crashes = 0; ; ) {
      const todo = crashes < MAX_CRASHES ? this.open.filter(({ id }) => !this.disruptive.has(id)) : [];
      const survey = await this.runGroup(group, todo);
      const { ran, log } = survey;
      if (this.dropRejected(ran)) continue;
      if (this.open.length === 0) return survey;
      const culprits = log.unfinished.flatMap(({ ids }) => ids).filter((id) => todo.some((one) => one.id === id));
      for (const id of culprits) this.disruptive.add(id);
      if (culprits.length > 0) crashes++;
      if (culprits.length > 0 || (this.missingIn(survey).length > 0 && (await this.buildOnce()))) continue;
      if (!log.hadTrials || this.missingIn(survey).length === 0) return survey;
      // A trial may have left something behind that broke later tests. A run without trials shows whether it did.
      const calm = await this.runGroup(group, []);
      return this.missingIn(calm).length < this.missingIn(survey).length ? calm : survey;
    }
  }

  private async runGroup(group: TestGroup, todo: readonly Mutant[]): Promise<Survey> {
    const { context, runner, board } = this;
    const files = group ?? unique(this.usual.flatMap(({ file }) => file ?? []));
    const compiling = this.mutants.filter(({ outcome }) => outcome !== 'invalid');
    runner.write(
      new Map([...(await testsWithHooks(context, files, board.folder)), ...filesWithSwitches(compiling, board.folder)]),
    );
    const deadline = probeDeadline(context);
    await board.reset([], todo, deadline);
    const options = { env: { LOKI_TRIALS: board.folder }, writable: [board.folder], extraMs: deadline - Date.now() };
    const { result: ran, hung } = await board.watch(async (giveUp) => {
      const tested = await runner.test(group, { ...options, giveUp });
      if (!giveUp.aborted) await this.runTrialScripts(todo, tested, { ...options, giveUp });
      return tested;
    });
    const log = this.readLog();
    if (hung?.ids.length === 1) log.killed.add(hung.ids[0] ?? 0);
    // The other trials that were running are not to blame.
    if (hung) log.unfinished = [hung];
    for (const mutant of this.open) if (log.killed.has(mutant.id)) mutant.outcome = 'killed';
    return { group, ran, log };
  }

  /** What a script leaves undone, even by failing, stays in the log as untried. */
  private async runTrialScripts(todo: readonly Mutant[], ran: CommandResult, options: ProbeOptions): Promise<void> {
    const { untried } = this.board.read();
    const waiting = todo.filter(({ id }) => untried.has(id));
    const usuallyPassing = passingIn(this.usual);
    const tests = ran.tests?.filter((test) => test.status === 'pass' && usuallyPassing.has(labelOf(test))) ?? [];
    for (const script of unique(waiting.flatMap(({ source }) => source.language.mutation?.trialScript ?? []))) {
      this.board.listTests(tests);
      await this.runner.runScript(script, options);
    }
  }

  /** Also notes each mutant's constant, which some switches log only while they are on. */
  private readLog(): TrialLog {
    const log = this.board.read();
    for (const mutant of this.open) {
      const constant = log.constants.get(mutant.id);
      if (constant) mutant.constant = constant;
    }
    return log;
  }

  /** Gives each mutant that the compiler rejected its next edit. Returns whether there was one. */
  private dropRejected(ran: CommandResult): boolean {
    if (ran.exitCode === 0) return false;
    const said = [ran.output, ...(ran.tests ?? []).flatMap(({ path, message }) => (path.length === 0 ? message : []))];
    const rejected = rejectedBy(said.join('\n'), this.open);
    for (const mutant of rejected) {
      mutant.edits.shift();
      if (mutant.edits.length === 0) mutant.outcome = 'invalid';
    }
    return rejected.length > 0;
  }

  /** The group's tests that usually pass, and did not. */
  private missingIn({ group, ran }: Survey): TestCase[] {
    const passing = passingIn(ran.tests);
    return this.usual.filter(
      (test) =>
        test.status === 'pass' &&
        !test.flaky &&
        (group?.includes(test.file ?? '') ?? true) &&
        !passing.has(labelOf(test)),
    );
  }

  /** Whether a whole file of tests did not run. A single test may just need the rest of the suite. */
  private wasBlocked(survey: Survey): boolean {
    const working = new Set(
      survey.ran.tests?.flatMap(({ file, path, status }) => (path.length > 0 || status === 'pass' ? file : [])),
    );
    return this.missingIn(survey).some(({ file }) => !working.has(file));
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
    // An old failure would stop the runner before the test that notices.
    const bail =
      survey.ran.exitCode === 0 &&
      this.usual.every(({ status }) => status !== 'fail') &&
      this.missingIn(survey).length === 0;
    const ran = await this.runner.test(isKnown ? files : survey.group, { writable: [this.board.folder], bail });
    const [only, more] = mutants;
    const { untried: reached } = this.readLog();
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
  const [edit] = edits;
  mutant.outcome = 'unsampled';
  if (edit?.kind !== 'undo' || !hasTimeLeft(context)) return;
  const ran = await runner.run(new Map([[source.file, spliced(source.text, [replacing(edit.node, edit.text)])]]), null);
  const failed = ran?.tests?.filter((test) => runner.counts(test)) ?? [];
  if (ran?.timedOut || failed.some(({ path }) => path.length > 0)) mutant.outcome = 'killed';
  else mutant.outcome = ran?.tests?.length && failed.length === 0 ? 'survived' : 'invalid';
}
