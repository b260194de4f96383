import fs from 'node:fs';
import path from 'node:path';
import { matcher } from '../../core/paths.ts';

/** Where Loki was started, from the repository's root. The root itself is ".". */
export const startFolder = (root: string, cwd: string): string => path.relative(root, fs.realpathSync(cwd)) || '.';

/**
 * Rewrites a path or glob that the user typed in `folder` to start from the repository's root. Returns null if the
 * result matches none of `files`. The text may then be a test's title, or already a path from the root, as in Loki's
 * own messages.
 */
export function typedInFolder(pattern: string, folder: string, files: readonly string[]): string | null {
  if (folder === '.' || path.isAbsolute(pattern)) return null;
  const fromRoot = path.posix.join(folder, pattern);
  return files.some(matcher([fromRoot])) ? fromRoot : null;
}
