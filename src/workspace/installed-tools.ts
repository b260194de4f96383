import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../system/errors.ts';
import { isFolder, sha256 } from '../system/files.ts';

/** Changes whenever the file, or the file that it links to, is written or replaced. */
export function versionOf(file: string): string {
  try {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    return `${file} ${stat?.ino} ${stat?.ctimeMs}`;
  } catch (error) {
    if (hasCode(error, 'EACCES', 'ELOOP', 'ENOTDIR', 'EPERM')) return file;
    throw error;
  }
}

function entriesOf(folder: string, recursive: boolean): string[] {
  try {
    const names = isFolder(folder) ? fs.readdirSync(folder, { recursive, encoding: 'utf8' }) : [];
    return names.map((name) => path.join(folder, name));
  } catch (error) {
    // A folder that this user cannot list gives their commands nothing.
    if (hasCode(error, 'EACCES', 'EPERM')) return [];
    throw error;
  }
}

/** A hash that changes when a program on `searchPath` is installed or upgraded, or one of the `copied` files is edited. */
export function hashOfTools(searchPath: string, copied: readonly string[]): string {
  const programs = searchPath.split(path.delimiter).flatMap((folder) => entriesOf(folder, false));
  const files = copied.flatMap((file) => [file, ...entriesOf(file, true)]);
  return sha256([...programs, ...files].map(versionOf).join('\n'));
}
