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
import { findUnsafeSegment, readWithin } from '../../system/within.ts';
import { type PackageJson, parsePackageJson } from '../../toolchains/javascript/package-json.ts';
import type { Checkout } from '../checkout.ts';
import { versionOf } from '../installed-tools.ts';
import { hashOfInputs } from './files-read.ts';
import { managerOf, steersInstall } from './install-commands.ts';
import { outsideDependencies } from './outside-dependencies.ts';

const FORMAT = 3;
const INSTALLERS = ['node', 'npm', 'pnpm', 'yarn', 'bun'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const isModules = (entry: string): boolean => /(^|\/)node_modules\/?$/.test(entry);

interface Saved {
  entries: string[];
  /** The checkout in which they were installed. */
  origin: string;
  /** The project's files that the install read. An install script may have generated code from them. */
  inputs: string[];
}

/**
 * What an install put into node_modules, for one lockfile and one content of the other files that it read. Other
 * ecosystems have caches of their own, and their environments hold absolute paths. Each checkout gets a copy, never a
 * link, so that nothing written in one reaches another.
 */
export class DependencyCache {
  private constructor(
    /** It holds one folder for each saved install, named by the hash of its inputs. */
    private readonly folder: string,
    private readonly checkout: string,
    private readonly command: string,
    private readonly files: Listing,
    private readonly baseFiles: Listing,
  ) {}

  static async of({ workspace, project, tree, folder }: Checkout, command: string): Promise<DependencyCache> {
    const { repo, sandbox } = workspace;
    const files = await repo.list(tree);
    const declared = [...files].filter(([file]) => steersInstall(file));
    const installers = INSTALLERS.map((name) => versionOf(findProgram(name) ?? name));
    // The caches differ with the sandbox, so what was installed in one is never run outside it.
    const machine = [process.version, process.platform, process.arch, installers, sandbox.caches];
    const key = sha256(JSON.stringify([FORMAT, command, machine, declared])).slice(0, 24);
    // Otherwise tomorrow's install may differ from today's, and this one serves only its run.
    const isPinned =
      declared.some(([file]) => isLockfile(file) && !isTestFile(file)) &&
      (await outsideDependencies(repo, project.base)).length === 0;
    const store = path.join(isPinned ? workspace.cache : workspace.work, 'saved-dependencies', key);
    return new DependencyCache(store, folder, command, files, await repo.list(project.base));
  }

  /** Returns the command that finishes the set-up ('' if none does), or null if nothing is cached. */
  async restore(): Promise<string | null> {
    const { checkout } = this;
    for (const name of listFolder(this.folder)) {
      const saved = parseJson(readIfExists(path.join(this.folder, name, 'saved.json')) ?? '') as Saved | undefined;
      if (!saved || hashOfInputs(saved.inputs, this.files) !== name) continue;
      if (saved.entries.some((entry) => findUnsafeSegment(checkout, entry))) return null;
      for (const [index, entry] of saved.entries.entries()) {
        const target = path.join(checkout, entry);
        fs.mkdirSync(path.dirname(target), { recursive: true });
        await copyTree(path.join(this.folder, name, String(index)), target);
        if (!findUnsafeSegment(checkout, `${entry}/.bin`))
          repointLaunchers(path.join(target, '.bin'), saved.origin, checkout);
      }
      return this.ownInstallScripts(checkout);
    }
    return null;
  }

  /** `created` is everything that the install added to the checkout, and `inputs` is what it read there. */
  async save(created: readonly string[], inputs: string[]): Promise<void> {
    const { checkout } = this;
    const entries = created.filter(isModules).map((entry) => entry.replace(/\/$/, ''));
    // Anything else that it made is not saved, so it has to run each time.
    const isRepeatable = entries.length === created.length || this.ownInstallScripts(checkout) !== '';
    const manifests = [...this.files.keys()].filter((file) => /(^|\/)package\.json$/.test(file) && !isTestFile(file));
    if (entries.length === 0 || !isRepeatable || manifests.some((file) => this.installsSources(checkout, file))) return;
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

  /** Whether what was installed for this package may hold the project's code, which the next commit can change. */
  private installsSources(checkout: string, file: string): boolean {
    const manifest = parsePackageJson(readWithin(checkout, file)) ?? {};
    const isRerun = file === 'package.json' && this.ownInstallScripts(checkout) !== '';
    const runsScripts = !this.command.includes('--ignore-scripts') && installScripts(manifest).length > 0;
    if ((runsScripts && !isRerun) || /"injected":true/.test(JSON.stringify(manifest))) return true;
    // npm links a `file:` folder, and the other managers copy it.
    const needs = Object.entries({ ...Object(manifest.dependencies), ...Object(manifest.devDependencies) });
    return needs.some(([name, source]) => {
      if (!/^(file:|\.\.?\/)(?!.*\.(tgz|tar\.gz)$)/.test(String(source))) return false;
      const places = [path.dirname(file), '.'].map((folder) => path.join(checkout, folder, 'node_modules', name));
      const installed = places.find((place) => fs.existsSync(place));
      return !installed || path.relative(checkout, fs.realpathSync(installed)).includes('node_modules');
    });
  }

  /** An install also runs the project's own scripts, which may build from the sources. */
  private ownInstallScripts(checkout: string): string {
    const manager = managerOf(this.command);
    if (!manager || this.command.includes('--ignore-scripts')) return '';
    const names = installScripts(parsePackageJson(readWithin(checkout, 'package.json')) ?? {});
    return names.map((name) => `${manager} run ${name}`).join(' && ');
  }
}

/** `run install` brings its own pre and post scripts with it. */
const installScripts = ({ scripts = {} }: PackageJson): string[] =>
  INSTALL_SCRIPTS.filter((name) => scripts[name] && !(scripts.install && /^(pre|post)install/.test(name)));

/** pnpm's launchers name the checkout that they were made in, and would load modules from there. */
function repointLaunchers(bin: string, origin: string, checkout: string): void {
  for (const file of listFolder(bin).map((name) => path.join(bin, name))) {
    const text = fs.lstatSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
    if (text.startsWith('#!') && text.includes(origin))
      fs.writeFileSync(
        file,
        text.replaceAll(origin, () => checkout),
      );
  }
}

/** pnpm and Bun install hard links into a store, through which a write would reach the user's own node_modules. */
export async function unshareModules(checkout: string, created: readonly string[]): Promise<void> {
  for (const entry of created.filter(isModules)) {
    const linked = path.resolve(checkout, entry);
    const copy = `${path.resolve(checkout, entry)}.${randomId()}`;
    await copyTree(linked, copy);
    await removeFolder(linked);
    fs.renameSync(copy, linked);
  }
}
