// A builder's worktree without a run around it: real git, and a shell command in the place of the agent.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { takeSnapshot } from '../../src/executors/local/snapshot/index.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { Worktree } from '../../src/system/git/worktree.ts';
import { copiedSecrets } from '../../src/workspace/secrets/copied.ts';
import { project } from './project.js';

/** Loki's clock for files ticks every few milliseconds. */
const TICK_MS = 15;

/** A repository with these files committed. This process takes on its environment. */
export function repository(files) {
  const p = project({ files, config: null });
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(p.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return p;
}

export async function checkoutOf(p, commit = p.git('rev-parse', 'HEAD')) {
  const worktree = await Worktree.create(await Repo.find(p.repo), path.join(p.root, 'work', 'call-1'), commit);
  const identity = { GIT_AUTHOR_NAME: 'a', GIT_COMMITTER_NAME: 'a', EMAIL: 'a@example.invalid' };
  const env = { ...p.env, ...identity, HOME: path.join(p.root, 'work') };
  const sh = (line) => execSync(line, { cwd: worktree.folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  return { worktree, sh };
}

/** Runs `line` in a checkout of HEAD and takes the snapshot. `changes` are lines such as "A src/new.js". */
export async function snapshotAfter(p, line, { paths = ['**'], copy = [], ...task } = {}) {
  const from = p.git('rev-parse', 'HEAD');
  const { worktree, sh } = await checkoutOf(p, from);
  const startedMs = fs.statSync(path.join(worktree.folder, '.git', 'HEAD')).ctimeMs;
  await sleep(TICK_MS);
  sh(line);
  const patch = { file: path.join(p.root, 'saved.patch'), name: 'saved.patch' };
  const taken = await takeSnapshot(worktree, {
    ...{ from, startedMs, patch, copy, fromSetup: [], copied: copiedSecrets(p.repo, copy) },
    task: { paths, asksForLockfile: false, ...task },
  });
  const listed = p.git('-c', 'core.quotePath=false', 'diff-tree', '-r', '--name-status', from, taken.tree);
  const changes = listed.replaceAll('\t', ' ').split('\n').filter(Boolean);
  return { ...taken, changes, patch: patch.file, show: (file) => p.git('show', `${taken.tree}:${file}`) };
}
