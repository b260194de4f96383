import fs from 'node:fs';
import path from 'node:path';
import { isLockfile, isManifest } from '../core/file-roles.ts';
import { hasCode } from '../system/errors.ts';
import { copyTree } from '../system/exec.ts';
import { parseJson, randomId, readIfExists, removeFolder, sha256, writeFile } from '../system/files.ts';
import type { Listing } from '../system/repo.ts';
import { parsePackageJson } from './package-json.ts';

const PLAIN_INSTALL = /^(npm|pnpm|yarn|bun)( (ci|install|i))?( --[\w=-]+)*$/;
const STEERS_INSTALL = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|patches\/.*|.*\.tgz)$/;
const isModules = (entry: string): boolean => /(^|\/)node_modules\/?$/.test(entry);

/**
 * What `setup` installed for one lockfile. Only node_modules folders are kept: other ecosystems have
 * caches of their own, and their environments hold absolute paths. Each checkout gets a copy, never
 * a link, so that nothing written in one reaches another.
 */
export class DependencyCache {
  private readonly folder: string;

  constructor(
    cache: string,
    private readonly command: string,
    files: Listing,
  ) {
    const words = command.split(/\s+/).map((word) => word.replace(/^\.\//, ''));
    const matters = (file: string): boolean =>
      isManifest(file) || isLockfile(file) || STEERS_INSTALL.test(file) || words.includes(file);
    const inputs = [...files].filter(([file]) => matters(file));
    const key = sha256(JSON.stringify([command, process.version, process.platform, process.arch, inputs]));
    this.folder = path.join(cache, 'dependencies', key.slice(0, 24));
  }

  /** Returns the command that finishes the set-up ('' if none does), or null if nothing is cached. */
  async restore(checkout: string): Promise<string | null> {
    const entries = parseJson(readIfExists(path.join(this.folder, 'entries.json')) ?? '') as string[] | undefined;
    if (!entries) return null;
    for (const [index, entry] of entries.entries()) {
      const target = path.join(checkout, entry);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      await copyTree(path.join(this.folder, String(index)), target);
    }
    return this.ownInstallScripts(checkout);
  }

  /** `created` is everything that `setup` added to the checkout. */
  async save(checkout: string, created: readonly string[]): Promise<void> {
    const entries = created.filter(isModules).map((entry) => entry.replace(/\/$/, ''));
    // Anything else that it made may depend on the sources, so it has to run each time.
    const isRepeatable = entries.length === created.length || this.ownInstallScripts(checkout) !== '';
    if (entries.length === 0 || !isRepeatable) return;
    const draft = `${this.folder}.${randomId()}.tmp`;
    try {
      writeFile(path.join(draft, 'entries.json'), JSON.stringify(entries));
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

  /** An install also runs the project's own scripts, which may build from the sources. */
  private ownInstallScripts(checkout: string): string {
    const manager = PLAIN_INSTALL.exec(this.command)?.[1];
    if (!manager || this.command.includes('--ignore-scripts')) return '';
    const scripts = parsePackageJson(readIfExists(path.join(checkout, 'package.json')))?.scripts ?? {};
    const names = ['postinstall', 'prepare'].filter((name) => scripts[name]);
    return names.map((name) => `${manager} run ${name}`).join(' && ');
  }
}
