import fs from 'node:fs';
import type { CallResult, Snapshot } from '../../core/executor.ts';
import { parseJson, readIfExists, writeFile } from '../../system/files.ts';

export interface Noted {
  result: Omit<CallResult, 'work'>;
  /** Files in the worktree that are not the agent's work. */
  leftOut: string[];
  /** Absent until the worktree has been committed. */
  work?: Snapshot | null;
}

const RESERVED_BYTES = 128 * 1024;

/** Holds an agent's result from its exit until the journal has it, so that a crash in between does not buy the call again. */
export class CallNote {
  constructor(private readonly file: string) {}

  /** Takes its room before the call, so that it can be written even if the disk then fills up. */
  reserve(): void {
    writeFile(this.file, ' '.repeat(RESERVED_BYTES));
  }

  write(noted: Noted): void {
    fs.writeFileSync(this.file, JSON.stringify(noted), { flag: fs.existsSync(this.file) ? 'r+' : 'w' });
  }

  read(): Noted | null {
    return (parseJson(readIfExists(this.file) ?? '') as Noted | undefined) ?? null;
  }
}
