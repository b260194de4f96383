import { chooseAgents } from '../../agents/registry.ts';
import type { Playbook } from '../../core/config/playbook.ts';
import { bareSpec } from '../../core/planning/spec.ts';
import { oneLine } from '../../core/text.ts';
import { sandboxWarning } from '../../workspace/confinement.ts';
import { newRunId, VERIFY_SUFFIX } from '../runs/find.ts';
import { refuseInsideRun } from '../runs/inside-run.ts';
import { begin, type Result, type RunObserver } from '../runs/session.ts';
import { loadPlaybook } from '../setup/kit.ts';
import { requireRepo } from '../setup/repository.ts';
import { startFolder, typedInFolder } from '../setup/start-folder.ts';
import { checkReportPaths, type ReportOptions, writeReports } from './verify-reports.ts';
import { weighUntracked } from './verify-settings.ts';
import { checkedOutBranch, workingTree } from './verify-subject.ts';

export interface VerifyOptions extends ReportOptions {
  base?: string;
  /** Checks the working tree as it is, against HEAD unless `base` is given. */
  uncommitted?: boolean;
  expectChange?: string[];
  review?: boolean;
}

/** The final phases of `build`, without those that change anything. */
function playbookFor({ review }: VerifyOptions, cwd: string): Playbook {
  const build = loadPlaybook('build', cwd);
  const phases = build.phases.filter(({ does }) => does.includes('verify') || (review && does.includes('council')));
  return { ...build, name: 'verify', description: 'Examine a branch.', phases };
}

/** Runs the same fact checks as a build on the commits of the checked-out branch, or on the working tree. */
export async function verify(cwd: string, options: VerifyOptions, observer: RunObserver): Promise<Result> {
  checkReportPaths(cwd, options);
  const repo = await requireRepo(cwd);
  if (options.review) refuseInsideRun();
  const folder = startFolder(repo.root, cwd);
  const run = newRunId() + VERIFY_SUFFIX;
  const branch = (await repo.git(['branch', '--show-current'])) || 'HEAD';
  const subject = await (options.uncommitted ? workingTree : checkedOutBranch)(repo, { ...options, folder, run });
  const { base, head, against, uncommitted } = subject;
  const files = [...(await repo.list(base)).keys(), ...(await repo.list(head)).keys(), ...subject.untracked];
  const expectedChanges = (options.expectChange ?? []).map((typed) => expectationFromRoot(typed, folder, files));
  const weighed = await weighUntracked(repo, { ...subject, folder }, expectedChanges);
  const agents = options.review ? chooseAgents(weighed.config, repo.root).agents : [];
  const config = { ...weighed.config, agents };
  for (const warning of [sandboxWarning(config), weighed.warning, ...subject.warnings])
    if (warning) observer.warn(warning);

  const text = await repo.git([
    'log',
    '--no-show-signature',
    '--reverse',
    '--max-count=50',
    '--format=%B',
    `${base}..${head}`,
    '--',
  ]);
  const spec = bareSpec(oneLine(`${uncommitted ? 'The working tree' : branch} against ${against}`, 72), text);
  const given = {
    head,
    expectedChanges,
    ...(uncommitted && { uncommitted }),
    ...(weighed.eased && { easedSettings: weighed.eased }),
  };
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
  const result = await begin(repo, { run, ...settings }, false, observer);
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
