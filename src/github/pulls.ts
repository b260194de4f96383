import * as z from 'zod';
import { LokiError } from '../core/errors.ts';
import { type RepoAddress, repoName } from './address.ts';
import type { GitHub } from './client.ts';

const REPO = '/repos/{owner}/{repo}';

const repository = z.object({
  full_name: z.string().optional(),
  default_branch: z.string(),
  private: z.boolean().optional(),
  archived: z.boolean().optional(),
  permissions: z.object({ pull: z.boolean().optional(), push: z.boolean().optional() }).optional(),
});

const pull = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.string().default('open'),
  body: z.string().nullish(),
  merged_at: z.string().nullish(),
  base: z.object({ ref: z.string() }).optional(),
});

export type Pull = z.output<typeof pull>;

/** The pull requests from one branch into a repository. */
export class Pulls {
  private constructor(
    private readonly github: GitHub,
    private readonly target: RepoAddress,
    /** OWNER:BRANCH */
    private readonly head: string,
    readonly defaultBranch: string,
  ) {}

  /** Checks the token and the repositories first, so that a certain refusal comes before the branch is pushed. */
  static async open(github: GitHub, target: RepoAddress, source: RepoAddress, branch: string): Promise<Pulls> {
    const { token, variable, name } = github.host;
    if (!token)
      throw new LokiError(
        `There is no token for ${name}.`,
        `Set ${variable} to one that may write pull requests. \`gh auth token\` prints yours.`,
      );
    const into = await lookUp(github, target);
    const from = repoName(source) === repoName(target) ? into : await lookUp(github, source);
    if (into.archived)
      throw new LokiError(`${repoName(target)} is archived.`, 'Unarchive it, or name another with --repo.');
    // For a GitHub App's token, the API reports every permission as false. So trust `push` only if `pull` is true.
    if (from.permissions?.pull && from.permissions.push === false)
      throw new LokiError(
        `The owner of the token in ${variable} may not push to ${repoName(source)}.`,
        `Add your fork as a remote, then: loki pr --remote FORK --repo ${repoName(target)}`,
      );
    const enough = into.private ? ['repo'] : ['repo', 'public_repo'];
    if (github.scopes && !github.scopes.some((scope) => enough.includes(scope)))
      throw new LokiError(
        `The token in ${variable} may not open pull requests.`,
        `Give it the scope ${enough.at(-1)}.`,
      );
    return new Pulls(github, into.address, `${from.address.owner}:${branch}`, into.default_branch);
  }

  /** The branch's open pull request, or else its latest one. */
  async find(): Promise<Pull | null> {
    const params = { head: this.head, state: 'all' };
    const found = await this.github.list(this.asking('list the pull requests', `GET ${REPO}/pulls`, params, pull));
    return found.find(({ state }) => state === 'open') ?? found[0] ?? null;
  }

  async hasBranch(branch: string): Promise<boolean> {
    const call = this.asking('find a branch', `GET ${REPO}/branches/{branch}`, { branch }, z.object({}));
    return (await this.github.find(call)) !== null;
  }

  async holds(branch: string, commit: string): Promise<boolean> {
    const route = `GET ${REPO}/compare/{branch}...{commit}`;
    const shape = z.object({ ahead_by: z.int() });
    const compared = await this.github.find(
      this.asking('compare commits', route, { branch, commit, per_page: 1 }, shape),
    );
    return compared?.ahead_by === 0;
  }

  create(fields: { title: string; body: string; base: string; draft: boolean }): Promise<Pull> {
    const params = { ...fields, head: this.head };
    return this.github.call(this.asking('open a pull request', `POST ${REPO}/pulls`, params, pull));
  }

  update(number: number, fields: { body: string; base: string | undefined }): Promise<Pull> {
    const route = `PATCH ${REPO}/pulls/{number}`;
    return this.github.call(this.asking(`update pull request ${number}`, route, { ...fields, number }, pull));
  }

  private asking<T>(purpose: string, route: string, params: object, shape: z.ZodType<T>) {
    const { owner, repo } = this.target;
    return { purpose: `${purpose} in ${repoName(this.target)}`, route, params: { owner, repo, ...params }, shape };
  }
}

async function lookUp(github: GitHub, asked: RepoAddress) {
  const params = { owner: asked.owner, repo: asked.repo };
  const purpose = `read ${repoName(asked)}`;
  const found = await github.call({ purpose, route: `GET ${REPO}`, params, shape: repository });
  // A remote may still have the name that the repository had before it moved.
  const [owner = asked.owner, repo = asked.repo] = found.full_name?.split('/') ?? [];
  return { ...found, address: { host: github.host.name, owner, repo } };
}
