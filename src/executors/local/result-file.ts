import fs from 'node:fs';
import type { CallResult, Snapshot, TaskBrief } from '../../core/run/executor.ts';
import { parseJson, readIfExists, writeFile } from '../../system/files.ts';

export interface SavedResult {
  result: Omit<CallResult, 'work'>;
  /** Files in the worktree that set-up wrote, and that are not the agent's work. */
  leftOut: string[];
  /** While the agent runs: the fingerprints of set-up's files, from which `leftOut` is found after a crash. */
  setupFiles?: [string, string][];
  task?: TaskBrief | undefined;
  /** When the agent started, by the file system's clock. */
  startedMs?: number;
  /** Absent until the worktree has been committed. */
  work?: Snapshot | null;
}

const RESERVED_BYTES = 128 * 1024;

/**
 * Holds an agent's result from its exit until the journal has it, so that a crash in between does not pay for the call
 * again. While the agent runs, it holds what the call has spent so far.
 */
export class ResultFile {
  constructor(private readonly file: string) {}

  /**
   * Reserves disk space before the call, so that the result can be saved on a full disk. Returns the file system's
   * time.
   */
  reserve(): number {
    writeFile(this.file, ' '.repeat(RESERVED_BYTES));
    return fs.statSync(this.file).ctimeMs;
  }

  /** Overwrites the file in place, and pads it with spaces to its old length. */
  write(saved: SavedResult): void {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size;
    const json = JSON.stringify(saved);
    const padding = ' '.repeat(Math.max(0, (size ?? 0) - Buffer.byteLength(json)));
    fs.writeFileSync(this.file, json + padding, { flag: size === undefined ? 'w' : 'r+', flush: true });
  }

  read(): SavedResult | null {
    return (parseJson(readIfExists(this.file) ?? '') as SavedResult | undefined) ?? null;
  }
}
