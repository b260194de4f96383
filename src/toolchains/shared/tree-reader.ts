import type { Repo } from '../../system/git/repo.ts';

/** What a toolchain needs to read a repository's trees. A check's context is one. */
export interface TreeReader {
  readonly repo: Repo;
  /** Computes a value once for as long as this reader lasts. */
  once<T>(key: unknown, compute: () => T): T;
  /** Registers a clean-up, for memory that the garbage collector cannot free. */
  atClose(release: () => void): void;
}
