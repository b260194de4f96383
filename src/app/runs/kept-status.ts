// Checking and folding a very long journal takes seconds, so the status of one that stands still is kept.
import fs from 'node:fs';
import type { RunStatus } from '../../report/status.ts';
import { parseJson, readIfExists, replaceFile, sha256, unlessMissing } from '../../system/files.ts';
import { isLocked } from '../../system/lock.ts';
import { VERSION } from '../setup/version.ts';
import { runIds, type StoredRun } from './find.ts';

const WORTH_BYTES = 4 * 1024 * 1024;

/** Stands for all that such a status follows from. The journal's every byte is in it, so no damage is hidden. */
function keyOf({ root, places }: StoredRun): string {
  const inputs = [
    sha256(fs.readFileSync(places.journal)),
    readIfExists(places.anchor),
    fs.readdirSync(places.folder),
    runIds(root),
    VERSION,
  ];
  return sha256(JSON.stringify(inputs));
}

export async function keptStatus(run: StoredRun, derive: () => Promise<RunStatus>): Promise<RunStatus> {
  const { journal, lock, anchor } = run.places;
  if (unlessMissing(() => fs.statSync(journal).size, 0) < WORTH_BYTES || isLocked(lock)) return derive();
  const file = `${anchor}.status`;
  const key = keyOf(run);
  const kept = parseJson(readIfExists(file) ?? '') as { key: string; status: RunStatus } | undefined;
  if (kept?.key === key) return kept.status;
  const status = await derive();
  // A question grows overdue, and an agent's pause ends, with no change to the journal.
  const isSettled = !status.tasks.some((task) => task.status === 'pending' || task.status === 'running');
  if (status.state !== 'running' && status.waiting.length === 0 && isSettled && keyOf(run) === key)
    replaceFile(file, JSON.stringify({ key, status }));
  return status;
}
