// The commands of a checkout share one private home. What a product stores there must not reach its next start.
import os from 'node:os';
import path from 'node:path';
import { listFolder, removeFolder } from '../../system/files.ts';

/** Where programs make a folder or a file for their data. Caches lie elsewhere. */
const DATA_PLACES = ['', '.config', '.local/share', '.local/state'];

const entries = (): string[] =>
  DATA_PLACES.map((place) => path.join(os.homedir(), place)).flatMap((folder) =>
    listFolder(folder).map((name) => path.join(folder, name)),
  );

/** Returns a function that removes the folders and files that have appeared in the home since this call. */
export function watchHomeData(): () => Promise<void> {
  const before = new Set(entries());
  return async () => {
    for (const entry of entries()) if (!before.has(entry)) await removeFolder(entry);
  };
}
