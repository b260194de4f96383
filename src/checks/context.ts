import path from 'node:path';
import type { CheckRequest } from '../core/checks/check.ts';
import type { CommandName } from '../core/config/config.ts';
import { sha256 } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { type Command, commandFor } from '../toolchains/commands.ts';
import { Checkout, type Workspace } from '../workspace/checkout.ts';
import type { CommandOptions } from '../workspace/checkout-command.ts';
import type { TestOptions } from '../workspace/checkout-tests.ts';
import { type CommandResult, succeeded } from '../workspace/command-result.ts';
import { checkEnvironment } from '../workspace/environment.ts';
import { hashOfTools } from '../workspace/installed-tools.ts';
import type { PassCache } from '../workspace/pass-cache.ts';
import { provideCompiledDependencies } from '../workspace/setup/compiled-dependencies.ts';
import { setUp } from '../workspace/setup/set-up.ts';
import { warmCheckerCaches } from '../workspace/setup/warm-caches.ts';
import { focusOf } from './change/test-selection.ts';
import { PreparedCheckout } from './prepared-checkout.ts';

interface ShellOptions
  extends Pick<CommandOptions, 'downloads' | 'hosts' | 'input' | 'label' | 'timeoutMs' | 'keepsStreams'> {
  /** The result depends on more than the tree, so it is not shared with the checks of another commit. */
  skipsCache?: boolean;
}

export interface Trees {
  base: string;
  onto: string;
  head: string;
}

/** What the checks of one commit share. It runs the project's commands on any tree, each once, in checkouts made on demand. */
export class CheckContext {
  private readonly checkouts = new Map<string, Promise<PreparedCheckout>>();
  private readonly opened: Checkout[] = [];
  private readonly releases: (() => void)[] = [];
  private readonly memos = new Map<unknown, unknown>();
  private readonly references = new Set<string>();
  /** A run without the build has not been enough, so no other is tried. */
  private testsNeedBuild = false;

  constructor(
    readonly request: CheckRequest,
    readonly trees: Trees,
    /** The files that differ between `onto` and the head. */
    readonly changed: readonly string[],
    readonly workspace: Workspace,
    private readonly passes: PassCache,
    private readonly signal: AbortSignal,
  ) {}

  get repo(): Repo {
    return this.workspace.repo;
  }

  /** Computes a value once for this context. */
  once<T>(key: unknown, compute: () => T): T {
    if (!this.memos.has(key)) this.memos.set(key, compute());
    return this.memos.get(key) as T;
  }

  /** A tree without files, the base of a new project, has no commands. */
  async command(tree: string, name: CommandName): Promise<Command | null> {
    return (await this.repo.list(tree)).size > 0 ? commandFor(this.repo, this.request.project, tree, name) : null;
  }

  /**
   * Null if the tree has no such command. `only` narrows a test run to some files, where the runner allows.
   * Without it, an attempt on a slow suite runs the tests that its change can reach.
   */
  run(tree: string, name: CommandName, only: readonly string[] | null = null): Promise<CommandResult | null> {
    // At each merge, the evidence for every earlier requirement asks for the same run.
    return this.once(JSON.stringify([tree, name, only]), async () => {
      const ran = await this.runFocused(tree, name, only);
      return ran?.isPrinted && !(await this.mayPrintResults(tree)) ? { ...ran, tests: null } : ran;
    });
  }

  /** A change could replace a real runner with a script that only prints results, so the base must print them too. */
  private async mayPrintResults(tree: string): Promise<boolean> {
    return tree === this.trees.base || Boolean((await this.run(this.trees.base, 'test'))?.isPrinted);
  }

  private async runFocused(
    tree: string,
    name: CommandName,
    only: readonly string[] | null,
  ): Promise<CommandResult | null> {
    const focus = name === 'test' && !only && tree !== this.trees.onto ? await focusOf(this) : null;
    const ran = await this.runExactly(tree, name, only ?? focus);
    // A partial run can fail just because it is partial: it may miss a coverage threshold, or hold no test.
    const isTelling = ran?.tests?.some(({ status }) => status === (succeeded(ran) ? 'pass' : 'fail'));
    return focus && !isTelling && !ran?.timedOut ? this.runExactly(tree, name, null) : ran;
  }

  private async runExactly(
    tree: string,
    name: CommandName,
    only: readonly string[] | null,
  ): Promise<CommandResult | null> {
    const line = (await this.command(tree, name))?.line;
    if (!line) return null;
    return this.obtain(tree, [name, line, only], async (prepared) => {
      const { setup, build } = prepared;
      if (name === 'setup' && setup) return setup;
      const built = await build();
      if (name === 'build' && built) return built;
      if (name === 'lint' || name === 'types')
        await warmCheckerCaches(prepared.checkout, name, (base) => this.open(base));
      return name === 'test' ? prepared.test(line, only) : prepared.inspect(line);
    });
  }

  /** Marks a tree whose tests are meant to fail. As for the base, a red result is then kept for later stages. */
  asReference(tree: string): string {
    if (tree !== this.trees.head) this.references.add(tree);
    return tree;
  }

  /** Whether the whole command has been asked for already. */
  hasRun(tree: string, name: CommandName): boolean {
    return this.memos.has(JSON.stringify([tree, name, null]));
  }

  /**
   * Runs some test files with `line`, which is the tree's test command or a runner command. Many suites load the source
   * and not what was built, so they first run without the build. `isEnough` says whether that result stands.
   */
  testFiles(
    tree: string,
    line: string,
    only: readonly string[],
    isEnough: (unbuilt: CommandResult, mayReadBuild: boolean) => boolean,
    options: Pick<TestOptions, 'skipsDocTests' | 'assumed'>,
  ): Promise<CommandResult> {
    return this.obtain(tree, ['test', line, only, options], async (prepared) => {
      const head = await this.checkouts.get(this.trees.head);
      // A build that rewrites committed files would leave the tests other code to load.
      if (prepared.needsBuild && head?.keptCommittedFiles && !this.testsNeedBuild) {
        await prepared.markReady();
        const unbuilt = await prepared.checkout.test(line, only, options);
        if (!head.buildMayServeTests || isEnough(unbuilt, head.testsMayReadBuild)) return unbuilt;
        this.testsNeedBuild = head.testsMayReadBuild;
        await prepared.tidy();
      }
      await prepared.build();
      return prepared.checkout.test(line, only, options);
    });
  }

  /** Runs any other command after set-up and build. */
  shell(tree: string, line: string, { skipsCache, ...options }: ShellOptions = {}): Promise<CommandResult> {
    const run = async ({ checkout, build }: PreparedCheckout): Promise<CommandResult> => {
      await build();
      return checkout.run(line, { ...options, mayListen: !options.downloads });
    };
    const what = ['shell', line, options];
    if (!skipsCache) return this.obtain(tree, what, run);
    return this.once(JSON.stringify([tree, what]), () => this.inCheckout(tree, run));
  }

  /** Runs `work` in a built checkout that holds nothing which earlier commands left. `what` names the work. */
  inFreshState<R extends CommandResult>(
    tree: string,
    what: unknown[],
    work: (checkout: Checkout) => Promise<R>,
  ): Promise<R> {
    return this.obtain(tree, what, async (shared) => {
      await shared.build();
      const prepared = (await shared.tidy()) && !shared.hasChangedOutput ? shared : await this.prepareNew(tree);
      await prepared.build();
      return work(prepared.checkout).finally(() => (prepared === shared ? shared.tidy() : prepared.checkout.close()));
    }) as Promise<R>;
  }

  /** Whether the tree's dependencies could be installed. If not, no other command there means anything. */
  async isSetUp(tree: string): Promise<boolean> {
    const setup = await this.run(tree, 'setup');
    return !setup || succeeded(setup);
  }

  /** A new checkout, without set-up, that only the caller uses. It is removed when this context closes. */
  async open(tree: string): Promise<Checkout> {
    const { project, onto, head } = this.request;
    const commit = tree === this.trees.onto ? onto : tree === this.trees.base ? project.base : head;
    const checkout = await Checkout.open(this.workspace, project, { commit, tree }, this.signal);
    this.opened.push(checkout);
    return checkout;
  }

  /**
   * Like `open`, but set-up has run in the checkout. The first caller gets the one in which the tree's commands ran,
   * without what they left, as it is built and its caches are warm.
   */
  async prepare(tree: string): Promise<PreparedCheckout> {
    const shared = this.request.checker ? undefined : this.checkouts.get(tree);
    if (!shared) return this.prepareNew(tree);
    this.checkouts.delete(tree);
    const used = await shared;
    return (await used.inTurn(() => used.tidy())) ? used : this.prepareNew(tree);
  }

  private async prepareNew(tree: string): Promise<PreparedCheckout> {
    const checkout = await this.open(tree);
    const names = ['setup', 'build', 'types', 'lint', 'test'] as const;
    const [setup, build, ...others] = await Promise.all(names.map((name) => this.command(tree, name)));
    const installed = setup ? await setUp(checkout, setup.line) : null;
    const lines = [build, ...others].flatMap((command) => command?.line ?? []);
    if (!installed || succeeded(installed))
      await provideCompiledDependencies(checkout, lines, (stubs) => this.open(stubs));
    return new PreparedCheckout(checkout, installed, build?.line);
  }

  /** Calls `release` when this context closes. It is for memory that the garbage collector cannot free. */
  atClose(release: () => void): void {
    this.releases.push(release);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.checkouts.values());
    for (const release of this.releases) release();
    for (const checkout of this.opened) await checkout.close();
  }

  private async obtain(
    tree: string,
    what: unknown[],
    run: (prepared: PreparedCheckout) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    const { checks } = this.request.project;
    const before = await Promise.all([this.command(tree, 'setup'), this.command(tree, 'build')]);
    const env = checkEnvironment(this.repo.root, checks.env);
    const copied = checks.copy.map((file) => path.join(this.repo.root, file));
    const tools = this.once(hashOfTools, () => hashOfTools(env.PATH ?? '', copied));
    const key = sha256(JSON.stringify([tree, what, before.map((command) => command?.line), env, checks, tools]));
    const isReference = tree === this.trees.onto || tree === this.trees.base || this.references.has(tree);
    return this.once(key, () => this.passes.obtain(key, isReference, () => this.inCheckout(tree, run)));
  }

  private async inCheckout<T>(tree: string, work: (prepared: PreparedCheckout) => Promise<T>): Promise<T> {
    const pending = this.checkouts.get(tree) ?? this.prepareNew(tree);
    this.checkouts.set(tree, pending);
    const prepared = await pending;
    return prepared.inTurn(() => work(prepared));
  }
}
