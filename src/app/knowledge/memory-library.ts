import fs from 'node:fs';
import path from 'node:path';
import type { Memory, MemorySettings } from '../../core/config/memory.ts';
import { explain } from '../../core/errors.ts';
import { Store } from '../../memory/store.ts';
import { Vectors } from '../../memory/vectors.ts';
import { listFolder, readIfExists, replaceFile, sha256 } from '../../system/files.ts';
import { cacheFolder, lokiHome } from '../../system/paths.ts';
import { loadConfig } from '../setup/config-file.ts';

const sharingFolder = (): string => path.join(lokiHome(), 'shared-memory');

/** All the memory that a project can recall: its own entries, and those borrowed from projects that share theirs. */
export class MemoryLibrary {
  readonly store: Store;
  readonly vectors: Vectors | null;
  private readonly sharedStores = new Map<string, Store>();

  constructor(
    private readonly root: string,
    private readonly settings: MemorySettings,
    private readonly warn: (text: string) => void,
  ) {
    const { embeddings } = settings;
    this.store = new Store(root);
    this.vectors = embeddings ? new Vectors(embeddings, path.join(cacheFolder(root), 'vectors'), warn) : null;
  }

  entries(): Memory[] {
    const { entries, problems } = this.store.read();
    for (const problem of problems) this.warn(problem);
    return this.settings.borrow ? [...entries, ...this.borrowed()] : entries;
  }

  /**
   * Registers this project as sharing its memory, if its settings say so. Only its path is published and no entry is
   * copied, so turning sharing off or forgetting an entry takes effect at once.
   */
  publish(): void {
    const file = path.join(sharingFolder(), sha256(this.root).slice(0, 12));
    if (this.settings.share && !fs.existsSync(file)) replaceFile(file, this.root);
  }

  private borrowed(): Memory[] {
    return listFolder(sharingFolder()).flatMap((name) => {
      const root = name.startsWith('.') ? null : readIfExists(path.join(sharingFolder(), name));
      if (!root || root === this.root) return [];
      try {
        if (!loadConfig(root).memory.share) return [];
        const store = this.sharedStores.get(root) ?? new Store(root);
        this.sharedStores.set(root, store);
        const lessons = store.read().entries.filter(({ kind }) => kind !== 'episodic');
        return lessons.map((entry) => ({ ...entry, source: { ...entry.source, project: path.basename(root) } }));
      } catch (error) {
        this.warn(`Nothing is borrowed from ${root}: ${explain(error).message}`);
        return [];
      }
    });
  }
}
