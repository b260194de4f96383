import type { CheckContext } from '../context.ts';

/** The old name of each file that the change moved. */
export function originsOf(context: CheckContext): Promise<Map<string, string>> {
  return context.once(originsOf, async () => {
    const how = ['-r', '-z', '-M', '--diff-filter=R', '--name-status'];
    const moves = await context.repo.git(['diff-tree', ...how, context.trees.onto, context.trees.head]);
    return new Map([...moves.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [to, from]));
  });
}
