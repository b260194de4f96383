import type { Lab } from '../context.ts';

/** The old name of each file that the change moved. */
export function originsOf(lab: Lab): Promise<Map<string, string>> {
  return lab.once(originsOf, async () => {
    const how = ['-r', '-z', '-M', '--diff-filter=R', '--name-status'];
    const moves = await lab.repo.git(['diff-tree', ...how, lab.trees.onto, lab.trees.head]);
    return new Map([...moves.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [to, from]));
  });
}
