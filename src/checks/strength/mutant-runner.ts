import fs from 'node:fs';
import path from 'node:path';
import type { CheckOutput } from '../../core/checks/check.ts';
import { removeFolder } from '../../system/files.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import { indexTests, labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { type CommandResult, isUnexplained, succeeded } from '../../workspace/command-result.ts';
import type { CheckContext } from '../context.ts';
import { steadyTests } from '../tests/flaky.ts';
import { headTests } from '../tests/tests.ts';

/** New contents for files that the tree has. */
export type Edits = ReadonlyMap<string, string | Buffer>;

/** Folders of dependencies and build output stay between runs. Their tools know when they are stale. */
const isToolOutput = (entry: string): boolean =>
  entry.endsWith('/') && PROJECTS.some(({ outputFolders }) => outputFolders?.includes(path.basename(entry)));

/** An edit may hang the tests. The margin is wide, as a busy machine must not look like a hang. */
const limitFor = (usualMs: number): number => 10_000 + 5 * usualMs;

/** One checkout in which the tests run again and again, each time with a few files edited and then put back. */
export class MutantRunner {
  private readonly dependent = new Set<string>();

  private constructor(
    private readonly checkout: Checkout,
    private readonly commands: { build: string | undefined; test: string },
    private readonly setupFiles: ReadonlySet<string>,
    private readonly unreliable: ReadonlySet<string>,
    private readonly timeoutMs: number,
  ) {}

  /** Null if the tree cannot be set up, or has no tests. */
  static of(context: CheckContext, tree: string): Promise<MutantRunner | null> {
    return context.once(`mutant runner ${tree}`, async () => {
      const usual = await steadyTests(context, tree);
      if (!usual) return null;
      const { checkout, setup, build } = await context.prepare(tree);
      if (setup && !succeeded(setup)) return null;
      const built = await build();
      const timeoutMs = limitFor(usual.ms + (built?.ms ?? 0));
      const commands = { build: built && succeeded(built) ? built.command : undefined, test: usual.command };
      const unreliable = usual.tests?.filter(({ flaky, status }) => flaky || status === 'fail').map(labelOf);
      return new MutantRunner(
        checkout,
        commands,
        new Set(await checkout.worktree.untracked()),
        new Set(unreliable),
        timeoutMs,
      );
    });
  }

  /** Builds and tests the edited tree. Null if it does not build, or if the build writes over an edit. */
  run(edits: Edits, only: readonly string[] | null): Promise<CommandResult | null> {
    return this.withEdits(edits, async (build, test) => (build && !succeeded(build) ? null : test(only)));
  }

  /** Runs the whole suite even if the build fails, as many suites load the source and not what was built. */
  runDespiteBuild(edits: Edits): Promise<{ build: CommandResult | null; tests: CommandResult | null }> {
    return this.withEdits(edits, async (build, test) => ({ build, tests: await test(null) }));
  }

  private async withEdits<T>(
    edits: Edits,
    afterBuild: (
      build: CommandResult | null,
      test: (only: readonly string[] | null) => Promise<CommandResult | null>,
    ) => Promise<T>,
  ): Promise<T> {
    const writablePath = (file: string): string => this.checkout.writablePath(file);
    const originals = [...edits.keys()].map((file) => [file, fs.readFileSync(writablePath(file))] as const);
    try {
      for (const [file, content] of edits) fs.writeFileSync(writablePath(file), content);
      const { build, test } = this.commands;
      const isUndone = ([file, bytes]: (typeof originals)[number]): boolean =>
        fs.readFileSync(writablePath(file)).equals(bytes) && !bytes.equals(Buffer.from(edits.get(file) ?? ''));
      return await afterBuild(
        build ? await this.checkout.run(build, { timeoutMs: this.timeoutMs }) : null,
        async (only) =>
          originals.some(isUndone) ? null : this.checkout.test(test, only, { timeoutMs: this.timeoutMs }),
      );
    } finally {
      for (const [file, bytes] of originals) fs.writeFileSync(writablePath(file), bytes);
      await this.sweep();
    }
  }

  /** Takes the results of a narrow run on intact code. A test that fails there needs the rest of the suite. */
  distrust(tests: readonly TestCase[]): void {
    for (const test of tests) if (test.status === 'fail') this.dependent.add(labelOf(test));
  }

  /** Whether this is a failure that the edit caused, as opposed to a test that is red anyway, is flaky or needs other files. */
  counts(test: TestCase, isNarrow: boolean): boolean {
    const label = labelOf(test);
    return test.status === 'fail' && !this.unreliable.has(label) && !(isNarrow && this.dependent.has(label));
  }

  /** Removes the files that a run left behind, so that they cannot fail the next run. */
  private async sweep(): Promise<void> {
    for (const entry of await this.checkout.worktree.untracked()) {
      if (!this.setupFiles.has(entry) && !isToolOutput(entry))
        await removeFolder(path.join(this.checkout.folder, entry));
    }
  }
}

/** The probes share `checks.probeMinutes`, counted from when the first one asks. */
export function hasTimeLeft(context: CheckContext): boolean {
  return (
    Date.now() < context.once(hasTimeLeft, () => Date.now() + context.request.project.checks.probeMinutes * 60_000)
  );
}

export const notProbed = (why: string): CheckOutput => ({ summary: `not run, as ${why}`, applies: false });

/** Why editing the code and running the tests again would show nothing, or null. Other checks report each cause. */
export async function obstacleToProbes(context: CheckContext): Promise<string | null> {
  if (!(await context.isSetUp(context.trees.head))) return 'set-up failed';
  const ran = (await context.command(context.trees.head, 'test')) && (await headTests(context));
  if (!ran) return 'there is no test command';
  if (!succeeded(ran) && !(await failsOnlyAsOnBase(context, ran))) return 'the tests already fail';
  return ran.tests?.some(({ status }) => status === 'pass') ? null : 'no test was seen to pass';
}

/** Whether each failing test failed on the base too. The probes then work with the tests that pass. */
async function failsOnlyAsOnBase(context: CheckContext, ran: CommandResult): Promise<boolean> {
  if (ran.timedOut || isUnexplained(ran)) return false;
  const before = indexTests((await context.run(context.trees.onto, 'test'))?.tests);
  return [...indexTests(ran.tests)].every(
    ([key, { status }]) => status !== 'fail' || before.get(key)?.status === 'fail',
  );
}

export const noMutantRunner = (id: string): CheckOutput => ({
  summary: 'could not be set up',
  gaps: [
    {
      id: `${id}-not-run`,
      reason: `The ${id} check could not run, as set-up failed in a second checkout of the same commit.`,
      remedy: 'Make set-up repeatable, and verify again.',
    },
  ],
});
