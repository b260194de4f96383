import type { Source } from '../languages/source.ts';
import type { Spot } from '../reading/spots.ts';

/** What a rule may know beyond the file in front of it. */
export interface Context {
  /** The names of the functions that the change adds or alters outside its tests. */
  subjects: ReadonlySet<string>;
  /** The files with tests that may call them. */
  tests: readonly Source[];
}

export interface Rule {
  id: string;
  remedy: string;
  find(source: Source, context: Context): Spot[];
}
