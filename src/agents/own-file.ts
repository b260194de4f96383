import fs from 'node:fs';
import { hasCode } from '../system/errors.ts';

const MOST_BYTES = 64 << 20;

/**
 * Opens a file that an agent may have replaced with a link, a pipe or something huge, and gives `use` its text.
 * Undefined if it is not a plain file.
 */
export function withOwnFile<T>(file: string, use: (text: string, descriptor: number) => T): T | undefined {
  const { O_RDWR, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  let descriptor: number;
  try {
    descriptor = fs.openSync(file, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'EACCES', 'ENXIO')) return undefined;
    throw error;
  }
  try {
    const stat = fs.fstatSync(descriptor);
    return stat.isFile() && stat.size <= MOST_BYTES ? use(fs.readFileSync(descriptor, 'utf8'), descriptor) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

export const readOwnFile = (file: string): string => withOwnFile(file, (text) => text) ?? '';
