import { functionsOf, type SourceFunction } from '../../toolchains/shared/syntax/functions.ts';
import { sourceOf } from '../../toolchains/shared/syntax/source.ts';
import { essenceOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { Lab } from '../context.ts';

/** The functions of the head's file that are new or say something else than before. Reformatting is no change. */
export function changedFunctions(lab: Lab, file: string): Promise<SourceFunction[]> {
  return lab.once(`changedFunctions ${file}`, async () => {
    const [before, after] = [await sourceOf(lab, lab.trees.onto, file), await sourceOf(lab, lab.trees.head, file)];
    if (!after || before === after) return [];
    const old = before ? functionsOf(before) : [];
    return functionsOf(after).filter(({ name, node }) => {
      const namesakes = old.filter((other) => other.name === name);
      return !namesakes.some((other) => other.node.text === node.text || essenceOf(other.node) === essenceOf(node));
    });
  });
}
