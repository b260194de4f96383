import { takeFirst } from '../../toolchains/shared/lists.ts';
import type { RuleHit } from '../../toolchains/shared/rules/rule.ts';
import { lineOf, type Source } from '../../toolchains/shared/syntax/source.ts';
import { normalizedText } from '../../toolchains/shared/syntax/tokens.ts';
import type { CheckContext } from '../context.ts';
import { readSources } from './sources.ts';

export type Placed<S extends RuleHit> = S & { file: string; place: string };

/** What `find` sees in the head's files, less what it sees in the base's. Moved or reformatted code is thus not new. */
export async function newRuleHits<S extends RuleHit>(
  context: CheckContext,
  sources: readonly Source[],
  find: (source: Source) => S[],
): Promise<Placed<S>[]> {
  const found = sources.flatMap((source) =>
    find(source).map((hit) => ({ ...hit, file: source.file, place: `${source.file}:${lineOf(hit.node)}` })),
  );
  if (found.length === 0) return [];
  const keyOf = ({ key, node }: RuleHit): string => key ?? normalizedText(node);
  const old = (await readSources(context, context.trees.onto)).flatMap((source) =>
    find(source).map((hit) => ({ file: source.file, key: keyOf(hit) })),
  );
  // Each old hit accounts for one new hit, preferably in the same file.
  const claim = (hit: Placed<S>, inPlace: boolean): boolean => {
    const key = keyOf(hit);
    return takeFirst(old, (other) => other.key === key && (!inPlace || other.file === hit.file)) !== undefined;
  };
  return found.filter((hit) => !claim(hit, true)).filter((hit) => !claim(hit, false));
}
