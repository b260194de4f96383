// The parts of the user's repository, as the sandbox must know them.
import fs from 'node:fs';
import path from 'node:path';
import { listFolder, readIfExists } from '../files.ts';
import { isWithin } from './layout.ts';

/** Every checkout of the repository: this one, the main one, and the linked worktrees. */
export function checkouts(root: string, gitDir: string): string[] {
  const linked = listFolder(path.join(gitDir, 'worktrees')).flatMap((name) => {
    const folder = path.join(gitDir, 'worktrees', name);
    const pointer = readIfExists(path.join(folder, 'gitdir'))?.trim();
    return pointer ? path.dirname(path.resolve(folder, pointer)) : [];
  });
  return [root, ...(path.basename(gitDir) === '.git' ? [path.dirname(gitDir)] : []), ...linked];
}

/** The folders of objects that a worktree borrows from: the repository's, its alternates' and its submodules'. */
export function objectStores(root: string, gitDir: string): string[] {
  const stores = new Set([gitDir, ...submoduleGitDirs(root)].map((folder) => path.join(folder, 'objects')));
  for (const store of stores) {
    const lines = readIfExists(path.join(store, 'info', 'alternates'))?.split('\n') ?? [];
    for (const line of lines) if (line && !line.startsWith('#')) stores.add(path.resolve(store, line));
  }
  return [...stores];
}

function submoduleGitDirs(root: string): string[] {
  const declared = (readIfExists(path.join(root, '.gitmodules')) ?? '').matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm);
  return [...declared].flatMap(([, name = '']) => {
    const folder = path.join(root, name);
    const marker = path.join(root, name, '.git');
    if (!isWithin(path.dirname(folder), root) || !fs.existsSync(marker)) return [];
    const pointer = fs.statSync(marker).isFile() && /^gitdir: (.+)/.exec(fs.readFileSync(marker, 'utf8'))?.[1];
    return [pointer ? path.resolve(folder, pointer) : marker, ...submoduleGitDirs(folder)];
  });
}
