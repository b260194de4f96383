// Runs a group of tests once with the switches in the code, while its runner tries the mutants that each test reaches.

import { unique } from '../../core/text.ts';
import { labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import { type CommandResult, succeeded } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { type MutantRunner, type ProbeOptions, probeDeadline } from './mutant-runner.ts';
import { isOpen, type Mutant } from './mutants.ts';
import { filesWithSwitches, rejectedBy, testsWithHooks } from './mutated-code.ts';
import type { Switchboard, TrialLog } from './switchboard.ts';
import type { TestGroup } from './test-groups.ts';

/** One run of a group of tests, with the switches in the code and none left on. */
export interface Survey {
  group: TestGroup;
  ran: CommandResult;
  log: TrialLog;
}

/** A runner that breaks off this often cannot bear trials, and is started anew for each mutant instead. */
const MAX_CRASHES = 4;

export const passingIn = (tests: readonly TestCase[] | null): Set<string> =>
  new Set(tests?.filter(({ status, flaky }) => status === 'pass' && !flaky).map(labelOf));

export class Surveyor {
  mayNeedBuild: boolean;
  failedBuild: CommandResult | null = null;
  /** The mutants that crashed or hung the runner. They are tried only in a process of their own. */
  private readonly disruptive = new Set<number>();
  /** A flaky test hangs by chance, so a mutant is killed only by its second hang. */
  private readonly haveHung = new Set<number>();

  constructor(
    private readonly context: CheckContext,
    private readonly runner: MutantRunner,
    private readonly board: Switchboard,
    private readonly mutants: readonly Mutant[],
    private readonly usual: readonly TestCase[],
  ) {
    // A compiler runs with the tests. Other code is built only for tests that turn out to load what the build made.
    this.mayNeedBuild = mutants.some(({ source }) => !source.language.mutation.rejectedLines);
  }

  private get open(): Mutant[] {
    return this.mutants.filter(isOpen);
  }

  /** Returns whether a build ran. */
  async buildOnce(): Promise<boolean> {
    const build = this.mayNeedBuild ? await this.runner.build() : null;
    this.mayNeedBuild = false;
    if (build && !succeeded(build)) this.failedBuild = build;
    return build !== null;
  }

  /** Runs the group until one run is whole. Each repeat has fewer edits or fewer mutants to try, or confirms a hang. */
  async survey(group: TestGroup): Promise<Survey> {
    for (let crashes = 0; ; ) {
      const todo = crashes < MAX_CRASHES ? this.open.filter(({ id }) => !this.disruptive.has(id)) : [];
      const hangs = this.haveHung.size;
      const survey = await this.runGroup(group, todo);
      const { ran, log } = survey;
      if (this.dropRejected(ran) || this.haveHung.size > hangs) continue;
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
    const [id, another] = hung?.ids ?? [];
    if (id && !another) {
      if (this.haveHung.has(id)) log.killed.add(id);
      else this.haveHung.add(id);
    }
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
    for (const script of unique(waiting.flatMap(({ source }) => source.language.mutation.trialScript ?? []))) {
      this.board.listTests(tests);
      await this.runner.runScript(script, options);
    }
  }

  /** Also notes each mutant's constant, which some switches log only while they are on. */
  readLog(): TrialLog {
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
  missingIn({ group, ran }: Survey): TestCase[] {
    const passing = passingIn(ran.tests);
    return this.usual.filter(
      (test) =>
        test.status === 'pass' &&
        !test.flaky &&
        (group?.includes(test.file ?? '') ?? true) &&
        !passing.has(labelOf(test)),
    );
  }

  /** Whether a whole file of tests did not run. A single test may just need the rest of the suite, or read the code as text. */
  wasBlocked(survey: Survey): boolean {
    const working = new Set(
      survey.ran.tests?.flatMap(({ file, path, status }) => (path.length > 0 || status === 'pass' ? file : [])),
    );
    return this.missingIn(survey).some(({ file }) => !working.has(file));
  }
}
