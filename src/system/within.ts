// Loki works in folders that sandboxed processes wrote to. A link left there must not lead it outside.
import fs from 'node:fs';
import path from 'node:path';

const statOf = (fullPath: string): fs.Stats | undefined => fs.lstatSync(fullPath, { throwIfNoEntry: false });

/** The first step from `root` to `file` that is a link or a special file, such as a pipe. Null if there is none. */
export function findUnsafeSegment(root: string, file: string): string | null {
  let fullPath = root;
  for (const name of path.normalize(file).split('/')) {
    fullPath = path.join(fullPath, name);
    const stat = statOf(fullPath);
    if (name === '..' || (stat && !stat.isFile() && !stat.isDirectory())) return fullPath;
    if (!stat?.isDirectory()) break;
  }
  return null;
}

/** Null unless it is an ordinary file that really lies below `root`. */
export function readWithin(root: string, file: string): string | null {
  const fullPath = path.join(root, file);
  return !findUnsafeSegment(root, file) && fs.existsSync(fullPath) && statOf(fullPath)?.isFile()
    ? fs.readFileSync(fullPath, 'utf8')
    : null;
}
