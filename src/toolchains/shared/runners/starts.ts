// Reads how each test runner of a command was started, as kit/probes/runner-start.cjs records it.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { listFolder, parseJson } from '../../../system/files.ts';
import { readWithin } from '../../../system/within.ts';

const startRecord = z.object({
  runner: z.string(),
  /** The program and its arguments. */
  words: z.array(z.string()),
  folder: z.string(),
  env: z.record(z.string(), z.string()),
  pid: z.number(),
  parent: z.number(),
  ms: z.number(),
  /** The command's processes at that moment. Null if they could not be listed. */
  processes: z.array(z.object({ pid: z.number(), parent: z.number(), words: z.array(z.string()) })).nullable(),
});

export type RunnerStart = z.infer<typeof startRecord> & {
  /** When the runner last wrote to its report. */
  endMs: number;
};

/** The runners that reported, in the order of their starts. Null if some report comes from a runner without a record. */
export function readStarts(reports: string): RunnerStart[] | null {
  const starts = new Map<string, RunnerStart>();
  for (const name of listFolder(reports)) {
    if (/^start-|^\d+\.xml$/.test(name)) continue;
    const pid = /-(\d+)$/.exec(name)?.[1] ?? '';
    const [record, ...added] = (readWithin(reports, `start-${pid}`) ?? '').trim().split('\n').map(parseJson);
    const { data } = startRecord.safeParse(record);
    if (!data) return null;
    const endMs = Math.max(fs.lstatSync(path.join(reports, name)).mtimeMs, starts.get(pid)?.endMs ?? 0);
    starts.set(pid, { ...data, words: [...data.words, ...new Set(added.map(String))], endMs });
  }
  return [...starts.values()].sort((a, b) => a.ms - b.ms);
}
