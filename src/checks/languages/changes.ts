import type { Lab } from '../lab.ts';
import { functionsOf, type SourceFunction } from './functions.ts';
import { sourceOf } from './source.ts';
import { essenceOf } from './tokens.ts';

/** The lines of the head's file that the change added or rewrote, from 1. */
export function changedLines(lab: Lab, file: string): Promise<Set<number>> {
  return lab.once(`changedLines ${file}`, async () => {
    const { repo, trees } = lab;
    const [before, after] = [(await repo.list(trees.onto)).get(file), (await repo.list(trees.head)).get(file)];
    if (!after || after.mode === '160000' || after.id === before?.id) return new Set<number>();
    const range = (first: number, length: number): number[] => Array.from({ length }, (_, index) => first + index);
    if (!before || before.mode === '160000') {
      return new Set(range(1, (await repo.blob(after.id)).toString().split('\n').length));
    }
    const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--text', '--unified=0', '--inter-hunk-context=0'];
    const hunks = (await repo.git(['diff', ...plain, before.id, after.id])).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm);
    return new Set([...hunks].flatMap(([, first, length = 1]) => range(Number(first), Number(length))));
  });
}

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
