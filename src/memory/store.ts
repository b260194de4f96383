import fs from 'node:fs';
import path from 'node:path';
import type { Memory } from '../core/config/memory.ts';
import { listFolder, replaceFile, unlessMissing, writeFile } from '../system/files.ts';
import { decodeText } from '../system/text-file.ts';
import { formatEntry, parseEntry } from './entry.ts';
import { problemWith } from './front-matter.ts';

const ARCHIVE = 'archive';
const MAX_BYTES = 64 * 1024;
/** Limits on the entries that runs and MCP clients wrote. A person's own entries are never archived. */
const MAX_KEPT = { episodes: 200, lessons: 1000 };

export interface StoreContents {
  /** Newest first. */
  entries: Memory[];
  problems: string[];
}

const idOf = (name: string): string => name.replace(/\.md$/i, '');

/** A project's memory. Each entry is a file that is written atomically, so readers and writers need no lock. */
export class Store {
  readonly folder: string;
  private readonly parsed = new Map<string, { stamp: string; entry: Memory }>();

  constructor(root: string) {
    this.folder = path.join(root, '.loki', 'memory');
  }

  /** Reads the folder on every call, because another run or a person may have changed it. */
  read(): StoreContents {
    const contents: StoreContents = { entries: [], problems: [] };
    for (const name of this.names()) {
      try {
        contents.entries.push(...unlessMissing(() => [this.readFile(name)], []));
      } catch (error) {
        contents.problems.push(problemWith(path.join('.loki', 'memory', name), error));
      }
    }
    contents.entries.sort((a, b) => Number(a.created < b.created) - Number(a.created > b.created));
    return contents;
  }

  /** Every file by its id, readable or not. */
  files(): Map<string, string> {
    return new Map(this.names().map((name) => [idOf(name), path.join(this.folder, name)]));
  }

  /** False if it was there already. */
  add(entry: Memory): boolean {
    if (fs.existsSync(this.pathOf(entry))) return false;
    replaceFile(this.pathOf(entry), formatEntry(entry));
    return true;
  }

  /**
   * Adds an entry exactly once, however often its run is killed and resumed. A marker file in `ledger` says that the
   * draft is complete, and the draft is then moved into the store atomically. An entry that a person deleted therefore
   * never returns.
   */
  addOnce(entry: Memory, ledger: string): void {
    const mark = path.join(ledger, entry.id);
    const draft = path.join(ledger, `${entry.id}.draft`);
    if (!fs.existsSync(mark)) {
      replaceFile(draft, formatEntry(entry));
      writeFile(mark, '');
    }
    if (!fs.existsSync(draft)) return;
    fs.mkdirSync(this.folder, { recursive: true });
    if (fs.existsSync(this.pathOf(entry))) fs.rmSync(draft);
    else fs.renameSync(draft, this.pathOf(entry));
  }

  /** Archives the oldest entries, to bound the cost of recall. Returns how many it moved. */
  archiveOldest(max = MAX_KEPT): number {
    if (this.names().length <= Math.min(max.episodes, max.lessons)) return 0;
    const fromModels = this.read().entries.filter(({ source }) => source.run || source.isClient);
    const old = [
      ...fromModels.filter(({ kind }) => kind === 'episodic').slice(max.episodes),
      ...fromModels.filter(({ kind }) => kind !== 'episodic').slice(max.lessons),
    ];
    for (const entry of old) this.archive(entry);
    return old.length;
  }

  archive(entry: Memory): void {
    fs.mkdirSync(path.join(this.folder, ARCHIVE), { recursive: true });
    // Another run may have moved it first.
    unlessMissing(() => fs.renameSync(this.pathOf(entry), path.join(this.folder, ARCHIVE, `${entry.id}.md`)), null);
  }

  private pathOf({ id }: Memory): string {
    return path.join(this.folder, `${id}.md`);
  }

  private names(): string[] {
    return listFolder(this.folder).filter((name) => name !== ARCHIVE && !/^\.|~$/.test(name));
  }

  private readFile(name: string): Memory {
    const file = path.join(this.folder, name);
    const stats = fs.lstatSync(file);
    // A link could bring any file on the machine into a prompt.
    if (!stats.isFile() || idOf(name) === name) throw new Error('an entry is a plain file whose name ends in .md');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than 64 KB, so split it');
    const stamp = `${stats.ctimeMs} ${stats.size}`;
    const known = this.parsed.get(name);
    if (known?.stamp === stamp) return known.entry;
    const entry = parseEntry(idOf(name), decodeText(fs.readFileSync(file), 'it'), stats.mtime);
    this.parsed.set(name, { stamp, entry });
    return entry;
  }
}

export const isInLedger = ({ id }: Memory, ledger: string): boolean => fs.existsSync(path.join(ledger, id));
