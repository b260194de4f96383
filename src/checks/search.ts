import { tryGit } from '../system/git.ts';
import type { Lab } from './lab.ts';

export const SOURCE_GLOBS = 'js jsx cjs mjs ts tsx cts mts vue svelte py go rs'.split(' ').map((end) => `*.${end}`);

/** The matching lines of each source file of a tree. `what` are arguments of `git grep`. */
export async function searchSources(lab: Lab, tree: string, what: readonly string[]): Promise<Map<string, string>> {
  const plain = ['-z', '-I', '--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules'];
  const { code, stdout, stderr } = await tryGit(lab.repo.root, [
    'grep',
    ...plain,
    ...what,
    tree,
    '--',
    ...SOURCE_GLOBS,
  ]);
  if (code !== 0 && code !== 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  const found = new Map<string, string>();
  for (const [, name = '', line] of stdout.toString().matchAll(/([^\0]+)\0([^\n]*\n)/gy)) {
    const file = name.slice(tree.length + 1);
    found.set(file, (found.get(file) ?? '') + line);
  }
  return found;
}
