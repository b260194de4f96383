import { explain, LokiError } from '../../core/errors.ts';
import { isDeliverable } from '../../core/run/outcome.ts';
import { type RunState, tipOf } from '../../core/run/state.ts';
import { issueName, repoName } from '../../github/address.ts';
import { GitHub, type GitHubObserver } from '../../github/client.ts';
import { pushLargeFiles } from '../../github/large-files.ts';
import { type Pull, Pulls } from '../../github/pulls.ts';
import { destinationOf, push } from '../../github/remote.ts';
import { pullBody, pullTitle } from '../../report/pull-request.ts';
import { receiptMarkdown } from '../../report/receipt/markdown.ts';
import type { Repo } from '../../system/git/repo.ts';
import { type DeliveryObserver, NOTHING_CHANGED, refuseUndeliverable, stillRunning } from '../delivery/deliverable.ts';
import { CommitSigner } from '../delivery/signed-commits.ts';
import { showReceipt, signerOfShown } from '../receipts/index.ts';
import { masked } from '../receipts/mask.ts';
import { findRun, readRun } from '../runs/find.ts';
import { refuseInsideRun } from '../runs/inside-run.ts';
import { requireRepo } from '../setup/repository.ts';

export interface PullOptions {
  base?: string;
  remote?: string;
  repo?: string;
  draft?: boolean;
  force?: boolean;
}

export interface PullResult {
  run: string;
  branch: string;
  commit: string;
  number: number;
  url: string;
  how: 'opened' | 'updated' | 'unchanged';
}

const NO_RECEIPT = '# NOT VERIFIED\n\nThe run did not finish, so it has no receipt.';

/**
 * Pushes the commit that a run's receipt covers, and opens or updates the run's pull request. The commits are signed if
 * the user's git settings ask for that.
 */
export async function pullRequest(
  cwd: string,
  wanted: string | undefined,
  options: PullOptions,
  observer: DeliveryObserver,
): Promise<PullResult> {
  refuseInsideRun();
  const { remote = 'origin', force = false, draft = false } = options;
  const { repo, state, commit: tip, page, title } = await pullContent(cwd, wanted, force, observer);
  const { run, branch, base: start, spec } = state.manifest;
  const { host, source, target } = await destinationOf(repo, remote, options.repo);
  const pulls = await Pulls.open(new GitHub(host, observer), target, source, branch);
  const issue = spec.issue?.host === host.name ? spec.issue : null;

  const earlier = stillOpen(await pulls.find());
  if (options.base !== undefined && !(await pulls.hasBranch(options.base)))
    throw new LokiError(
      `${repoName(target)} has no branch "${options.base}". ${NOTHING_CHANGED.pr}`,
      'Correct --base.',
    );
  const base = options.base ?? earlier?.base?.ref ?? pulls.defaultBranch;
  const lead = issue ? [`${isDeliverable(state) ? 'Closes' : 'Part of'} ${issueName(issue)}`] : [];
  if (!(await pulls.holds(base, start))) {
    const caveat = `The run started from ${start.slice(0, 8)}, which the base branch lacks. The receipt covers only the commits after it.`;
    observer.warn(caveat);
    lead.push(caveat);
  }
  const bodyFor = (pull: Pull | null): string => pullBody(pull?.body ?? '', lead, page);
  const body = bodyFor(earlier);

  const signer = new CommitSigner(repo, state.manifest, 'pr', observer);
  const commit = await signer.runCommits(tip, await repo.resolve(`refs/remotes/${remote}/${branch}`));
  await signer.remember(tip, commit);
  await pushLargeFiles(repo, remote, commit, observer.warn);
  await push(repo, remote, commit, branch);
  const done = ({ number, html_url: url }: Pull, how: PullResult['how']) => ({ run, branch, commit, number, url, how });
  try {
    // Read the pull request again, as someone may have edited it during the push.
    const pull = earlier && stillOpen(await pulls.find());
    if (!pull) return done(await pulls.create({ title, body, base, draft }), 'opened');
    if (bodyFor(pull) === pull.body && base === (pull.base?.ref ?? base)) return done(pull, 'unchanged');
    return done(await pulls.update(pull.number, { body: bodyFor(pull), base: options.base }), 'updated');
  } catch (error) {
    const { message, remedy, exitCode } = explain(error);
    const pushed = `${branch} was pushed, and it is safe to run \`loki pr\` again.`;
    throw Object.assign(new LokiError(message, `${remedy} ${pushed}`, exitCode), { cause: error });
  }
}

interface PullContent {
  repo: Repo;
  state: RunState;
  commit: string;
  title: string;
  page: string;
}

async function pullContent(
  cwd: string,
  wanted: string | undefined,
  force: boolean,
  { warn }: GitHubObserver,
): Promise<PullContent> {
  const run = findRun(cwd, wanted);
  const { state, status } = readRun(run);
  const { branch, spec, config } = state.manifest;
  if (status.state === 'running') throw stillRunning(run.id, 'pr');
  const receipt = state.verdict && showReceipt(cwd, run.id);
  const commit = receipt?.head ?? tipOf(state);
  refuseUndeliverable(state, commit, 'pr', force);

  const repo = await requireRepo(run.root);
  if (((await repo.resolve(`refs/heads/${branch}`)) ?? commit) !== commit)
    warn(`${branch} has moved since the run. Only the run's own commit, ${commit.slice(0, 8)}, is sent.`);
  const { title } = masked({ title: spec.title }, run.root, config.checks);
  const page = receipt ? receiptMarkdown(receipt, signerOfShown(receipt)) : NO_RECEIPT;
  return { repo, state, commit, page, title: pullTitle(title) || branch };
}

function stillOpen(pull: Pull | null): Pull | null {
  if (!pull || pull.state === 'open') return pull;
  throw new LokiError(
    `This run's pull request was ${pull.merged_at ? 'merged' : 'closed'}: ${pull.html_url}`,
    pull.merged_at ? 'Start a new run for more work.' : 'Reopen it there to have it updated.',
  );
}
