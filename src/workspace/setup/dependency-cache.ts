import fs from 'node:fs';
import path from 'node:path';
import { isLockfile, isTestFile } from '../../core/checks/file-roles.ts';
import { hasCode } from '../../system/errors.ts';
import {
  findProgram,
  listFolder,
  parseJson,
  randomId,
  readIfExists,
  removeFolder,
  sha256,
  writeFile,
} from '../../system/files.ts';
import type { Listing } from '../../system/git/repo.ts';
import { copyTree } from '../../system/process/exec.ts';
import { findUnsafeSegment } from '../../system/within.ts';
import type { InstallCopying } from '../../toolchains/project.ts';
import type { Checkout } from '../checkout.ts';
import { versionOf } from '../installed-tools.ts';
import { hashOfInputs } from './files-read.ts';
import { steersInstall } from './install-support.ts';
import { outsideDependencies } from './outside-dependencies.ts';
import { lend } from './spare-copies.ts';

const FORMAT = 3;

interface Saved {
  entries: string[];
  /** The checkout in which they were installed. */
  origin: string;
  /** The project's files that the install read. An install script may have generated code from them. */
  inputs: string[];
}

/**
 * The packages that an install put into a checkout, for one lockfile and one content of the other files that it read.
 * Each checkout gets a copy of its own, never a link, so that nothing written in one reaches another.
 */
export class DependencyCache {
  private constructor(
    /** It holds one folder for each saved install, named by the hash of its inputs. */
    private readonly folder: string,
    private readonly spares: string,
    private readonly checkout: string,
    private readonly command: string,
    private readonly copying: InstallCopying,
    private readonly files: Listing,
    private readonly baseFiles: Listing,
  ) {}

  static async of(
    { workspace, project, tree, folder }: Checkout,
    command: string,
    copying: InstallCopying,
  ): Promise<DependencyCache> {
    const { repo, sandbox } = workspace;
    const files = await repo.list(tree);
    const declared = [...files].filter(([file]) => steersInstall(file));
    const installers = copying.programs.map((name) => versionOf(findProgram(name) ?? name));
    // The caches differ with the sandbox, so what was installed in one is never run outside it.
    const machine = [process.version, process.platform, process.arch, installers, sandbox.caches];
    const key = sha256(JSON.stringify([FORMAT, command, machine, declared])).slice(0, 24);
    // An install that is not pinned may give other packages tomorrow, so it is saved only for this run.
    const isPinned =
      declared.some(([file]) => isLockfile(file) && !isTestFile(file)) &&
      (copying.isPinned?.(command, [...files.keys()]) ?? true) &&
      (await outsideDependencies(repo, project.base)).length === 0;
    const place = isPinned ? workspace.cache : workspace.work;
    const [store, spares] = [path.join(place, 'saved-dependencies', key), path.join(place, 'spare-copies')];
    return new DependencyCache(store, spares, folder, command, copying, files, await repo.list(project.base));
  }

  /** Returns the command that finishes the set-up ('' if none does), or null if nothing is cached. */
  async restore(): Promise<string | null> {
    const { checkout } = this;
    for (const name of listFolder(this.folder)) {
      const saved = parseJson(readIfExists(path.join(this.folder, name, 'saved.json')) ?? '') as Saved | undefined;
      if (!saved || hashOfInputs(saved.inputs, this.files) !== name) continue;
      if (saved.entries.some((entry) => findUnsafeSegment(checkout, entry))) return null;
      await lend({ original: path.join(this.folder, name), entries: saved.entries, spares: this.spares }, checkout);
      for (const entry of saved.entries) this.copying.relocate(entry, saved.origin, checkout);
      return this.commandAfterCopy();
    }
    return null;
  }

  /** `created` is everything that the install added to the checkout, and `inputs` is what it read there. */
  async save(created: readonly string[], inputs: string[]): Promise<void> {
    const { checkout } = this;
    const entries = this.installedAmong(created);
    // Anything else that it made is not saved, so it has to run each time.
    const isRepeatable = entries.length === created.length || this.commandAfterCopy() !== '';
    if (entries.length === 0 || !isRepeatable) return;
    if (this.copying.holdsProjectCode(this.command, checkout, [...this.files.keys()])) return;
    // An install that read sources which the change has edited would fit no other commit, and only fill the disk.
    const sources = inputs.filter((entry) => !steersInstall(entry) && !entry.endsWith('/'));
    if (hashOfInputs(sources, this.files) !== hashOfInputs(sources, this.baseFiles)) return;
    const folder = path.join(this.folder, hashOfInputs(inputs, this.files));
    const draft = `${folder}.${randomId()}.tmp`;
    try {
      writeFile(path.join(draft, 'saved.json'), JSON.stringify({ entries, origin: checkout, inputs } satisfies Saved));
      for (const [index, entry] of entries.entries())
        await copyTree(path.join(checkout, entry), path.join(draft, String(index)));
      fs.renameSync(draft, folder);
    } catch (error) {
      // Another task saved the same dependencies first.
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    } finally {
      await removeFolder(draft);
    }
  }

  /** Replaces hard links into a store with copies. A write through one would reach the user's own projects. */
  async unshare(created: readonly string[]): Promise<void> {
    if (!this.copying.linksToStore(this.command)) return;
    for (const entry of this.installedAmong(created)) {
      const linked = path.resolve(this.checkout, entry);
      const copy = `${linked}.${randomId()}`;
      await copyTree(linked, copy);
      await removeFolder(linked);
      fs.renameSync(copy, linked);
    }
  }

  private installedAmong(created: readonly string[]): string[] {
    return created
      .map((entry) => entry.replace(/\/$/, ''))
      .filter((entry) => path.basename(entry) === this.copying.folder || this.copying.otherFolders?.test(entry));
  }

  private commandAfterCopy(): string {
    return this.copying.commandAfterCopy(this.command, this.checkout);
  }
}
