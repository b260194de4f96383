import { chooseAgents } from '../../agents/registry.ts';
import type { Config } from '../../core/config/config.ts';
import type { Playbook } from '../../core/config/playbook.ts';
import { LokiError } from '../../core/errors.ts';
import { bareSpec } from '../../core/planning/spec.ts';
import { oneLine, suggest } from '../../core/text.ts';
import { tryGit } from '../../system/git/git.ts';
import type { Repo } from '../../system/git/repo.ts';
import { decodeText } from '../../system/text-file.ts';
import { sandboxWarning } from '../../workspace/confinement.ts';
import { newRunId, VERIFY_SUFFIX } from '../runs/find.ts';
import { refuseInsideRun } from '../runs/inside-run.ts';
import { begin, type Result, type RunObserver } from '../runs/session.ts';
import { configFilesFor, mergeConfigs, readConfigFile } from '../setup/config-file.ts';
import { loadPlaybook } from '../setup/kit.ts';
import { hasUncommittedChanges, requireRepo } from '../setup/repository.ts';
import { startFolder, typedInFolder } from '../setup/start-folder.ts';
import { checkReportPaths, type ReportOptions, writeReports } from './verify-reports.ts';

export interface VerifyOptions extends ReportOptions {
  base?: string;
  expectChange?: string[];
  review?: boolean;
}

/** The final phases of `build`, without those that change anything. */
function playbookFor({ review }: VerifyOptions, cwd: string): Playbook {
  const build = loadPlaybook('build', cwd);
  const phases = build.phases.filter(({ does }) => does.includes('verify') || (review && does.includes('council')));
  return { ...build, name: 'verify', description: 'Examine a branch.', phases };
}

/** Runs the same fact checks as a build on the commits of the checked-out branch. */
export async function verify(cwd: string, options: VerifyOptions, observer: RunObserver): Promise<Result> {
  checkReportPaths(cwd, options);
  const repo = await requireRepo(cwd);
  const head = await headOf(repo);
  const against = options.base ?? (await defaultBranch(repo));
  const base = await mergeBase(repo, against, head);
  const folder = startFolder(repo.root, cwd);
  const frozen = await frozenConfig(repo, base, head, folder);
  if (options.review) refuseInsideRun();
  const config = { ...frozen, agents: options.review ? chooseAgents(frozen, repo.root).agents : [] };

  const warnings = [
    sandboxWarning(config),
    (await hasUncommittedChanges(repo)) && 'Your uncommitted changes are left out: only commits are verified.',
    base === head && `${against} already holds this commit. To verify the last commit, use --base HEAD~1.`,
  ];
  for (const warning of warnings) if (warning) observer.warn(warning);

  const branch = (await repo.git(['branch', '--show-current'])) || 'HEAD';
  const text = await repo.git([
    'log',
    '--no-show-signature',
    '--reverse',
    '--max-count=50',
    '--format=%B',
    `${base}..${head}`,
    '--',
  ]);
  const spec = bareSpec(oneLine(`${branch} against ${against}`, 72), text);
  const files = [...(await repo.list(base)).keys(), ...(await repo.list(head)).keys()];
  const expectedChanges = (options.expectChange ?? []).map((typed) => expectationFromRoot(typed, folder, files));
  const given = { head, expectedChanges };
  const settings = {
    base,
    branch,
    spec,
    config,
    playbook: playbookFor(options, cwd),
    parallel: 1,
    model: null,
    given,
    checker: null,
    ...(folder !== '.' && { folder }),
  };
  const result = await begin(repo, { run: newRunId() + VERIFY_SUFFIX, ...settings }, false, observer);
  if (result.status.receipt) await writeReports(cwd, repo, result.status.run, options);
  return result;
}

/**
 * Rewrites the path in an `--expect-change` value to start from the repository's root. The value may be a path, a
 * test's title, or both: `a.test.js > adds`.
 */
function expectationFromRoot(typed: string, folder: string, files: readonly string[]): string {
  const [file = ''] = typed.split(/\s*(?:>|›|::)/);
  const fromRoot = file && typedInFolder(file, folder, files);
  return fromRoot ? fromRoot + typed.slice(file.length) : typed;
}

/** The settings that `verify` would take with this base. */
export async function configAgainst(cwd: string, name: string): Promise<Config> {
  const repo = await requireRepo(cwd);
  const head = await headOf(repo);
  return frozenConfig(repo, await mergeBase(repo, name, head), head, startFolder(repo.root, cwd));
}

async function headOf(repo: Repo): Promise<string> {
  const head = await repo.resolve('HEAD');
  if (head) return head;
  throw new LokiError('This repository has no commit yet.', 'Commit the work that you want verified.');
}

async function defaultBranch(repo: Repo): Promise<string> {
  const remote = await tryGit(repo.root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD']);
  const usual = ['main', 'master', 'trunk'].flatMap((name) => [name, `origin/${name}`]);
  for (const name of [remote.stdout.toString().trim(), ...usual]) if (name && (await repo.resolve(name))) return name;
  throw new LokiError('Loki cannot tell which branch is the default one.', 'Name it: loki verify --base BRANCH');
}

/** The commit where the branch forked from `name`. What has landed on `name` since then is not part of the change. */
async function mergeBase(repo: Repo, name: string, head: string): Promise<string> {
  const commit = await repo.resolve(name);
  if (!commit) {
    const branches = await repo.git(['for-each-ref', '--format=%(refname:short)', 'refs/heads', 'refs/remotes']);
    throw new LokiError(
      `"${name}" is no branch, tag or commit here. ${suggest(name, branches.split('\n'))}`,
      'Correct --base, or fetch it first.',
    );
  }
  const { code, stdout } = await tryGit(repo.root, ['merge-base', commit, head]);
  if (code === 0) return stdout.toString().trim();
  throw new LokiError(
    `${name} shares no history with this branch.`,
    'In a shallow clone, run `git fetch --unshallow`. Otherwise name another --base.',
  );
}

/**
 * Merges each loki.yaml from the root down to `folder`, as it is in the base commit. A change therefore cannot loosen
 * its own checks. A file that neither commit has is read from the user's checkout.
 */
export async function frozenConfig(repo: Repo, base: string, head: string, folder = '.'): Promise<Config> {
  const [before, after] = await Promise.all([repo.list(base), repo.list(head)]);
  const files = await Promise.all(
    configFilesFor(folder).map(async (name) => {
      const entry = before.get(name);
      if (entry) return { name, text: decodeText(await repo.blob(entry.id), name) };
      return after.has(name) ? null : readConfigFile(repo.root, name);
    }),
  );
  return mergeConfigs(
    files.filter((file) => file !== null),
    repo.root,
  );
}
