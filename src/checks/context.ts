import path from 'node:path';
import type { CheckRequest } from '../core/checks/check.ts';
import type { CommandName } from '../core/config/config.ts';
import { sha256 } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { type Command, commandFor } from '../toolchains/commands.ts';
import { Checkout, type CommandOptions, type Workspace } from '../workspace/checkout.ts';
import { type CommandResult, succeeded } from '../workspace/command-result.ts';
import { checkEnvironment } from '../workspace/environment.ts';
import { hashOfTools } from '../workspace/installed-tools.ts';
import type { PassCache } from '../workspace/pass-cache.ts';
import { setUp } from '../workspace/setup/set-up.ts';
import { focusOf } from './change/test-selection.ts';

/** A checkout whose set-up has been tried. It builds once, when asked. */
interface Prepared {
  checkout: Checkout;
  setup: CommandResult | null;
  build(): Promise<CommandResult | null>;
}

interface ShellOptions extends Pick<CommandOptions, 'downloads' | 'label' | 'timeoutMs' | 'keepsStreams'> {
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
  private readonly checkouts = new Map<string, Promise<Prepared>>();
  private readonly opened: Checkout[] = [];
  private readonly releases: (() => void)[] = [];
  private readonly memos = new Map<unknown, unknown>();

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
    return this.once(JSON.stringify([tree, name, only]), () => this.runFocused(tree, name, only));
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
    return this.obtain(tree, [name, line, only], async ({ checkout, setup, build }) => {
      if (name === 'setup' && setup) return setup;
      const built = await build();
      if (name === 'build' && built) return built;
      return name === 'test' ? checkout.test(line, only) : checkout.run(line);
    });
  }

  /** Runs any other command after set-up and build. */
  shell(tree: string, line: string, { skipsCache, ...options }: ShellOptions = {}): Promise<CommandResult> {
    const run = async ({ checkout, build }: Prepared): Promise<CommandResult> => {
      await build();
      return checkout.run(line, { ...options, mayListen: !options.downloads });
    };
    const what = ['shell', line, options];
    if (!skipsCache) return this.obtain(tree, what, run);
    return this.once(JSON.stringify([tree, what]), () => this.prepared(tree).then(run));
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

  /** Like `open`, but set-up has run in the checkout. */
  async prepare(tree: string): Promise<Prepared> {
    const checkout = await this.open(tree);
    const [setup, build] = await Promise.all([this.command(tree, 'setup'), this.command(tree, 'build')]);
    return {
      checkout,
      setup: setup && (await setUp(checkout, setup.line)),
      build: () =>
        this.once(checkout, async () => {
          const built = build && (await checkout.run(build.line));
          checkout.markBuilt();
          return built;
        }),
    };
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
    run: (prepared: Prepared) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    const { checks } = this.request.project;
    const before = await Promise.all([this.command(tree, 'setup'), this.command(tree, 'build')]);
    const env = checkEnvironment(this.repo.root, checks.env);
    const copied = checks.copy.map((file) => path.join(this.repo.root, file));
    const tools = this.once(hashOfTools, () => hashOfTools(env.PATH ?? '', copied));
    const key = sha256(JSON.stringify([tree, what, before.map((command) => command?.line), env, checks, tools]));
    const isReference = tree === this.trees.onto || tree === this.trees.base;
    return this.once(key, () => this.passes.obtain(key, isReference, async () => run(await this.prepared(tree))));
  }

  private prepared(tree: string): Promise<Prepared> {
    const prepared = this.checkouts.get(tree) ?? this.prepare(tree);
    this.checkouts.set(tree, prepared);
    return prepared;
  }
}
