import fs from 'node:fs';
import path from 'node:path';
import { isLockfile, isTestFile } from '../../core/checks/file-roles.ts';
import {
  findProgram,
  listFolder,
  parseJson,
  publishFolder,
  randomId,
  readIfExists,
  removeFolder,
  sha256,
  writeFile,
} from '../../system/files.ts';
import { copyTree } from '../../system/process/exec.ts';
import { findUnsafeSegment } from '../../system/within.ts';
import type { InstallCopying, UpdateCheck } from '../../toolchains/project.ts';
import type { Checkout } from '../checkout.ts';
import { succeeded } from '../command-result.ts';
import { hasOtherDownloads } from '../home/caches.ts';
import { versionOf } from '../installed-tools.ts';
import { hashOfUsedInputs, usedInputs } from './install-inputs.ts';
import { steersInstall } from './install-support.ts';
import { outsideDependencies } from './outside-dependencies.ts';
import { discard, giveUpLoans, lend } from './spare-copies.ts';
import { markUsed, removeUnused } from './unused.ts';

const FORMAT = 4;

interface Saved {
  entries: string[];
  /** The checkout in which they were installed. */
  origin: string;
  /** The project's files that the install read. An install script may have generated code from them. */
  inputs: string[];
}

const installsIn = (store: string): string[] => listFolder(store).map((name) => path.join(store, name));

/**
 * The packages that an install put into a checkout, for one lockfile and one content of the other files that it read.
 * Each checkout gets a copy of its own, never a link, so that nothing written in one reaches another.
 */
export class DependencyCache {
  private constructor(
    /** It holds one folder for each saved install, named by the hash of its inputs. */
    private readonly folder: string,
    /** For an agent: the same folder of the checks. It only takes copies from there. */
    private readonly folderOfChecks: string | null,
    private readonly spares: string,
    private readonly checkout: Checkout,
    private readonly command: string,
    private readonly copying: InstallCopying,
    /** Asks whether newer versions are out, once in each run. Null for a pinned install, or one that Loki cannot check. */
    private readonly updateCheck: UpdateCheck | null,
  ) {}

  static async of(checkout: Checkout, command: string, copying: InstallCopying): Promise<DependencyCache> {
    const { workspace, project, tree } = checkout;
    const { repo, sandbox, cachesOfChecks } = workspace;
    const files = await repo.list(tree);
    const declared = [...files].filter(([file]) => steersInstall(file));
    const installers = copying.programs.map((name) => versionOf(findProgram(name) ?? name));
    const isPinned =
      declared.some(([file]) => isLockfile(file) && !isTestFile(file)) &&
      (copying.isPinned?.(command, [...files.keys()]) ?? true);
    // An install that is not pinned may give other packages tomorrow. Unless Loki can ask, it is saved only for this run.
    const updateCheck = isPinned ? null : (copying.updateCheck?.(command, checkout.folder) ?? null);
    const isLasting = (isPinned || updateCheck) && (await outsideDependencies(repo, project.base)).length === 0;
    const place = isLasting ? workspace.cache : workspace.work;
    // The caches differ with the sandbox, so what was installed in one is never run outside it.
    const storeOf = (caches: string): string => {
      const machine = [process.version, process.platform, process.arch, installers, caches];
      const key = sha256(JSON.stringify([FORMAT, command, machine, declared])).slice(0, 24);
      return path.join(place, 'saved-dependencies', key);
    };
    const standsAlone = cachesOfChecks && !copying.refersToCaches(command) && !hasOtherDownloads(cachesOfChecks);
    const ofChecks = standsAlone ? storeOf(cachesOfChecks) : null;
    return new DependencyCache(
      storeOf(sandbox.caches),
      ofChecks,
      path.join(place, 'spare-copies'),
      checkout,
      command,
      copying,
      updateCheck,
    );
  }

  /** Returns the command that finishes the set-up ('' if none does), or null if nothing is cached. */
  async restore(): Promise<string | null> {
    const { folder: checkout, tree } = this.checkout;
    const network = await this.networkSuffix();
    // An agent's checkout must not be the one that says whether the checks' install is up to date.
    const ofChecks = this.folderOfChecks
      ? installsIn(this.folderOfChecks).filter((one) => this.isKnownCurrent(one))
      : [];
    for (const original of [...ofChecks, ...installsIn(this.folder)]) {
      const saved = parseJson(readIfExists(path.join(original, 'saved.json')) ?? '') as Saved | undefined;
      const hash = saved && (await this.hashOf(saved.inputs, tree));
      if (!saved || ![hash, `${hash}${network}`].includes(path.basename(original))) continue;
      if (saved.entries.some((entry) => findUnsafeSegment(checkout, entry))) return null;
      markUsed(path.dirname(original));
      await lend({ original, entries: saved.entries, spares: this.spares }, checkout);
      for (const entry of saved.entries) this.copying.relocate(entry, saved.origin, checkout);
      if (await this.isUpToDate(original)) return this.commandAfterCopy();
      await giveUpLoans(checkout);
      await discard(original);
      return null;
    }
    return null;
  }

  /** `created` is everything that the install added to the checkout, and `read` is what it read there. */
  async save(created: readonly string[], read: readonly string[]): Promise<void> {
    const { folder: checkout, tree, project, workspace } = this.checkout;
    const entries = this.installedAmong(created);
    // Anything else that it made is not saved, so it has to run each time.
    const isRepeatable = entries.length === created.length || this.commandAfterCopy() !== '';
    if (entries.length === 0 || !isRepeatable) return;
    if (this.copying.holdsProjectCode(this.command, checkout, [...(await workspace.repo.list(tree)).keys()])) return;
    const inputs = usedInputs(read, this.copying);
    // An install that used sources which the change has edited would fit no other commit, and only fill the disk.
    const sources = inputs.filter((entry) => !steersInstall(entry) && !entry.endsWith('/'));
    if ((await this.hashOf(sources, tree)) !== (await this.hashOf(sources, project.base))) return;
    const folder = path.join(this.folder, (await this.hashOf(inputs, tree)) + (await this.networkSuffix()));
    await publishFolder(folder, async (draft) => {
      writeFile(path.join(draft, 'saved.json'), JSON.stringify({ entries, origin: checkout, inputs } satisfies Saved));
      for (const [index, entry] of entries.entries())
        await copyTree(path.join(checkout, entry), path.join(draft, String(index)));
    });
    writeFile(this.checkedMark(folder), '');
    await removeUnused(path.dirname(this.folder));
  }

  /** Replaces hard links into a store with copies. A write through one would reach the user's own projects. */
  async unshare(created: readonly string[]): Promise<void> {
    if (!this.copying.linksToStore(this.command)) return;
    for (const entry of this.installedAmong(created)) {
      const linked = path.resolve(this.checkout.folder, entry);
      const copy = `${linked}.${randomId()}`;
      await copyTree(linked, copy);
      await removeFolder(linked);
      fs.renameSync(copy, linked);
    }
  }

  private isKnownCurrent(original: string): boolean {
    return !this.updateCheck || fs.existsSync(this.checkedMark(original));
  }

  private async isUpToDate(original: string): Promise<boolean> {
    if (!this.updateCheck || this.isKnownCurrent(original)) return true;
    const options = { downloads: true, keepsStreams: true, label: 'a check for newer dependencies' };
    const ran = await this.checkout.run(this.updateCheck.command, options);
    if (!succeeded(ran) || !this.updateCheck.findsNone(ran.streams?.stdout ?? '')) return false;
    writeFile(this.checkedMark(original), '');
    return true;
  }

  /** A file that says that this run has made or checked the saved install. */
  private checkedMark(original: string): string {
    return path.join(this.checkout.workspace.work, 'checked-installs', sha256(original).slice(0, 24));
  }

  /** With a closed network an install may leave out an optional download, so it serves only those with the same hosts. */
  private async networkSuffix(): Promise<string> {
    const hosts = await this.checkout.allowedHosts();
    return hosts ? `-${sha256(hosts.join()).slice(0, 12)}` : '';
  }

  private hashOf(inputs: readonly string[], tree: string): Promise<string> {
    return hashOfUsedInputs(this.checkout.workspace.repo, tree, inputs, this.copying);
  }

  private installedAmong(created: readonly string[]): string[] {
    return created
      .map((entry) => entry.replace(/\/$/, ''))
      .filter((entry) => path.basename(entry) === this.copying.folder || this.copying.otherOutput?.test(entry));
  }

  private commandAfterCopy(): string {
    return this.copying.commandAfterCopy(this.command, this.checkout.folder);
  }
}
