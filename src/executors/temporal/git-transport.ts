import pLimit from 'p-limit';
import * as z from 'zod';
import { LokiError } from '../../core/errors.ts';
import { oneLine, unique } from '../../core/text.ts';
import { tryGit } from '../../system/git/git.ts';
import type { Repo } from '../../system/git/repo.ts';

export const commitSchema = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

/** A reference to a payload on the git remote. It is all that passes through Temporal, in either direction. */
export const payloadRefSchema = z.object({ run: z.string().regex(/^\w[\w-]*$/), parcel: commitSchema });

export type PayloadRef = z.output<typeof payloadRefSchema>;

const FILE = 'parcel.json';
const LISTING_MS = 60_000;
const TRANSFER_MS = 15 * 60_000;
const DELETED_AT_ONCE = 200;

/** The remote is reachable, but no longer has the payload. */
export class PayloadGone extends LokiError {}

const folderOf = (run: string): string => `refs/loki-parcels/${run}/`;
const refOf = ({ run, parcel }: PayloadRef): string => folderOf(run) + parcel;

/**
 * Carries data and code through a git remote. A payload is a commit whose tree holds the data and whose parents are the
 * code. Its ref is named after its id, so no sender can overwrite another's.
 */
export class GitTransport {
  private readonly connections = pLimit(4);
  private readonly inTurn = pLimit(1);

  /** `bookmark` is a local ref for the latest payload, so that the next fetch brings only what is new. */
  constructor(
    private readonly repo: Repo,
    private readonly remote: string,
    private readonly bookmark: string,
  ) {}

  /**
   * Pushes a payload. A result is refused if the ref of its `request` has been deleted, so a late worker leaves nothing
   * behind.
   */
  async send(run: string, data: unknown, commits: readonly string[], request?: PayloadRef): Promise<PayloadRef> {
    const blob = await this.repo.store(JSON.stringify(data));
    const tree = await this.repo.git(['mktree'], { input: `100644 blob ${blob}\t${FILE}\n` });
    const payload = { run, parcel: await this.repo.commit(tree, unique(commits), `A payload of run ${run}`) };
    const lease = request ? ['--atomic', `--force-with-lease=${refOf(request)}:${request.parcel}`] : [];
    const refspecs = [payload, ...(request ? [request] : [])].map((each) => `${each.parcel}:${refOf(each)}`);
    await this.push(lease, refspecs);
    return payload;
  }

  async receive(payload: PayloadRef): Promise<unknown> {
    const only = ['--no-tags', '--no-prune', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];
    await this.runGit(['fetch', '--quiet', ...only, this.remote, refOf(payload)], TRANSFER_MS);
    await this.inTurn(() => this.repo.setRef(this.bookmark, payload.parcel));
    return JSON.parse(await this.repo.git(['cat-file', 'blob', `${payload.parcel}:${FILE}`]));
  }

  /** Throws if the remote cannot be read. */
  async probe(): Promise<void> {
    await this.runGit(['ls-remote', this.remote, 'HEAD'], LISTING_MS);
  }

  async clear(run: string): Promise<void> {
    const listing = await this.runGit(['ls-remote', this.remote, `${folderOf(run)}*`], LISTING_MS);
    const refs = listing.split(/\s/).filter((word) => word.startsWith(folderOf(run)));
    while (refs.length > 0) await this.push(['--delete'], refs.splice(0, DELETED_AT_ONCE));
    await this.repo.git(['update-ref', '-d', this.bookmark]);
  }

  private push(flags: string[], refspecs: string[]): Promise<string> {
    const only = ['--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    return this.runGit(['push', '--quiet', ...only, ...flags, this.remote, ...refspecs], TRANSFER_MS);
  }

  private async runGit(args: string[], timeoutMs: number): Promise<string> {
    const { code, stdout, stderr } = await this.connections(() => tryGit(this.repo.root, args, { timeoutMs }));
    if (code === 0) return stdout.toString();
    if (stderr.includes("couldn't find remote ref"))
      throw new PayloadGone(
        `The remote "${this.remote}" lacks a ref of the run: ${oneLine(stderr)}`,
        'All machines must use the same remote, and each project needs a `workers.queue` of its own.',
      );
    const why = code === null ? 'it took too long' : oneLine(stderr, 400);
    throw new LokiError(
      `git ${args[0]} failed on the remote "${this.remote}": ${why}`,
      'The conductor and its workers need one remote that all can push to. Add it with `git remote add`, or name it as `workers.remote` in loki.yaml.',
    );
  }
}
