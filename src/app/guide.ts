import type { Guide } from '../core/memory.ts';
import type { Journal } from '../journal/journal.ts';
import type { Repo } from '../system/repo.ts';

export interface OpenGuide extends Guide {
  /** Resolves once all that the run has taught is stored. */
  close(): Promise<void>;
}

export async function openGuide(_repo: Repo, _journal: Journal, _warn: (text: string) => void): Promise<OpenGuide> {
  return { advise: async () => '', close: async () => undefined };
}
