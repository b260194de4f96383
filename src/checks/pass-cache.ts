import path from 'node:path';
import { parseJson, readIfExists, replaceFile } from '../system/files.ts';
import { remember } from '../system/repo.ts';
import { type Ran, succeeded } from './site.ts';

const KEPT_IN_MEMORY = 48;

/** Runs that passed, by a hash of the tree, the commands and the environment. */
export class PassCache {
  private readonly recent = new Map<string, Promise<Ran>>();

  /** With no folder, nothing is read from or written to the disk. */
  constructor(private readonly folder: string | null) {}

  /** `isReference` marks the run of a base: even a red one is kept until Loki exits, so that it runs only once. */
  async obtain(key: string, isReference: boolean, run: () => Promise<Ran>): Promise<Ran> {
    const pending = this.recent.get(key) ?? this.loadOrRun(key, run);
    remember(this.recent, key, pending, KEPT_IN_MEMORY);
    let isKept = false;
    try {
      const ran = await pending;
      isKept = isReference || succeeded(ran);
      return ran;
    } finally {
      if (!isKept) this.recent.delete(key);
    }
  }

  private async loadOrRun(key: string, run: () => Promise<Ran>): Promise<Ran> {
    const file = this.folder && path.join(this.folder, 'passes', `${key}.json`);
    const stored = file && (parseJson(readIfExists(file) ?? '') as Ran | undefined);
    if (stored) return stored;
    const ran = await run();
    if (file && succeeded(ran)) replaceFile(file, JSON.stringify({ ...ran, output: '' }), { durable: false });
    return ran;
  }
}
