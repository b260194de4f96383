// Loki works in folders that sandboxed processes wrote to. A link left there must not lead it outside.
import fs from 'node:fs';
import path from 'node:path';

const statOf = (place: string): fs.Stats | undefined => fs.lstatSync(place, { throwIfNoEntry: false });

/** The first step from `root` to `file` that is a link or a special file, such as a pipe. Null if there is none. */
export function findUnsafeSegment(root: string, file: string): string | null {
  let place = root;
  for (const name of path.normalize(file).split('/')) {
    place = path.join(place, name);
    const stat = statOf(place);
    if (name === '..' || (stat && !stat.isFile() && !stat.isDirectory())) return place;
    if (!stat?.isDirectory()) break;
  }
  return null;
}

/** Null unless it is an ordinary file that really lies below `root`. */
export function readWithin(root: string, file: string): string | null {
  const place = path.join(root, file);
  return !findUnsafeSegment(root, file) && fs.existsSync(place) && statOf(place)?.isFile()
    ? fs.readFileSync(place, 'utf8')
    : null;
}
