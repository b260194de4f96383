import fs from 'node:fs';
import path from 'node:path';
import { LokiError } from '../core/errors.ts';
import { type RunState, tipOf } from '../core/state.ts';
import { count, listSome, subjectLine } from '../core/text.ts';
import type { Journal } from '../journal/journal.ts';
import { tryGit } from '../system/git.ts';
import type { Repo } from '../system/repo.ts';
import { attendIfFree } from './attend.ts';
import { refuseUndeliverable, stillRunning, UNDONE } from './deliverable.ts';
import { refuseInsideRun } from './inside-run.ts';
import { requireRepo } from './repository.ts';
import { findRun } from './runs.ts';

const OPERATIONS = { 'rebase-merge': 'rebase', 'rebase-apply': 'rebase or `git am`', BISECT_LOG: 'bisect' };

export interface Applied {
  run: string;
  into: string;
  commit: string;
  how: 'fast-forward' | 'merge' | 'already applied';
}

/** Merges a run's branch into the one that is checked out, wholly or not at all. The run's branch always survives. */
export async function apply(cwd: string, wanted: string | undefined, force: boolean): Promise<Applied> {
  refuseInsideRun();
  const run = findRun(cwd, wanted);
  const repo = await requireRepo(run.root);
  const done = await attendIfFree(run, (journal) => merge(repo, journal, force));
  if (done) return done.result;
  throw stillRunning(run.id, 'apply');
}

async function merge(repo: Repo, journal: Journal, force: boolean): Promise<Applied> {
  const { state } = journal;
  const { run, branch } = state.charter;
  const tip = (await repo.resolve(`refs/heads/${branch}`)) ?? tipOf(state);
  refuseUndeliverable(state, tip, 'apply', force);
  const into = (await repo.git(['branch', '--show-current'])) || 'HEAD';
  const head = await repo.resolve('HEAD');
  if (head && (await repo.isAncestor(tip, head))) return { run, into, commit: head, how: 'already applied' };
  await refuseMidOperation(repo);
  if (head && !force) await refuseOthersCommits(repo, head, state, into);

  const commit = !head || (await repo.isAncestor(head, tip)) ? tip : await mergeCommit(repo, head, tip, state, into);
  await moveCheckout(repo, commit);
  if (!(await repo.isAncestor(tip, 'HEAD')))
    throw new Error(`git reported a merge, but ${into} does not hold the run's commits.`);
  journal.record({ type: 'run.applied', into, commit, forced: force });
  return { run, into, commit, how: commit === tip ? 'fast-forward' : 'merge' };
}

/** HEAD is only temporary then, and what is merged into it would be left behind. */
async function refuseMidOperation(repo: Repo): Promise<void> {
  const folder = await repo.git(['rev-parse', '--absolute-git-dir']);
  const [, operation] = Object.entries(OPERATIONS).find(([mark]) => fs.existsSync(path.join(folder, mark))) ?? [];
  if (operation)
    throw new LokiError(`A ${operation} is under way. ${UNDONE.apply}`, 'Finish or abort it, then apply again.');
}

/** What the run was built on comes with it, and the run did not verify that. */
async function refuseOthersCommits(repo: Repo, head: string, { charter }: RunState, into: string): Promise<void> {
  const extra = Number(await repo.git(['rev-list', '--count', charter.base, `^${head}`]));
  // A run in an empty folder has a first commit of its own, with no files.
  if (extra === 0 || (await repo.list(charter.base)).size === 0) return;
  // Commits that were only reworded or rebased since bring nothing new.
  const { tree, conflicts } = await repo.merge(head, charter.base);
  if (conflicts.length === 0 && tree === (await repo.treeOf(head))) return;
  throw new LokiError(
    `${into} lacks ${count(extra, 'commit')} that the run started from, which would be merged too. ${UNDONE.apply}`,
    `If this is the wrong branch, switch. Otherwise take them with \`loki apply --force\`, or leave them out: git cherry-pick ${charter.base.slice(0, 12)}..${charter.branch}`,
  );
}

async function mergeCommit(
  repo: Repo,
  head: string,
  tip: string,
  { charter }: RunState,
  into: string,
): Promise<string> {
  const isUnrelated = (await tryGit(repo.root, ['merge-base', head, tip])).code !== 0;
  // A run in an empty folder has a first commit of its own, and the user may have made another since.
  if (isUnrelated && (await repo.list(charter.base)).size > 0)
    throw new LokiError(
      `${into} shares no history with ${charter.branch}. ${UNDONE.apply}`,
      'Switch to the branch that the run started from.',
    );
  const { tree, conflicts } = await repo.merge(head, tip);
  if (conflicts.length > 0)
    throw new LokiError(
      `${charter.branch} conflicts with ${into} in ${listSome(conflicts)}. ${UNDONE.apply}`,
      `Merge by hand: git merge ${charter.branch}`,
    );
  return repo.commit(tree, [head, tip], `Merge ${charter.branch}: ${subjectLine(charter.spec.title)}`);
}

/** A fast-forward refuses, before it writes anything, if it would overwrite a file that is not committed. */
async function moveCheckout(repo: Repo, commit: string): Promise<void> {
  const overrides = ['--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const { code, stderr } = await tryGit(repo.root, ['merge', '--quiet', '--ff-only', ...overrides, commit]);
  if (code === 0) return;
  const files = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, file = '']) => file);
  if (files.length > 0)
    throw new LokiError(
      `It would overwrite your uncommitted ${listSome(files)}. ${UNDONE.apply}`,
      'Commit or move those files, then apply again.',
    );
  throw new LokiError(`git refused to merge: ${stderr.trim()}`, 'Settle that, then apply again.');
}
