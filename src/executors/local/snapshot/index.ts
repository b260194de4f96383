// Turns what an agent left in its worktree into a tree.

import { matcher } from '../../../core/paths.ts';
import type { TaskBrief } from '../../../core/run/executor.ts';
import { listSome, unique } from '../../../core/text.ts';
import type { Worktree } from '../../../system/git/worktree.ts';
import type { CopiedSecret } from '../../../workspace/secrets/copied.ts';
import { changedFiles, oldSpellings } from './changed-files.ts';
import { sortIgnored } from './ignored.ts';
import { findNoise } from './noise.ts';
import { stageFiles } from './stage.ts';
import { readStaged } from './staged.ts';
import { settleSubmodules } from './submodules.ts';

export interface SnapshotRequest {
  /** The commit that the worktree started from. */
  from: string;
  task: TaskBrief;
  /** When the agent started, by the file system's clock. */
  startedMs: number;
  /** Files that set-up wrote, and that the agent left as they were. */
  fromSetup: readonly string[];
  /** `checks.copy`, and the secrets in those files. */
  copy: readonly string[];
  copied: readonly CopiedSecret[];
  /** Where edits in submodules are saved, and what messages call that file. */
  patch: { file: string; name: string };
}

export interface SnapshotResult {
  tree: string;
  /** New files and folders of the agent's that git ignores. */
  ignored: string[];
  /** What else was left out, and why. */
  notes: string[];
  /** Work that no commit can hold. It fails the attempt. */
  refusals: string[];
  /** The secrets that were redacted. */
  secrets: string[];
}

/** Works on a copy of the index, so that a snapshot that is repeated after a crash gives the same result. */
export function takeSnapshot(worktree: Worktree, request: SnapshotRequest): Promise<SnapshotResult> {
  return worktree.withCopyOfIndex((copy) => stageWork(copy, request));
}

async function stageWork(worktree: Worktree, request: SnapshotRequest): Promise<SnapshotResult> {
  const { repo } = worktree;
  const tracked = await repo.list(request.from);
  const fromSetup = new Set(request.fromSetup);
  const isCopied = matcher(request.copy);
  const isForeign = (file: string): boolean => fromSetup.has(file) || (isCopied(file) && !tracked.has(file));
  const search = { repo, base: request.from, copied: request.copied };

  const changed = await changedFiles(worktree, isForeign);
  const staged = await readStaged(worktree, tracked, changed);
  const ignored = await sortIgnored(worktree, { ...request, changed, forced: staged.added, isForeign, search });
  const removed = new Set([...staged.removed, ...oldSpellings(worktree, tracked, changed)]);
  const candidates = unique([...changed, ...staged.modes.keys()]).filter(
    (file) => !isForeign(file) && !removed.has(file),
  );
  const noise = await findNoise(worktree, candidates, { task: request.task, tracked, staged });
  const files = [...candidates.filter((file) => !noise.has(file)), ...ignored.kept];

  const stored = await stageFiles(worktree, files, { tracked, search, modes: staged.modes, removed: [...removed] });
  const submodules = await settleSubmodules(worktree, { tracked, search, patch: request.patch, isForeign });
  return {
    tree: await worktree.git(['write-tree']),
    ignored: ignored.leftOut,
    notes: [...staged.notes, ...ignored.notes, ...describeNoise(noise)],
    refusals: [...stored.refusals, ...submodules.refusals],
    secrets: [...stored.secrets, ...submodules.secrets],
  };
}

function describeNoise(noise: ReadonlyMap<string, string | null>): string[] {
  return unique(noise.values()).flatMap((why) => {
    const files = [...noise.keys()].filter((file) => noise.get(file) === why);
    return why ? `Not committed, ${why}: ${listSome(byFolder(files))}.` : [];
  });
}

/** A cache may hold thousands of files, so several in one hidden folder are named by that folder. */
function byFolder(files: readonly string[]): string[] {
  const folderOf = (file: string): string => /^(.*?(^|\/)\.[^/]+|.*?\.egg-info)\//.exec(file)?.[0] ?? file;
  const groups = new Map<string, string>();
  for (const file of files) groups.set(folderOf(file), groups.has(folderOf(file)) ? folderOf(file) : file);
  return [...groups.values()];
}
