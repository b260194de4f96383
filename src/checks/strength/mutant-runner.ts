import fs from 'node:fs';
import path from 'node:path';
import type { CheckOutput } from '../../core/checks/check.ts';
import type { Skippable } from '../../core/checks/ids.ts';
import { shellQuote } from '../../core/text.ts';
import { removeFolder } from '../../system/files.ts';
import { indexTests, labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import type { TestOptions } from '../../workspace/checkout-tests.ts';
import { type CommandResult, isUnexplained, succeeded } from '../../workspace/command-result.ts';
import { changesOnlyDocsOrCi } from '../change/influence.ts';
import type { CheckContext } from '../context.ts';
import { isToolOutput } from '../prepared-checkout.ts';
import { steadyTests } from '../tests/flaky.ts';
import { baseForFailures } from '../tests/partial/partial-run.ts';
import { headTests } from '../tests/tests.ts';

/** New contents for files, by their paths. */
export type Edits = ReadonlyMap<string, string | Buffer>;

/** `extraMs` adds to the time after which the tests count as hung. */
export type ProbeOptions = TestOptions & { env?: Record<string, string>; extraMs?: number };

/** How progress names these runs. One may hang on purpose, and must not look like the user's own test command. */
const PROBE = 'a test run with deliberately wrong edits';

/** The script's linters would object to the edits, and the tests would never start. */
const WITHOUT_LINTERS = { LOKI_SKIPS_LINTERS: '1' };

/** An edit may hang the tests. The margin is wide, as a busy machine must not look like a hang. */
const limitFor = (usualMs: number): number => 10_000 + 5 * usualMs;

/** One checkout in which the tests run again and again, each time with a few files edited and then put back. */
export class MutantRunner {
  /** What each edited file held, or null for a new one. */
  private readonly originals = new Map<string, Buffer | null>();

  private constructor(
    private readonly checkout: Checkout,
    private readonly commands: { build: string | undefined; test: string },
    private readonly setupFiles: ReadonlySet<string>,
    private readonly buildOutput: readonly string[],
    private readonly unreliable: Set<string>,
    private readonly timeoutMs: number,
  ) {}

  /** Null if the tree cannot be set up, or has no tests. */
  static of(context: CheckContext, tree: string): Promise<MutantRunner | null> {
    return context.once(`mutant runner ${tree}`, async () => {
      const usual = await steadyTests(context, tree);
      if (!usual) return null;
      const prepared = await context.prepare(tree);
      const { checkout, setup, build } = prepared;
      if (setup && !succeeded(setup)) return null;
      const built = await build();
      const timeoutMs = limitFor(usual.ms + (built?.ms ?? 0));
      const commands = {
        build: built && succeeded(built) ? built.command : undefined,
        test: usual.runnerCommand ?? usual.command,
      };
      const unreliable = usual.tests?.filter(({ flaky, status }) => flaky || status === 'fail').map(labelOf);
      return new MutantRunner(
        checkout,
        commands,
        new Set(await checkout.worktree.untracked()),
        prepared.buildOutput,
        new Set(unreliable),
        timeoutMs,
      );
    });
  }

  get folder(): string {
    return this.checkout.folder;
  }

  /** Builds and tests the edited tree. Null if it does not build, or if the build writes over an edit. */
  async run(edits: Edits, only: readonly string[] | null): Promise<CommandResult | null> {
    try {
      this.write(edits);
      const build = await this.build();
      return (build && !succeeded(build)) || this.wasOverwritten(edits) ? null : await this.testUntilSure(only);
    } finally {
      this.restore();
    }
  }

  /** Runs the whole suite even if the build fails, as many suites load the source and not what was built. */
  async runDespiteBuild(edits: Edits): Promise<{ build: CommandResult | null; tests: CommandResult | null }> {
    try {
      this.write(edits);
      const build = await this.build();
      return { build, tests: this.wasOverwritten(edits) ? null : await this.testUntilSure(null) };
    } finally {
      this.restore();
    }
  }

  /** The edits stay until `restore`. A file that already has its text is not touched, so that nothing is compiled again. */
  write(edits: Edits): void {
    for (const [file, content] of edits) {
      const old = this.read(file);
      if (!this.originals.has(file)) this.originals.set(file, old);
      if (!old?.equals(Buffer.from(content))) fs.writeFileSync(this.checkout.writablePath(file), content);
    }
  }

  restore(): void {
    for (const [file, bytes] of this.originals) {
      if (bytes) fs.writeFileSync(this.checkout.writablePath(file), bytes);
      else fs.rmSync(this.checkout.writablePath(file), { force: true });
    }
    this.originals.clear();
  }

  /** Null if the project has no build that works. */
  async build(options: Pick<ProbeOptions, 'writable'> = {}): Promise<CommandResult | null> {
    const { build } = this.commands;
    return build ? this.checkout.run(build, { ...options, timeoutMs: this.timeoutMs }) : null;
  }

  /**
   * A test that loads what the build made then fails, where it would otherwise run the code without its edits.
   * Returns false if built code may be left, such as files that are committed.
   */
  async removeBuildOutput(): Promise<boolean> {
    const removable = this.buildOutput.filter((entry) => !isToolOutput(entry));
    for (const entry of removable) await removeFolder(path.join(this.checkout.folder, entry));
    return removable.length > 0 && removable.length === this.buildOutput.length;
  }

  async test(only: readonly string[] | null, { extraMs = 0, ...options }: ProbeOptions = {}): Promise<CommandResult> {
    const timeoutMs = this.timeoutMs + Math.max(extraMs, 0);
    const env = { ...options.env, ...WITHOUT_LINTERS };
    return this.checkout
      .test(this.commands.test, only, { ...options, env, timeoutMs, label: PROBE })
      .finally(() => this.sweep());
  }

  /**
   * A flaky test fails by chance, so this repeats a run until it has failed `times` times, and gives the last run. A test
   * that fails and then passes no longer counts for any mutant.
   */
  async testUntilSure(only: readonly string[] | null, options: ProbeOptions = {}, times = 2): Promise<CommandResult> {
    const failingIn = ({ tests }: CommandResult): string[] =>
      (tests ?? []).filter((test) => this.counts(test)).map(labelOf);
    let ran = await this.test(only, options);
    for (let runs = 1; runs < times && (ran.timedOut || failingIn(ran).length > 0); runs++) {
      const failed = failingIn(ran);
      ran = await this.test(only, options);
      const passing = ran.tests?.filter(({ status }) => status === 'pass').map(labelOf) ?? [];
      // Tests may share a label, so one of them can pass while another fails.
      const failing = failingIn(ran);
      for (const label of failed) if (passing.includes(label) && !failing.includes(label)) this.unreliable.add(label);
    }
    return ran;
  }

  /** Whether some test is red anyway, or is flaky. */
  get hasUnreliableTests(): boolean {
    return this.unreliable.size > 0;
  }

  /** Runs a Node script of Loki's own where the tests run, and with their permissions. */
  async runScript(script: string, { extraMs = 0, env, ...options }: ProbeOptions): Promise<void> {
    const command = [process.execPath, script].map(shellQuote).join(' ');
    const timeoutMs = this.timeoutMs + Math.max(extraMs, 0);
    await this.checkout.run(command, {
      ...options,
      variables: env ?? {},
      timeoutMs,
      mayListen: true,
      label: PROBE,
    });
    await this.sweep();
  }

  /** Lends the checkout, and then removes what was left in it. */
  use<T>(work: (checkout: Checkout) => Promise<T>): Promise<T> {
    return work(this.checkout).finally(() => this.sweep());
  }

  private read(file: string): Buffer | null {
    const place = this.checkout.writablePath(file);
    return fs.existsSync(place) ? fs.readFileSync(place) : null;
  }

  private wasOverwritten(edits: Edits): boolean {
    return [...edits].some(([file, content]) => {
      const original = this.originals.get(file);
      return original && this.read(file)?.equals(original) && !original.equals(Buffer.from(content));
    });
  }

  /** Runs edited test files alone, with this command. Null if they do not build. */
  async runEditedTests(edits: Edits, command: string, builds: boolean): Promise<CommandResult | null> {
    try {
      this.write(edits);
      const build = builds ? await this.build() : null;
      if (build && !succeeded(build)) return null;
      return await this.checkout.test(command, [...edits.keys()], {
        timeoutMs: this.timeoutMs,
        skipsDocTests: true,
        label: PROBE,
        env: WITHOUT_LINTERS,
      });
    } finally {
      this.restore();
      await this.sweep();
    }
  }

  /** Whether this is a failure that the edit caused, as opposed to a test that is red anyway or is flaky. */
  counts(test: TestCase): boolean {
    return test.status === 'fail' && !this.unreliable.has(labelOf(test));
  }

  /** Removes the files that a run left behind, so that they cannot fail the next run. */
  private async sweep(): Promise<void> {
    for (const entry of await this.checkout.worktree.untracked()) {
      const isEdit = [...this.originals].some(([file, old]) => !old && file.startsWith(entry));
      if (!isEdit && !this.setupFiles.has(entry) && !isToolOutput(entry))
        await removeFolder(path.join(this.checkout.folder, entry));
    }
  }
}

/** The probes share `checks.probeMinutes`, counted from when the first one asks. */
export const probeDeadline = (context: CheckContext): number =>
  context.once(probeDeadline, () => Date.now() + context.request.project.checks.probeMinutes * 60_000);

export const hasTimeLeft = (context: CheckContext): boolean => Date.now() < probeDeadline(context);

export const notProbed = (why: string): CheckOutput => ({ summary: `not run, as ${why}`, applies: false });

/** Why editing the code and running the tests again would show nothing, or null. Other checks report each cause. */
export async function obstacleToProbes(context: CheckContext): Promise<string | null> {
  if (changesOnlyDocsOrCi(context)) return 'the change holds no code';
  if (!(await context.isSetUp(context.trees.head))) return 'set-up failed';
  const ran = (await context.command(context.trees.head, 'test')) && (await headTests(context));
  if (!ran) return 'there is no test command';
  if (!succeeded(ran) && !(await failsOnlyAsOnBase(context, ran))) return 'the tests already fail';
  return ran.tests?.some(({ status }) => status === 'pass') ? null : 'no test was seen to pass';
}

/** Whether each failing test failed on the base too. The probes then work with the tests that pass. */
async function failsOnlyAsOnBase(context: CheckContext, ran: CommandResult): Promise<boolean> {
  if (ran.timedOut || isUnexplained(ran)) return false;
  const before = indexTests((await baseForFailures(context, ran))?.tests);
  return [...indexTests(ran.tests)].every(
    ([key, { status }]) => status !== 'fail' || before.get(key)?.status === 'fail',
  );
}

export const noMutantRunner = (id: Skippable): CheckOutput => ({
  summary: 'could not be set up',
  gaps: [
    {
      id: `${id}-not-run`,
      reason: `The ${id} check could not run, as set-up failed in a second checkout of the same commit.`,
      remedy: 'Make set-up repeatable, and verify again.',
    },
  ],
});
