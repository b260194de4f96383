import { LokiError } from '../core/errors.ts';
import { oneLine, suggest } from '../core/text.ts';
import { tryGit } from '../system/git/git.ts';
import type { Repo } from '../system/git/repo.ts';
import { parseRemote, parseRepo, type RepoAddress } from './address.ts';
import { findHost, type Host, requireHost } from './hosts.ts';

const PUSH = { env: {}, timeoutMs: 600_000 };

export interface Destination {
  host: Host;
  /** Where the branch goes. */
  source: RepoAddress;
  /** Where the pull request goes. */
  target: RepoAddress;
}

export async function destinationOf(repo: Repo, remote: string, named: string | undefined): Promise<Destination> {
  const remotes = (await repo.git(['remote'])).split('\n').filter(Boolean);
  if (!remotes.includes(remote))
    throw new LokiError(
      `There is no remote "${remote}". ${suggest(remote, remotes)}`,
      'Add it with `git remote add`, or name another with --remote.',
    );
  const target = named === undefined ? null : parseRepo(named);
  if (named !== undefined && !target)
    throw new LokiError('--repo does not name a repository.', 'Give it as OWNER/REPO.');

  // `insteadOf` may turn a short name into GitHub's address, or GitHub's address into a mirror's.
  const urls = [
    await repo.git(['remote', 'get-url', '--push', '--', remote]),
    await repo.git(['config', '--default', '', '--get', `remote.${remote}.url`]),
  ];
  const addresses = urls.map(parseRemote).filter((address) => address !== null);
  const known = addresses.find(({ host }) => findHost(host));
  const source = known ?? addresses[0] ?? target;
  if (!source || !(known || target))
    throw new LokiError(
      `The remote ${remote} is ${source ? `on ${source.host}, which is not a` : 'not on a'} GitHub that you have set up.`,
      'For GitHub Enterprise, set GH_HOST. For an SSH alias or a mirror, add --repo OWNER/REPO.',
    );
  return { host: requireHost(target?.host ?? known?.host ?? null), source, target: target ?? source };
}

/**
 * Pushes one commit to one branch with git's own credentials. The flags override user settings that would push more.
 */
export async function push(repo: Repo, remote: string, commit: string, branch: string): Promise<void> {
  const flags = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];
  const { code, stdout, stderr } = await tryGit(
    repo.root,
    ['-c', `remote.${remote}.mirror=false`, 'push', ...flags, '--', remote, `${commit}:refs/heads/${branch}`],
    PUSH,
  );
  if (code === 0) return;
  const verdict = /^!\t\S+\t(.*)$/m.exec(stdout.toString())?.[1] ?? '';
  if (/^\[rejected\]/.test(verdict))
    throw new LokiError(
      `${branch} on ${remote} has commits that the receipt is not about. Nothing was changed.`,
      'Loki never overwrites them. Check out that branch and run `loki verify` for a receipt that covers them.',
    );
  const said = code === null ? 'it took over ten minutes' : `${verdict} ${stderr}`.replace(/:\/\/[^\s/]*@/g, '://');
  throw new LokiError(
    `git could not push to ${remote}: ${oneLine(said, 600)}`,
    'Settle that, then try again. git must log in without a prompt: use an SSH agent, or `gh auth setup-git`.',
  );
}
