import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Config } from '../core/config.ts';
import { removeFolder } from '../system/files.ts';
import { copySettings, link } from '../system/sandbox/home.ts';
import { isWithin } from '../system/sandbox/layout.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { detour } from '../system/within.ts';

/** What one command may use beyond its checkout and its home. */
export interface Reach {
  /** The network, and the logins for the user's registries. */
  registries?: boolean;
  writable?: string[];
  readable?: string[];
}

export const writableFolders = (root: string, { writable }: Config['checks']): string[] =>
  writable.map((folder) => path.resolve(root, folder.replace(/^~(?=\/|$)/, os.homedir)));

/** The sandbox around one checkout's commands, with the private home that they share. */
export class Enclosure {
  /** The variables that point tools at the private home. Without a sandbox, commands keep the user's. */
  readonly env: Record<string, string> = {};
  private readonly home: string;
  private readonly settings: string;
  private readonly granted: string[];

  constructor(
    private readonly sandbox: Sandbox,
    private readonly checkout: string,
    root: string,
    private readonly checks: Config['checks'],
  ) {
    [this.home, this.settings] = [`${checkout}.user`, `${checkout}.settings`];
    this.granted = writableFolders(root, checks);
    if (!sandbox.name) return;
    // Loki writes in the home only while it is new. The settings change later, so they lie outside it.
    for (const folder of [this.home, this.settings]) fs.rmSync(folder, { recursive: true, force: true });
    this.env = sandbox.furnishHome(this.home);
    for (const name of copySettings(this.settings, 'without logins'))
      link(path.join(this.home, name), path.join(this.settings, name));
    for (const folder of this.granted) if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });
    const inHome = this.granted.filter((folder) => isWithin(folder, os.homedir()));
    for (const folder of inHome) this.showInHome(folder);
  }

  /** Runs `start` with the command line that confines `argv`. */
  async around<T>(
    argv: readonly string[],
    env: Record<string, string | undefined>,
    { registries = false, writable = [], readable = [] }: Reach,
    start: (argv: string[]) => Promise<T>,
  ): Promise<T> {
    if (!this.sandbox.name) return start([...argv]);
    const policy = {
      cwd: this.checkout,
      writable: [this.checkout, this.home, ...this.granted, ...writable],
      readable: [this.settings, ...readable],
      network: registries || this.checks.network,
    };
    if (registries) copySettings(this.settings, 'with logins');
    try {
      return await start(this.sandbox.wrap(argv, env, policy));
    } finally {
      if (registries) copySettings(this.settings, 'without logins');
    }
  }

  async remove(): Promise<void> {
    if (this.sandbox.name) await Promise.all([this.home, this.settings].map(removeFolder));
  }

  /** Tools look for ~/.m2 and its like in the home that they are given. */
  private showInHome(folder: string): void {
    const name = path.relative(os.homedir(), folder);
    if (!detour(this.home, path.dirname(name))) link(path.join(this.home, name), folder);
  }
}
