import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../errors.ts';

/** What stood at one path. `stats` is undefined if nothing did. */
interface Saved {
  place: string;
  stats: fs.Stats | undefined;
  copy: string;
}

/**
 * Copies of the files that an operation is about to replace. They are moved back, not written again, so restoring
 * needs no free space and none of git's filters.
 */
export class CheckoutBackup {
  /** A folder comes before its contents. */
  private readonly saved: Saved[] = [];

  /** `folder` is an empty folder for the copies. */
  constructor(readonly folder: string) {}

  /** Saves these paths below `root`, and notes which of the folders on their way exist. */
  save(root: string, files: readonly string[]): void {
    for (const [place, stats] of statsBelow(root, files)) {
      const copy = path.join(this.folder, String(this.saved.length));
      if (stats && !stats.isDirectory()) duplicate(place, copy, stats);
      this.saved.push({ place, stats, copy });
    }
  }

  /** Puts back what has changed, and removes what is new. */
  restore(): void {
    const now = statsOf(this.saved.map(({ place }) => place));
    const changed = this.saved.filter(({ place, stats }) => !isUntouched(stats, now.get(place)));
    for (const { place } of changed.toReversed()) {
      if (now.get(place)?.isDirectory()) fs.rmdirSync(place);
      else if (now.get(place)) fs.rmSync(place, { force: true });
    }
    for (const { place, stats, copy } of changed) {
      if (stats?.isDirectory()) fs.mkdirSync(place, { mode: stats.mode, recursive: true });
      else if (stats) moveBack(copy, place, stats);
    }
  }
}

function statsBelow(root: string, files: readonly string[]): Map<string, fs.Stats | undefined> {
  const withFolders = files.flatMap((file) =>
    file.split('/').map((_, index, names) => path.join(root, ...names.slice(0, index + 1))),
  );
  return statsOf([...new Set(withFolders)]);
}

/** A path behind a file or a link counts as absent, so nothing is read or removed through a link. */
function statsOf(places: readonly string[]): Map<string, fs.Stats | undefined> {
  const found = new Map<string, fs.Stats | undefined>();
  for (const place of places) {
    const parent = path.dirname(place);
    const isReachable = !found.has(parent) || found.get(parent)?.isDirectory();
    found.set(place, isReachable ? fs.lstatSync(place, { throwIfNoEntry: false }) : undefined);
  }
  return found;
}

function isUntouched(before: fs.Stats | undefined, now: fs.Stats | undefined): boolean {
  if (!before || !now) return before === now;
  if (before.isDirectory() || now.isDirectory()) return before.isDirectory() === now.isDirectory();
  return before.ino === now.ino && before.size === now.size && before.ctimeMs === now.ctimeMs;
}

function duplicate(from: string, to: string, stats: fs.Stats): void {
  if (stats.isSymbolicLink()) {
    fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
    return;
  }
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(to, stats.atime, stats.mtime);
}

function moveBack(copy: string, place: string, stats: fs.Stats): void {
  try {
    fs.renameSync(copy, place);
  } catch (error) {
    // A linked worktree may be on another disk than its repository.
    if (!hasCode(error, 'EXDEV')) throw error;
    duplicate(copy, place, stats);
  }
}
