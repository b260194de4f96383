import { sourceOf } from '../../toolchains/languages.ts';
import { functionsOf, type SourceFunction } from '../../toolchains/shared/syntax/functions.ts';
import { normalizedText } from '../../toolchains/shared/syntax/tokens.ts';
import type { CheckContext } from '../context.ts';

/** The functions of the head's file that are new or say something else than before. Reformatting is no change. */
export function changedFunctions(context: CheckContext, file: string): Promise<SourceFunction[]> {
  return context.once(`changedFunctions ${file}`, async () => {
    const before = await sourceOf(context, context.trees.onto, file);
    const after = await sourceOf(context, context.trees.head, file);
    if (!after || before === after) return [];
    const old = before ? functionsOf(before) : [];
    return functionsOf(after).filter(({ name, node }) => {
      const namesakes = old.filter((other) => other.name === name);
      return !namesakes.some(
        (other) => other.node.text === node.text || normalizedText(other.node) === normalizedText(node),
      );
    });
  });
}
