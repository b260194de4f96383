import path from 'node:path';
import { unhide } from '../../agents/hidden.ts';
import { type Mask, maskData } from '../../checks/secrets/mask.ts';
import { explain } from '../../core/errors.ts';
import type { CallResult, OpenCall } from '../../core/executor.ts';
import { matcher } from '../../core/paths.ts';
import { listSome } from '../../core/text.ts';
import { freeBytes, removeFolder } from '../../system/files.ts';
import type { RunPlaces } from '../../system/places.ts';
import type { Repo } from '../../system/repo.ts';
import { Worktree } from '../../system/worktree.ts';
import type { CallNote, Noted } from './call-note.ts';

/** A disk with less free space than this is full. */
export const FULL_BYTES = 1024 * 1024;
const MAX_LISTED = 10;

interface Setting {
  repo: Repo;
  places: RunPlaces;
  run: string;
  /** `checks.copy`. */
  copy: readonly string[];
  mask: Mask;
  /** The ref that is to hold the call's work, so that git never collects it. */
  ref: string;
}

/** Commits what a call left, and removes its worktree. */
export async function collectCall(setting: Setting, call: OpenCall, note: CallNote, noted: Noted): Promise<CallResult> {
  const { repo, places } = setting;
  const worktree = new Worktree(repo, path.join(places.work, `call-${call.id}`));
  let collected: CallResult = { ...noted.result, work: noted.work ?? null };
  if (worktree.exists) unhide(worktree.folder);
  try {
    if (call.writes && !noted.work && worktree.exists) collected = await commitWork(setting, call, worktree, noted);
  } catch (error) {
    const { message } = explain(error);
    // Unless the disk is at fault, the agent's files are: an unreadable one, say, or attributes that git refuses.
    if (/space|quota|input\/output/i.test(message) || freeBytes(repo.gitDir) < FULL_BYTES) throw error;
    collected = { ...collected, outcome: 'failed', detail: `Its files cannot be committed. ${message}` };
  }
  const { work, ...result } = collected;
  if (work) note.write({ ...noted, result, work });
  await Promise.all([worktree.remove(), removeFolder(`${worktree.folder}.home`)]);
  return collected;
}

async function commitWork(setting: Setting, call: OpenCall, worktree: Worktree, noted: Noted): Promise<CallResult> {
  const { repo, mask } = setting;
  const { result, leftOut } = noted;
  const isCopied = matcher(setting.copy);
  const tracked = await repo.list(call.from);
  const tree = await worktree.snapshot((file) => leftOut.includes(file) || (isCopied(file) && !tracked.has(file)));
  const commit = await repo.commit(tree, [call.from], `Call ${call.id} of run ${setting.run}`);
  await repo.setRef(setting.ref, commit);
  const { ignored, impossible } = await worktree.unkept(tree);
  const own = ignored.filter((entry) => !isCopied(entry) && !leftOut.some((file) => file.startsWith(entry)));
  const lost = `Not committed, being in a submodule or not named in UTF-8: ${listSome(impossible)}.`;
  const told = {
    ...result,
    ...(own.length > 0 && { ignored: own.slice(0, MAX_LISTED) }),
    ...(impossible.length > 0 && { detail: `${result.detail} ${lost}`.trim() }),
  };
  return { ...maskData(told, mask), work: { commit, tree } };
}
