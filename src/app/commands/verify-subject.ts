// Chooses what `loki verify` compares.
import type { Config } from '../../core/config/config.ts';
import { LokiError } from '../../core/errors.ts';
import { tryGit } from '../../system/git/git.ts';
import type { Repo } from '../../system/git/repo.ts';
import { runPaths } from '../../system/paths.ts';
import { configFilesFor } from '../setup/config-file.ts';
import { hasUncommittedChanges, mergeBase, prepareStore, requireCommit, requireRepo } from '../setup/repository.ts';
import { startFolder } from '../setup/start-folder.ts';
import { savePack } from '../uncommitted/pack.ts';
import { emptyCommit, parentsOfNextCommit, snapshotOf } from '../uncommitted/snapshot.ts';
import { frozenConfig, untrackedSettings } from './verify-settings.ts';

interface Wanted {
  run: string;
  folder: string;
  base?: string;
  review?: boolean;
}

interface Subject {
  base: string;
  head: string;
  /** The base, as the user knows it. */
  against: string;
  config: Config;
  /** The files behind `config` that git does not track. */
  untracked: string[];
  warnings: (string | false)[];
  uncommitted?: { notes: string[] };
}

export async function checkedOutBranch(repo: Repo, wanted: Wanted): Promise<Subject> {
  const head = await headOf(repo);
  const against = wanted.base ?? (await defaultBranch(repo));
  const base = await forkFrom(repo, against, head);
  const changed = await repo.changed(base, head);
  const edited = configFilesFor(wanted.folder).find((file) => changed.includes(file));
  const warnings = [
    edited !== undefined &&
      `${edited} differs from ${against}, and the checks take their settings from there. --base names another branch.`,
    (await hasUncommittedChanges(repo)) &&
      'Your uncommitted changes are left out: only commits are verified. --uncommitted takes them in.',
    base === head && `${against} already holds this commit. To verify the last commit, use --base HEAD~1.`,
  ];
  const config = await frozenConfig(repo, base, head, wanted.folder);
  return { base, head, against, config, untracked: await untrackedSettings(repo, base, head, wanted.folder), warnings };
}

export async function workingTree(repo: Repo, { run, folder, base: name, review }: Wanted): Promise<Subject> {
  const committed = await parentsOfNextCommit(repo);
  const last = committed[0] ?? (await emptyCommit(repo));
  const parents = [last, ...committed.slice(1)];
  const base = name === undefined ? last : await forkFrom(repo, name, ...parents);
  const config = await frozenConfig(repo, base, last, folder);
  const untracked = await untrackedSettings(repo, base, last, folder);
  if (review && config.executor === 'temporal')
    throw new LokiError(
      'To reach the workers that review them, your uncommitted files would be pushed to a remote.',
      'Commit the work first, or leave out --review.',
    );
  const { commit: head, notes } = await snapshotOf(repo, parents, config.checks.copy);
  prepareStore(repo.root);
  await savePack(repo, runPaths(repo.root, run).folder, head, committed);

  const [before, changed] = await Promise.all([repo.list(base), repo.changed(base, head)]);
  const edited = configFilesFor(folder).find((file) => changed.includes(file) && before.has(file));
  const against = name ?? (committed.length > 0 ? 'HEAD' : 'an empty repository');
  const warnings = [
    ...notes,
    edited !== undefined && `${edited} has changed. The checks follow it as it is in ${against}.`,
    base === head && 'Nothing is uncommitted. To verify commits too, name a --base.',
  ];
  return { base, head, against, config, untracked, warnings, uncommitted: { notes } };
}

/** The settings that `verify` would take with this base. */
export async function configAgainst(cwd: string, name: string): Promise<Config> {
  const repo = await requireRepo(cwd);
  const head = await headOf(repo);
  return frozenConfig(repo, await forkFrom(repo, name, head), head, startFolder(repo.root, cwd));
}

async function headOf(repo: Repo): Promise<string> {
  const head = await repo.resolve('HEAD');
  if (head) return head;
  throw new LokiError(
    'This repository has no commit yet.',
    'Commit the work that you want verified, or use --uncommitted.',
  );
}

async function defaultBranch(repo: Repo): Promise<string> {
  const remote = await tryGit(repo.root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  const usual = ['main', 'master', 'trunk'].flatMap((name) => [name, `origin/${name}`]);
  for (const name of [remote.stdout.toString().trim(), ...usual]) if (name && (await repo.resolve(name))) return name;
  throw new LokiError('Loki cannot tell which branch is the default one.', 'Name it: loki verify --base BRANCH');
}

/** The commit where the branch forked from `name`. What has landed on `name` since then is not part of the change. */
async function forkFrom(repo: Repo, name: string, ...heads: string[]): Promise<string> {
  const fork = await mergeBase(repo, await requireCommit(repo, name, '--base'), ...heads);
  if (fork) return fork;
  throw new LokiError(
    `${name} shares no history with this branch.`,
    'In a shallow clone, run `git fetch --unshallow`. Otherwise name another --base.',
  );
}
