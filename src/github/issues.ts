import * as z from 'zod';
import { LokiError } from '../core/errors.ts';
import { type IssueAddress, issueName, parseIssue } from './address.ts';
import type { GitHub } from './client.ts';

const post = z.object({
  body: z.string().nullish(),
  /** Null for a deleted account. */
  user: z.object({ login: z.string(), type: z.string().optional() }).nullish(),
  author_association: z.string().optional(),
});

const issue = post.extend({
  title: z.string(),
  state: z.string().optional(),
  html_url: z.string().optional(),
  pull_request: z.unknown().optional(),
});

export type Post = z.output<typeof post>;
export type Issue = z.output<typeof issue> & { address: IssueAddress; comments: Post[] };

export async function fetchIssue(github: GitHub, asked: IssueAddress): Promise<Issue> {
  const route = 'GET /repos/{owner}/{repo}/issues/{number}';
  const paramsOf = ({ owner, repo, number }: IssueAddress) => ({ owner, repo, number });
  const name = issueName(asked);
  const found = await github.call({ purpose: `read ${name}`, route, params: paramsOf(asked), shape: issue });
  if (found.pull_request)
    throw new LokiError(
      `${name} is a pull request, not an issue.`,
      'Name an issue. To check a pull request, check out its branch and run `loki verify`.',
    );
  // An issue that was transferred has another repository and number by now.
  const address = { ...(parseIssue(found.html_url ?? '') ?? asked), host: github.host.name };
  const comments = await github.list({
    purpose: `read the comments of ${name}`,
    route: `${route}/comments`,
    params: paramsOf(address),
    shape: post,
  });
  return { ...found, address, comments };
}
