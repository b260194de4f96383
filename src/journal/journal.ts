import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { advance, fold } from '../core/fold/index.ts';
import { type Entry, type Event, JOURNAL_FORMAT, type RunManifest } from '../core/run/events.ts';
import type { RunState } from '../core/run/state.ts';
import { replaceFile } from '../system/files.ts';
import { type Lock, tryLock } from '../system/lock.ts';
import type { RunPaths } from '../system/paths.ts';
import { seal } from './chain.ts';
import { type Anchor, type JournalContents, readJournal } from './read.ts';

export type JournalListener = (entry: Entry, state: RunState) => void;

/** The one writer of a run's journal. It holds the run's lock until it is closed. */
export class Journal {
  readonly state: RunState;
  private readonly descriptor: number;
  private readonly listeners = new Set<JournalListener>();
  private end: { seq: number; hash: string; bytes: number };

  private constructor(
    readonly paths: RunPaths,
    private readonly lock: Lock,
    { entries, hash, bytes, isTorn }: JournalContents,
  ) {
    this.state = fold(entries);
    this.end = { seq: entries.length, hash, bytes };
    this.descriptor = fs.openSync(paths.journal, 'a');
    // Write the anchor before cutting off a torn line. In the other order, a crash in between would look like a
    // rollback.
    this.anchor();
    if (isTorn) fs.ftruncateSync(this.descriptor, bytes);
  }

  /** The journal appears with its first line whole, or not at all. */
  static create(paths: RunPaths, manifest: RunManifest): Journal {
    fs.mkdirSync(paths.folder, { recursive: true });
    const lock = tryLock(paths.lock);
    if (!lock) throw new Error(`Another process has taken the new run ${manifest.run}.`);
    replaceFile(paths.journal, seal({ seq: 1, at: now(), type: 'run.started', ...manifest }, '').line);
    return new Journal(paths, lock, readJournal(paths));
  }

  /** Null while another process is the writer. */
  static async open(paths: RunPaths): Promise<Journal | null> {
    let lock = tryLock(paths.lock);
    // A reader takes the lock for an instant, to see whether the run is live.
    for (let tries = 0; !lock && tries < 5; tries++) lock = await sleep(50).then(() => tryLock(paths.lock));
    if (!lock) return null;
    try {
      return new Journal(paths, lock, readJournal(paths));
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  /** When this returns, the event is on the disk and in the state. If it cannot be written, it is in neither. */
  record(event: Event, message?: string): void {
    const entry: Entry = { seq: this.end.seq + 1, at: now(), ...event, ...(message ? { message } : {}) };
    const { line, hash } = seal(entry, this.end.hash);
    try {
      fs.writeFileSync(this.descriptor, line);
      fs.fdatasyncSync(this.descriptor);
    } catch (error) {
      fs.ftruncateSync(this.descriptor, this.end.bytes);
      throw error;
    }
    this.end = { seq: entry.seq, hash, bytes: this.end.bytes + Buffer.byteLength(line) };
    advance(this.state, entry);
    this.anchor();
    for (const listener of this.listeners) listener(entry, this.state);
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: JournalListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    fs.closeSync(this.descriptor);
    this.lock.release();
  }

  private anchor(): void {
    const anchor: Anchor = { format: JOURNAL_FORMAT, seq: this.end.seq, hash: this.end.hash };
    replaceFile(this.paths.anchor, JSON.stringify(anchor), { durable: false });
  }
}

const now = (): string => new Date().toISOString();
