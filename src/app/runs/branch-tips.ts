import fs from 'node:fs';
import path from 'node:path';
import { type RunState, tipOf } from '../../core/run/state.ts';
import { git } from '../../system/git/git.ts';
import { type RunSnapshot, readState, type StoredRun, statusIn } from './find.ts';

/** The commit of each branch, by its name. */
export type BranchTips = ReadonlyMap<string, string>;

export async function branchTips(root: string): Promise<BranchTips> {
  // Runs can be read without their repository, as from a backup.
  if (!fs.existsSync(path.join(root, '.git'))) return new Map();
  const listed = await git(root, ['for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/heads']);
  return new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
}

/** Whether a run has a verdict that its branch could have left behind. */
const canMove = ({ verdict, ending, manifest }: RunState): boolean =>
  verdict !== null && ending !== null && !manifest.given?.uncommitted;

export function hasMoved(state: RunState, tips: BranchTips): boolean {
  const tip = tips.get(state.manifest.branch);
  return canMove(state) && tip !== undefined && tip !== tipOf(state);
}

/** Like `readRun`, but it also asks git whether the run's branch has moved since the verdict. */
export async function readRunAndBranch(run: StoredRun): Promise<RunSnapshot> {
  const { isLive, ...read } = readState(run);
  const isMoved = canMove(read.state) && hasMoved(read.state, await branchTips(run.root));
  return { ...read, status: statusIn(run, read.state, isLive, { hasMoved: isMoved }) };
}
