import type { Source } from '../../../toolchains/shared/syntax/source.ts';
import type { RuleHit } from '../../change/rule-hits.ts';

/** What a rule may know beyond the file in front of it. */
export interface RuleContext {
  /** The names of the functions that the change adds or alters outside its tests. */
  subjects: ReadonlySet<string>;
  /** The files with tests that may call them. */
  tests: readonly Source[];
  /** The project has a linter or a type checker, which knows its globals better than a rule can. */
  isLinted: boolean;
}

export interface Rule {
  id: string;
  remedy: string;
  find(source: Source, ruleContext: RuleContext): RuleHit[];
}
