import { explain, LokiError } from '../../core/errors.ts';
import { count, listSome } from '../../core/text.ts';
import { issueName, repoName } from '../../forges/address.ts';
import { connect } from '../../forges/connect.ts';
import type { Pull } from '../../forges/forge.ts';
import { findHost } from '../../forges/hosts.ts';
import { pushLargeFiles } from '../../forges/large-files.ts';
import { unlessRefused } from '../../forges/refusal.ts';
import { push } from '../../forges/remote.ts';
import { descriptionTemplate } from '../../forges/templates.ts';
import { newBody, updatedBody } from '../../report/pull-request/body.ts';
import { type DeliveryObserver, NOTHING_CHANGED } from '../delivery/deliverable.ts';
import { CommitSigner } from '../delivery/signed-commits.ts';
import { descriptionOf, type PullContent } from './content.ts';
import { type Place, projectName } from './place.ts';
import { readPullRecord, writePullRecord } from './record.ts';

export interface SendOptions {
  base?: string;
  title?: string;
  draft?: boolean;
  /** Also publishes commits beneath the run that were never pushed, and what was built from a confidential issue. */
  force?: boolean;
  /** The commit that the remote's branch is known to be at. By default, the one that git last saw there. */
  remoteTip?: string;
}

export interface PullResult {
  run: string;
  branch: string;
  commit: string;
  number: number;
  url: string;
  how: 'opened' | 'updated' | 'unchanged';
}

/** What would be written to the forge. */
export interface Proposal {
  /** The run's pull request, if it has one already. */
  earlier: Pull | null;
  base: string;
  /** The base branch holds the commit that the run started from. */
  holdsStart: boolean;
  /** The title and the description, given the pull request as it stands. */
  textsFor(pull: Pull | null): { title: string; body: string };
}

/** Reads the forge, and changes nothing. */
export async function propose(
  content: PullContent,
  { host, project }: Place,
  options: SendOptions,
  warn: (text: string) => void,
): Promise<Proposal> {
  const { branch, base: start } = content.state.manifest;
  const earlier = stillOpen(await project.pulls.find(branch));
  if (options.base !== undefined && !(await project.pulls.hasBranch(options.base)))
    throw new LokiError(
      `${repoName(project.address)} has no branch "${options.base}". ${NOTHING_CHANGED.pr}`,
      'Correct --base.',
    );
  const base = options.base ?? earlier?.base ?? project.defaultBranch;
  const holdsStart = await project.pulls.holds(base, start);
  const caveat = holdsStart
    ? ''
    : `The run started from ${start.slice(0, 8)}, which the base branch lacks. The receipt covers only the commits after it.`;
  if (caveat) warn(caveat);

  const description = descriptionOf(content, host.name, caveat);
  const branches = { source_branch: branch, target_branch: base };
  const source = { kind: host.kind, commit: start, configured: project.template, branches };
  const template = await descriptionTemplate(content.repo, source);
  const ownTitle = readPullRecord(content.run)?.title;
  const textsFor = (pull: Pull | null) => ({
    title: options.title ?? (pull && pull.title !== ownTitle ? pull.title : content.title),
    body: pull ? updatedBody(pull.body, description) : newBody(template, description),
  });
  return { earlier, base, holdsStart, textsFor };
}

/**
 * Pushes the commit that a run's receipt covers, and opens or updates the run's pull request. The commits are signed if
 * the user's git settings ask for that.
 */
export async function send(
  content: PullContent,
  place: Place,
  options: SendOptions,
  observer: DeliveryObserver,
): Promise<PullResult> {
  const { repo, run, state, tip } = content;
  const { remote, project } = place;
  const { branch } = state.manifest;
  const { earlier, base, holdsStart, textsFor } = await propose(content, place, options, observer.warn);
  if (!holdsStart && !options.force) await refuseUnpushed(content, remote);
  if (!earlier && !options.force) await refuseConfidential(content, observer);
  // A description that does not fit is refused here, before the push.
  const texts = textsFor(earlier);

  const signer = new CommitSigner(repo, state.manifest, 'pr', observer);
  const remoteTip = options.remoteTip ?? (await repo.resolve(`refs/remotes/${remote}/${branch}`));
  const commit = await signer.runCommits(tip, remoteTip);
  await signer.remember(tip, commit);
  await pushLargeFiles(repo, remote, commit, observer.warn);
  await push(repo, remote, commit, branch);

  const done = ({ number, url, title }: Pull, how: PullResult['how']): PullResult => {
    const isOwnTitle = options.title === undefined && title === content.title;
    writePullRecord(run, {
      project: projectName(project.address),
      remote,
      number,
      tip,
      commit,
      title: isOwnTitle ? title : null,
    });
    return { run: run.id, branch, commit, number, url, how };
  };
  try {
    // Read the pull request again, as someone may have edited it during the push.
    const pull = earlier && stillOpen(await project.pulls.find(branch));
    if (!pull)
      return done(await project.pulls.create(branch, { ...texts, base, draft: options.draft ?? false }), 'opened');
    const { title, body } = textsFor(pull);
    if (body === pull.body && title === pull.title && base === pull.base) return done(pull, 'unchanged');
    const changes = { title: title === pull.title ? undefined : title, body, base: options.base };
    return done(await project.pulls.update(pull, changes), 'updated');
  } catch (error) {
    const { message, remedy, exitCode } = explain(error);
    const pushed = `${branch} was pushed, and it is safe to run \`loki pr\` again.`;
    throw Object.assign(new LokiError(message, `${remedy} ${pushed}`, exitCode), { cause: error });
  }
}

/** A push publishes every commit beneath the run too, and the user may have kept some to themselves. */
async function refuseUnpushed({ repo, run, state }: PullContent, remote: string): Promise<void> {
  const { base } = state.manifest;
  const sent = readPullRecord(run)?.commit;
  const published = [`--remotes=${remote}`, ...(sent ? [sent] : [])];
  const flags = ['--no-show-signature', '--ignore-missing', '--format=%h %s'];
  const log = await repo.git(['log', ...flags, base, '--not', ...published, '--']);
  // A run that began in an empty folder has an empty first commit.
  if (!log || (await repo.list(base)).size === 0) return;
  const commits = log.split('\n');
  throw new LokiError(
    `The run builds on ${count(commits.length, 'commit')} that ${remote} lacks: ${listSome(commits, 3)}. ${NOTHING_CHANGED.pr}`,
    'Push that work first, or publish it with the run: loki pr --force',
  );
}

/** The description and the commits repeat what the issue asks for. Only GitLab has confidential issues. */
async function refuseConfidential({ state }: PullContent, observer: DeliveryObserver): Promise<void> {
  const { issue } = state.manifest.spec;
  const host = issue && findHost(issue.host);
  if (!issue || host?.kind !== 'GitLab') return;
  // To those who may not read it, a confidential issue looks like a deleted one.
  const found = await unlessRefused([404], (await connect(host, observer)).issue(issue));
  if (found?.isConfidential === false) return;
  throw new LokiError(
    `${issueName(issue)} ${found ? 'is' : 'cannot be read, so it may be'} confidential, and a merge request would not be. ${NOTHING_CHANGED.pr}`,
    'Read what would be sent with `loki pr --dry-run`. To publish it: loki pr --force',
  );
}

function stillOpen(pull: Pull | null): Pull | null {
  if (!pull || pull.state === 'open') return pull;
  throw new LokiError(
    `This run's pull request was ${pull.state}: ${pull.url}`,
    pull.state === 'merged' ? 'Start a new run for more work.' : 'Reopen it there to have it updated.',
  );
}
