import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Project } from '../core/checks/check.ts';
import { foldersDownTo } from '../core/paths.ts';
import { randomId, removeFolder } from '../system/files.ts';
import type { Repo } from '../system/git/repo.ts';
import { Worktree } from '../system/git/worktree.ts';
import { copyTree } from '../system/process/exec.ts';
import type { ResourceLimits } from '../system/process/resource-limits.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { findUnsafeSegment } from '../system/within.ts';
import { freeSlot, makeWorkFolder, takeSlot } from '../system/work-folder.ts';
import { PROJECTS } from '../toolchains/index.ts';
import type { BuildOutput } from './build-output.ts';
import { type CommandOptions, labelOf, runCommand } from './checkout-command.ts';
import { CheckoutSandbox, type Permissions } from './checkout-sandbox.ts';
import { CheckoutTests, type TestOptions } from './checkout-tests.ts';
import type { CommandResult } from './command-result.ts';
import { checkEnvironment, inCheckout } from './environment.ts';
import { sandboxForTree } from './setup/change-caches.ts';
import { hostsForDownloads, type NetworkSettings } from './setup/closed-network.ts';
import { provideOutsideDependencies } from './setup/outside-dependencies.ts';
import { takeBack } from './setup/spare-copies.ts';

/** The places on this machine that checks use. */
export interface Workspace extends NetworkSettings {
  /** Scratch space, outside the user's checkout. */
  work: string;
  /** Where running processes are noted. */
  pidDir: string;
  /** Takes the secrets out of what commands print. */
  mask: (text: string) => string;
  limits?: ResourceLimits;
  /** The checkout is set up for an agent to work in, so it uses the agents' caches. */
  isForAgent?: boolean;
  /** For an agent: the checks' caches. It cannot write there, but may get a copy of what was installed with them. */
  cachesOfChecks?: string;
  /** Where screenshots and traces are kept. Without it, only their hashes are. */
  runFolder?: string;
}

async function isCachedByPath(repo: Repo, tree: string): Promise<boolean> {
  const manifests = PROJECTS.flatMap((support) => (support.cachesByPath ? support.manifests : []));
  return [...(await repo.list(tree)).keys()].some((file) => manifests.includes(path.basename(file)));
}

/** A clean checkout of one tree, in which the project's commands run. */
export class Checkout {
  /** A set-up that was skipped. It runs after all if a command fails and prints that it lacks a download. */
  postponedSetup: { isMissedIn: RegExp; run(): Promise<unknown> } | null = null;
  /** What the proxy has seen of its commands. */
  readonly hosts = { reached: new Set<string>(), refused: new Set<string>() };
  /** The tree that `switchTo` has put in place of its own. */
  private switchedTo: string | undefined;
  private ownSandbox: CheckoutSandbox | undefined;
  private isClosed = false;
  private builtMs = Date.now();
  private buildOutput: BuildOutput | null = null;
  private readonly restored: string[] = [];
  private tests: CheckoutTests | undefined;

  private constructor(
    readonly worktree: Worktree,
    readonly tree: string,
    private readonly commit: string,
    readonly workspace: Workspace,
    readonly project: Project,
    /** The folders of the dependencies that lie outside the repository. */
    readonly outside: string[],
    readonly signal: AbortSignal,
  ) {}

  static async open(
    workspace: Workspace,
    project: Project,
    { name, commit, tree = commit }: { name?: string; commit: string; tree?: string },
    signal: AbortSignal,
  ): Promise<Checkout> {
    const work = makeWorkFolder(workspace.work);
    const outside = await provideOutsideDependencies(workspace.repo, project.base, work);
    const { repo, isForAgent } = workspace;
    const sandbox = isForAgent ? workspace.sandbox : await sandboxForTree(repo, workspace.sandbox, project, tree);
    // The copies of outside dependencies lie in `work`, and must be beside the checkout.
    const keepsPath = !name && outside.length === 0 && (await isCachedByPath(workspace.repo, tree));
    const folder = keepsPath ? path.join(takeSlot(work), 'check') : path.join(work, name ?? `check-${randomId()}`);
    const worktree = await Worktree.create(workspace.repo, folder, commit, tree);
    const checkout = new Checkout(worktree, tree, commit, { ...workspace, sandbox }, project, outside, signal);
    await checkout.copyNamedFiles();
    return checkout;
  }

  /** A new checkout of the base, which the caller closes. */
  openBase(sandbox: Sandbox): Promise<Checkout> {
    return Checkout.open({ ...this.workspace, sandbox }, this.project, { commit: this.project.base }, this.signal);
  }

  /** The hosts that a download here may reach, or null if its network is open. */
  allowedHosts(): Promise<string[] | null> {
    return hostsForDownloads(this.workspace, this.project, this.switchedTo ?? this.tree);
  }

  get isOfBase(): boolean {
    return this.commit === this.project.base && !this.switchedTo;
  }

  /** Makes it a fresh checkout of another tree. Of its untracked files and folders, only the `kept` ones stay. */
  async switchTo(tree: string, kept: readonly string[]): Promise<void> {
    const old = `${this.folder}.old`;
    await removeFolder(old);
    fs.renameSync(this.folder, old);
    await Worktree.create(this.workspace.repo, this.folder, this.commit, tree);
    this.switchedTo = tree;
    for (const entry of kept) {
      const target = path.resolve(this.folder, entry);
      const isInPlace =
        !findUnsafeSegment(old, path.dirname(entry)) &&
        !findUnsafeSegment(this.folder, entry) &&
        !fs.existsSync(target);
      if (!isInPlace || !fs.lstatSync(path.resolve(old, entry), { throwIfNoEntry: false })) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.renameSync(path.resolve(old, entry), target);
    }
    await removeFolder(old);
    await this.copyNamedFiles();
    this.tests = undefined;
  }

  /** Copies the files of `checks.copy` from the user's checkout. */
  private async copyNamedFiles(): Promise<void> {
    for (const file of this.project.checks.copy) {
      const source = path.join(this.workspace.repo.root, file);
      const target = path.join(this.folder, file);
      if (!fs.existsSync(source) || findUnsafeSegment(this.folder, file) || fs.existsSync(target)) continue;
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await copyTree(fs.realpathSync(source), target);
    }
  }

  /** Notes that set-up and the build have ended. What they wrote is in every checkout of this tree. */
  markBuilt(output: BuildOutput | null): void {
    // A file's time has fractions of a millisecond, and `Date.now()` rounds down.
    this.builtMs = Date.now() + 1;
    this.buildOutput = output;
  }

  /** When set-up and the build ended, and the places that they, or Loki, have written. */
  get built(): { ms: number; places: string[] } {
    return { ms: this.builtMs, places: [...(this.buildOutput?.unchangedPlaces() ?? []), ...this.restored] };
  }

  /** Undoes the edits to these committed files. */
  async restore(files: readonly string[]): Promise<void> {
    if (files.length > 0) await this.worktree.git(['checkout-index', '-fuz', '--stdin'], `${files.join('\0')}\0`);
    this.restored.push(...files.map((file) => path.join(this.folder, file)));
  }

  get folder(): string {
    return this.worktree.folder;
  }

  /** The folder of the caches that only this checkout's commands use. It exists only with a sandbox. */
  get ownCaches(): string {
    return this.sandbox.ownCaches;
  }

  /** Where Loki may write one of the checkout's files. A link that a command put in the way is removed. */
  writablePath(file: string): string {
    const place = path.join(this.folder, file);
    const inTheWay = findUnsafeSegment(this.folder, file);
    if (inTheWay) fs.rmSync(inTheWay);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    if (inTheWay) fs.writeFileSync(place, '');
    return place;
  }

  /** Removes the commands' private home. The checkout stays. */
  async removeHome(): Promise<void> {
    await this.ownSandbox?.remove();
    this.ownSandbox = undefined;
  }

  async close(): Promise<void> {
    // By a second call, the folder's path may be another checkout's.
    if (this.isClosed) return;
    this.isClosed = true;
    await takeBack(this.folder);
    await Promise.all([this.removeHome(), this.worktree.remove()]);
    await freeSlot(path.dirname(this.folder));
  }

  /** Runs a command and hands over each line that it prints, on either stream, however many there are. */
  async read(command: string, onLine: (line: string) => void): Promise<CommandResult> {
    return {
      ...(await this.run(`exec 2>&1\n${command}`, { onLine, mayListen: true, label: labelOf(this, command) })),
      command,
    };
  }

  async run(command: string, options: CommandOptions = {}): Promise<CommandResult> {
    const ran = await runCommand(this, command, options);
    const setup = this.postponedSetup;
    if (ran.exitCode === 0 || !setup?.isMissedIn.test(ran.output)) return ran;
    this.postponedSetup = null;
    await setup.run();
    return runCommand(this, command, options);
  }

  /** Runs the test command and collects each test's result. */
  test(command: string, only: readonly string[] | null = null, extra: TestOptions = {}): Promise<CommandResult> {
    this.tests ??= new CheckoutTests(this);
    return this.tests.run(command, only, extra);
  }

  get sandbox(): CheckoutSandbox {
    const { sandbox, repo, isForAgent = false } = this.workspace;
    this.ownSandbox ??= new CheckoutSandbox(sandbox, this.folder, repo.root, this.project.checks, isForAgent);
    return this.ownSandbox;
  }

  environment(permissions: Permissions): Record<string, string | undefined> {
    const { root } = this.workspace.repo;
    const env = checkEnvironment(root, this.project.checks.env, this.sandbox.variables(permissions));
    return this.withTools(env, permissions.logins ?? false);
  }

  /** Only the variables that make a command use this checkout's code and programs. None of `checks.env` is among them. */
  toolVariables(): Record<string, string | undefined> {
    const { PWD: _, ...variables } = this.withTools(
      { PATH: checkEnvironment(this.workspace.repo.root, []).PATH },
      false,
    );
    return variables;
  }

  private withTools(env: Record<string, string | undefined>, hasLogins: boolean): Record<string, string | undefined> {
    const projects = foldersDownTo(this.project.folder).reverse();
    return inCheckout(env, { checkout: this.folder, original: this.workspace.repo.root, projects }, hasLogins);
  }

  /** Takes out colours, and makes the checkout's paths relative, as its folder is gone by the time anyone reads the text. */
  plain(text: string): string {
    return stripVTControlCharacters(text)
      .replaceAll(`file://${this.folder}/`, '')
      .replaceAll(`${this.folder}/`, '')
      .replaceAll(`${this.folder}.user`, '~')
      .replaceAll(this.folder, '.');
  }
}
