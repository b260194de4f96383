import fs from 'node:fs';
import path from 'node:path';
import { matcher } from '../../core/paths.ts';

/** Where Loki was started, from the repository's root. The root itself is ".". */
export const startFolder = (root: string, cwd: string): string => path.relative(root, fs.realpathSync(cwd)) || '.';

/**
 * A path or a glob that the user typed in `folder`, from the repository's root. Null if it matches none of `files`
 * from there: it may then be a test's title, or a path from the root, as Loki's own messages give them.
 */
export function typedInFolder(pattern: string, folder: string, files: readonly string[]): string | null {
  if (folder === '.' || path.isAbsolute(pattern)) return null;
  const fromRoot = path.posix.join(folder, pattern);
  return files.some(matcher([fromRoot])) ? fromRoot : null;
}
