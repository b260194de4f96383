import path from 'node:path';
import { isProse } from '../core/checks/file-roles.ts';
import { removeFolder } from '../system/files.ts';
import { fields } from '../system/git/git.ts';
import { PROJECTS } from '../toolchains/index.ts';
import { BuildOutput } from '../workspace/build-output.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { CommandResult } from '../workspace/command-result.ts';

/** Folders of dependencies and build output stay between runs. Their tools know when they are stale. */
export const isToolOutput = (entry: string): boolean =>
  entry.endsWith('/') && PROJECTS.some(({ outputFolders }) => outputFolders?.includes(path.basename(entry)));

const isCompilerOutput = (entry: string): boolean =>
  isToolOutput(entry) && PROJECTS.some(({ compilerFolder }) => compilerFolder === path.basename(entry));

/** How a checkout differs from its tree. */
interface Differences {
  untracked: string[];
  modified: string[];
}

/** A checkout whose set-up has been tried. It builds once, when asked. */
export class PreparedCheckout {
  /** The files and folders that the build added. */
  buildOutput: readonly string[] = [];
  /** False once the build has made nothing but a compiler's output, which the test command makes too. */
  buildMayServeTests = true;
  /** False once the tests have run without reading anything that the build made. */
  testsMayReadBuild = true;
  private output: BuildOutput | null = null;
  private built: Promise<CommandResult | null> | undefined;
  private ready: Differences | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    readonly checkout: Checkout,
    readonly setup: CommandResult | null,
    private readonly buildLine: string | undefined,
  ) {}

  readonly build = (): Promise<CommandResult | null> => {
    this.built ??= this.runBuild();
    return this.built;
  };

  get needsBuild(): boolean {
    return this.buildLine !== undefined && !this.built;
  }

  /** Runs the tests after the build. A run of the whole suite shows whether they need it. */
  async test(line: string, only: readonly string[] | null): Promise<CommandResult> {
    const wasRead = only ? undefined : this.output?.watchReads();
    const ran = await this.checkout.test(line, only);
    if (wasRead) this.testsMayReadBuild = wasRead();
    return ran;
  }

  /** Runs a linter or a type checker. What it fixes is put back, as the tests must see the commit's own code. */
  async inspect(line: string): Promise<CommandResult> {
    const { checkout } = this;
    const ran = await checkout.run(line);
    const fixed = (await this.modified()).filter((file) => !this.ready?.modified.includes(file));
    await checkout.restore(fixed);
    return ran;
  }

  /** Runs `work` once all earlier work in this checkout has ended. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    // The caller gets the error.
    this.last = Promise.allSettled([result]);
    return result;
  }

  /** Notes the state to which `tidy` goes back. The build does so too. */
  async markReady(): Promise<void> {
    this.checkout.markBuilt(null);
    this.ready = await this.differences();
  }

  /** Whether set-up and the build left every committed file as it is, apart from documents. False before the build. */
  get keptCommittedFiles(): boolean {
    return this.ready?.modified.every(isProse) ?? false;
  }

  /** Whether a later command has written among the build's own files, where `tidy` does not look. */
  get hasChangedOutput(): boolean {
    return this.output ? this.output.unchangedPlaces().length < this.output.entries.length : false;
  }

  /** Undoes what later commands wrote. Returns false if it cannot, as the build too edited committed code. */
  async tidy(): Promise<boolean> {
    const { ready, checkout } = this;
    if (!ready) return true;
    const { untracked, modified } = await this.differences();
    if (!this.keptCommittedFiles || !ready.untracked.every((entry) => untracked.includes(entry))) return false;
    for (const entry of untracked) {
      if (!ready.untracked.includes(entry) && !isToolOutput(entry))
        await removeFolder(path.join(checkout.folder, entry));
    }
    await checkout.restore(modified.filter((file) => !ready.modified.includes(file)));
    return true;
  }

  private async runBuild(): Promise<CommandResult | null> {
    const before = this.buildLine ? await this.differences() : null;
    const ran = this.buildLine ? await this.checkout.run(this.buildLine) : null;
    await this.markReady();
    this.buildOutput = this.ready?.untracked.filter((entry) => before && !before.untracked.includes(entry)) ?? [];
    // A compiler's folder is large, and its tests always read it.
    if (!this.buildOutput.some(isToolOutput)) this.output = new BuildOutput(this.checkout.folder, this.buildOutput);
    this.checkout.markBuilt(this.output);
    // The build may also have written in a folder that set-up made, such as node_modules.
    const mayBeBuilt = this.ready?.untracked.filter((entry) => entry.endsWith('/') || this.buildOutput.includes(entry));
    this.buildMayServeTests = !mayBeBuilt?.every(isCompilerOutput);
    return ran && { ...ran, rewrote: this.ready?.modified.filter((file) => !before?.modified.includes(file)) ?? [] };
  }

  private async differences(): Promise<Differences> {
    const [untracked, modified] = await Promise.all([this.checkout.worktree.untracked(), this.modified()]);
    return { untracked, modified };
  }

  private async modified(): Promise<string[]> {
    return fields(await this.checkout.worktree.git(['ls-files', '-z', '--modified']));
  }
}
