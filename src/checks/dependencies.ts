import fs from 'node:fs';
import path from 'node:path';
import { isLockfile, isManifest, isTestFile } from '../core/file-roles.ts';
import { hasCode } from '../system/errors.ts';
import { copyTree } from '../system/exec.ts';
import { listFolder, parseJson, randomId, readIfExists, removeFolder, sha256, writeFile } from '../system/files.ts';
import type { Listing } from '../system/repo.ts';
import { detour, readWithin } from '../system/within.ts';
import { type PackageJson, parsePackageJson } from './package-json.ts';

const FORMAT = 2;
const PLAIN_INSTALL = /^(npm|pnpm|yarn|bun)( (ci|install|i))?( --[\w=-]+)*$/;
const MORE_INSTALL = /^\(?(cd \S+|(npm|pnpm|yarn|bun)( .*)? (ci|install|i)( .*)?|yarn)\)?$/;
const STEERS_INSTALL =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.cjs|bunfig\.toml|patches\/.*|.*\.(tgz|tar\.gz|prisma))$/;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const isModules = (entry: string): boolean => /(^|\/)node_modules\/?$/.test(entry);

/**
 * A set-up command as its install, and what follows that. The rest may generate from the sources into node_modules, so it
 * is not cached. A rest that only installs more, or that the shell would bind otherwise, stays with the install.
 */
export function stepsOfSetup(command: string): [install: string, rest?: string] {
  const [install = '', ...later] = command.split(' && ');
  const isOneStep =
    !PLAIN_INSTALL.test(install) || /[|;\n]/.test(command) || later.every((step) => MORE_INSTALL.test(step));
  return isOneStep ? [command] : [install, later.join(' && ')];
}

interface Saved {
  entries: string[];
  /** The checkout in which they were installed. */
  origin: string;
}

/**
 * What `setup` installed for one lockfile. Only node_modules folders are kept: other ecosystems have
 * caches of their own, and their environments hold absolute paths. Each checkout gets a copy, never
 * a link, so that nothing written in one reaches another.
 */
export class DependencyCache {
  private readonly folder: string;
  private readonly manifests: string[];

  constructor(
    cache: string,
    private readonly command: string,
    files: Listing,
    /** What was installed in a sandbox is never run outside one. */
    sandbox: string | null,
  ) {
    const words = command.split(/\s+/).map((word) => word.replace(/^\.\//, ''));
    const matters = (file: string): boolean =>
      isManifest(file) || isLockfile(file) || STEERS_INSTALL.test(file) || words.includes(file);
    this.manifests = [...files.keys()].filter((file) => path.basename(file) === 'package.json' && !isTestFile(file));
    const inputs = [...files].filter(([file]) => matters(file));
    const machine = [process.version, process.platform, process.arch, sandbox];
    const key = sha256(JSON.stringify([FORMAT, command, machine, inputs]));
    this.folder = path.join(cache, 'dependencies', key.slice(0, 24));
  }

  /** Returns the command that finishes the set-up ('' if none does), or null if nothing is cached. */
  async restore(checkout: string): Promise<string | null> {
    const saved = parseJson(readIfExists(path.join(this.folder, 'saved.json')) ?? '') as Saved | undefined;
    if (!saved) return null;
    const { entries, origin } = saved;
    if (entries.some((entry) => detour(checkout, entry))) return null;
    for (const [index, entry] of entries.entries()) {
      const target = path.join(checkout, entry);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await copyTree(path.join(this.folder, String(index)), target);
      if (!detour(checkout, `${entry}/.bin`)) repointLaunchers(path.join(target, '.bin'), origin, checkout);
    }
    return this.ownInstallScripts(checkout);
  }

  /** `created` is everything that `setup` added to the checkout. */
  async save(checkout: string, created: readonly string[]): Promise<void> {
    const entries = created.filter(isModules).map((entry) => entry.replace(/\/$/, ''));
    // Anything else that it made may depend on the sources, so it has to run each time.
    const isRepeatable = entries.length === created.length || this.ownInstallScripts(checkout) !== '';
    if (entries.length === 0 || !isRepeatable || this.manifests.some((file) => this.installsSources(checkout, file)))
      return;
    const draft = `${this.folder}.${randomId()}.tmp`;
    try {
      writeFile(path.join(draft, 'saved.json'), JSON.stringify({ entries, origin: checkout } satisfies Saved));
      for (const [index, entry] of entries.entries())
        await copyTree(path.join(checkout, entry), path.join(draft, String(index)));
      fs.renameSync(draft, this.folder);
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
    const manager = PLAIN_INSTALL.exec(this.command)?.[1];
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
    const [linked, copy] = [path.resolve(checkout, entry), `${path.resolve(checkout, entry)}.${randomId()}`];
    await copyTree(linked, copy);
    await removeFolder(linked);
    fs.renameSync(copy, linked);
  }
}
