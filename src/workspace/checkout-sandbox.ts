import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Config } from '../core/config/config.ts';
import { link, removeFolder } from '../system/files.ts';
import { compilerCaches, shareTrustedCaches } from '../system/sandbox/caches.ts';
import { isWithin } from '../system/sandbox/layout.ts';
import { FIXED_HOME, type Sandbox } from '../system/sandbox/sandbox.ts';
import { removeHome } from '../system/sandbox/short-temp.ts';
import { expandHome } from '../system/sandbox/user-folders.ts';
import { findUnsafeSegment } from '../system/within.ts';
import { MACHINE_NEEDS } from '../toolchains/index.ts';
import { cacheVariables, linkCompilerCaches, makePrivateCaches, sharedCacheVariables } from './home/caches.ts';
import { createHome } from './home/private-home.ts';
import { copySettings, variablesWithoutLogins } from './home/registries.ts';

const AT_FIXED_PATH = MACHINE_NEEDS.flatMap(({ environment }) => environment?.atFixedPath ?? []);

/** What one command may use beyond its checkout and its home. */
export interface Permissions {
  /** The network, and the right to write in the caches that other checkouts use. */
  downloads?: boolean;
  /** The logins for the user's registries. Only a checkout that holds none of the change's code may get them. */
  logins?: boolean;
  writable?: string[];
  readable?: string[];
  /** Closes the network, except for these ports of this machine. */
  ports?: number[];
}

/** Paths from loki.yaml, which start at the repository's root or with `~`. */
export const configuredPaths = (root: string, paths: readonly string[] = []): string[] =>
  paths.map((place) => path.resolve(root, expandHome(place)));

/** The sandbox around one checkout's commands, with the private home that they share. */
export class CheckoutSandbox {
  readonly ownCaches: string;
  private readonly home: string;
  private readonly settings: string;
  private readonly granted: string[];
  private readonly homeVariables: Record<string, string> = {};
  private ownCacheVariables: Record<string, string> | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly checkout: string,
    root: string,
    private readonly checks: Config['checks'],
    isForAgent: boolean,
  ) {
    this.home = `${checkout}.user`;
    this.settings = `${checkout}.settings`;
    this.ownCaches = `${checkout}.cache`;
    this.granted = configuredPaths(root, checks.writable);
    if (!sandbox.name) {
      // The agent will go on working with what set-up installs, so both must use the same caches.
      const { caches } = sandbox;
      if (isForAgent)
        this.homeVariables = { ...sharedCacheVariables(caches), ...cacheVariables('withoutSandbox', caches) };
      return;
    }
    // Loki writes in the home only while it is new. The settings change later, so they lie outside it.
    for (const folder of this.folders) fs.rmSync(folder, { recursive: true, force: true });
    this.homeVariables = createHome(this.home, sandbox.caches);
    if (!isForAgent) {
      fs.mkdirSync(this.ownCaches, { mode: 0o700 });
      linkCompilerCaches(compilerCaches(sandbox.caches), this.ownCaches);
      for (const kind of ['compiler', 'checker'] as const)
        Object.assign(this.homeVariables, cacheVariables(kind, this.ownCaches));
    }
    for (const name of this.hasFixedHome ? AT_FIXED_PATH : []) {
      const folder = this.homeVariables[name];
      if (folder) this.homeVariables[name] = path.join(FIXED_HOME, path.relative(this.home, folder));
    }
    for (const name of copySettings(this.settings, 'without logins'))
      link(path.join(this.home, name), path.join(this.settings, name));
    for (const folder of this.granted) if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });
    for (const folder of [...this.granted, ...configuredPaths(root, checks.readable)]) this.showInHome(folder);
  }

  /** The variables that point tools at the private home. Without a sandbox, commands keep the user's. */
  variables({ downloads, logins }: Permissions): Record<string, string> {
    if (!this.sandbox.name) return this.homeVariables;
    const stripped = logins ? variablesWithoutLogins(process.env) : {};
    const variables = Object.fromEntries(Object.entries(this.homeVariables).filter(([name]) => !(name in stripped)));
    if (downloads) return variables;
    const paths = { home: this.home, caches: this.sandbox.caches };
    this.ownCacheVariables ??= makePrivateCaches(this.ownCaches, paths, this.checks.network);
    return { ...variables, ...this.ownCacheVariables };
  }

  /** Runs `start` with the command line that confines `argv`. */
  async around<T>(
    argv: readonly string[],
    env: Record<string, string | undefined>,
    { downloads = false, logins = false, writable = [], readable = [], ports }: Permissions,
    start: (argv: string[]) => Promise<T>,
  ): Promise<T> {
    if (!this.sandbox.name) return start([...argv]);
    const policy = {
      cwd: this.checkout,
      writable: [this.checkout, this.home, this.ownCaches, ...this.granted, ...writable],
      readable: [this.settings, ...readable],
      network: downloads || this.checks.network,
      ...(ports && { ports }),
      ...(this.hasFixedHome && { home: this.home }),
    };
    if (!logins) return start(this.sandbox.wrap(argv, env, policy));
    copySettings(this.settings, 'with logins');
    const result = await start(this.sandbox.wrap(argv, env, { ...policy, hasLogins: true })).finally(() =>
      copySettings(this.settings, 'without logins'),
    );
    await shareTrustedCaches(this.sandbox, this.checkout);
    return result;
  }

  async remove(): Promise<void> {
    if (this.sandbox.name)
      await Promise.all([removeHome(this.home), ...[this.settings, this.ownCaches].map(removeFolder)]);
  }

  private get hasFixedHome(): boolean {
    return this.sandbox.name === 'bubblewrap';
  }

  private get folders(): string[] {
    return [this.home, this.settings, this.ownCaches];
  }

  /** Tools look for their folders in the home that they are given, so the private home links to the user's folder. */
  private showInHome(folder: string): void {
    const name = path.relative(os.homedir(), folder);
    const isInHome = name !== '' && isWithin(folder, os.homedir());
    if (isInHome && !findUnsafeSegment(this.home, path.dirname(name))) link(path.join(this.home, name), folder);
  }
}
