// Removes the saved folders that no checkout has used for a week.
import fs from 'node:fs';
import path from 'node:path';
import { listFolder } from '../../system/files.ts';
import { discard } from './spare-copies.ts';

const MAX_UNUSED_MS = 7 * 24 * 60 * 60_000;

export const markUsed = (folder: string): void => fs.utimesSync(folder, new Date(), new Date());

export async function removeUnused(store: string): Promise<void> {
  for (const folder of listFolder(store).map((name) => path.join(store, name))) {
    const usedMs = fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - usedMs > MAX_UNUSED_MS) await discard(folder);
  }
}
