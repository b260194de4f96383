// Learns which of a checkout's files a command depends on, from the times at which they were last read.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../system/files.ts';
import type { Listing } from '../../system/git/repo.ts';

/** The tracked files that a command read, and the folders that it listed. A folder ends in a slash. */
export interface Inputs {
  paths: string[];
  /** It also rewrote or removed a tracked file. */
  hasEdited: boolean;
}

const ROOT = './';

function foldersOf(files: Listing): Map<string, Set<string>> {
  const folders = new Map<string, Set<string>>();
  for (const file of files.keys()) {
    for (let entry = file; entry !== '.'; entry = path.dirname(entry)) {
      const folder = path.dirname(entry) === '.' ? ROOT : `${path.dirname(entry)}/`;
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(path.basename(entry)));
    }
  }
  return folders;
}

/** Call it in a fresh checkout, before the command. The function that it returns gives the command's inputs. */
export function watchReads(checkout: string, files: Listing): () => Inputs {
  const all = [...files.keys(), ...foldersOf(files).keys()];
  const statOf = (entry: string): fs.Stats | undefined =>
    fs.existsSync(path.join(checkout, entry)) ? fs.lstatSync(path.join(checkout, entry)) : undefined;
  const changedAt = new Map<string, number | undefined>();
  const markedAt = new Map<string, number | undefined>();
  for (const entry of all) {
    const stat = statOf(entry);
    if (!stat) continue;
    // File systems record a read only if the last one is older than the last write.
    fs.lutimesSync(path.join(checkout, entry), 0, stat.mtimeMs / 1000);
    if (!stat.isFile()) continue;
    const marked = statOf(entry);
    changedAt.set(entry, marked?.mtimeMs);
    markedAt.set(entry, marked?.ctimeMs);
  }
  return () => {
    const read = all.filter((entry) => {
      const stat = statOf(entry);
      // A script can set its own time of reading back, but that moves its change time.
      return stat?.atimeMs !== 0 || (markedAt.has(entry) && stat.ctimeMs !== markedAt.get(entry));
    });
    const hasEdited = [...changedAt].some(([file, time]) => statOf(file)?.mtimeMs !== time);
    // A disk that is mounted with `noatime` records no reads, so there the command may depend on anything.
    const isRecorded = read.some((entry) => changedAt.has(entry) && statOf(entry)?.mtimeMs === changedAt.get(entry));
    return { paths: isRecorded ? read : all, hasEdited };
  };
}

/** A hash that is the same for two trees if these inputs are the same in both. */
export function hashOfInputs(paths: readonly string[], files: Listing): string {
  const folders = foldersOf(files);
  return sha256(JSON.stringify(paths.map((entry) => [entry, files.get(entry), [...(folders.get(entry) ?? [])]])));
}
