import fs from 'node:fs';
import { LokiError } from '../core/errors.ts';
import { type Entry, JOURNAL_FORMAT } from '../core/run/events.ts';
import { parseJson, readIfExists, unlessMissing } from '../system/files.ts';
import type { RunPaths } from '../system/paths.ts';
import { unseal } from './chain.ts';

export interface Anchor {
  format: typeof JOURNAL_FORMAT;
  seq: number;
  hash: string;
}

export interface JournalContents {
  entries: Entry[];
  /** The hash of the last entry. */
  hash: string;
  /** The length of the whole lines. Anything after it is a torn write. */
  bytes: number;
  isTorn: boolean;
  isAnchored: boolean;
}

/** Reads a journal and checks its chain. A torn last line is dropped; any other damage is an error. */
export function readJournal(paths: RunPaths): JournalContents {
  // Read the anchor first. The writer updates it after the journal, so a concurrent write never looks like damage.
  const anchor = parseJson(readIfExists(paths.anchor) ?? '') as Anchor | undefined;
  const file = unlessMissing(() => fs.readFileSync(paths.journal), Buffer.alloc(0));
  const bytes = file.lastIndexOf('\n') + 1;
  const isTorn = bytes < file.length;
  const damaged = (how: string, remedy = ''): LokiError =>
    new LokiError(
      `The journal ${paths.journal} ${how}.`,
      `Restore it from a backup${remedy}, or start a new run. What had landed is still on the run's branch.`,
    );
  const acceptIt = `, or delete ${paths.anchor} to accept it as it is`;

  const entries: Entry[] = [];
  let hash = '';
  for (const line of file.toString('utf8', 0, bytes).split('\n').slice(0, -1)) {
    const link = unseal(line.replace(/\r$/, ''), hash);
    const seq = entries.length + 1;
    if (link?.entry.seq !== seq) throw damaged(`is damaged at line ${seq}: it does not follow from the line before`);
    if (seq === anchor?.seq && link.hash !== anchor.hash)
      throw damaged(`was rewritten at or before line ${seq}`, acceptIt);
    entries.push(link.entry);
    hash = link.hash;
  }
  if (anchor && anchor.seq > entries.length + Number(isTorn)) {
    throw damaged(`was rolled back: it ends at line ${entries.length}, but once had ${anchor.seq} lines`, acceptIt);
  }

  const [first] = entries;
  if (first?.type !== 'run.started') throw damaged('is damaged at line 1: it does not begin with the start of a run');
  if (first.format > JOURNAL_FORMAT) {
    throw new LokiError(`The journal ${paths.journal} has format ${first.format}, from a later Loki.`, 'Upgrade Loki.');
  }
  return { entries, hash, bytes, isTorn, isAnchored: anchor !== undefined };
}
