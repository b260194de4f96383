import type { Lab } from '../lab.ts';
import { functionsOf, type SourceFunction } from './functions.ts';
import { sourceOf } from './source.ts';
import { essenceOf } from './tokens.ts';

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
