export interface RepoAddress {
  /** Null is the default host. */
  host: string | null;
  owner: string;
  repo: string;
}

export interface IssueAddress extends RepoAddress {
  number: number;
}

const REPO = String.raw`(?<owner>\w[\w-]*)/(?!\.\.?(?:[/#]|$))(?<repo>[\w.-]+?)`;
const NUMBER = String.raw`(?<number>[1-9]\d{0,9})`;
const HOST = String.raw`(?<host>[\w.-]+)`;

const ISSUE_FORMS = [
  `${REPO}#${NUMBER}`,
  String.raw`https?://${HOST}(?::\d+)?/${REPO}/(?:issues|pull)/${NUMBER}(?:[/?#]\S*)?`,
];
const REMOTE_FORMS = [
  String.raw`(?:https?|ssh|git)://(?:[^/]*@)?${HOST}(?::\d+)?/${REPO}(?:\.git)?/?`,
  String.raw`(?:[^/:]*@)?${HOST}:/?${REPO}(?:\.git)?/?`,
];

function match(text: string, forms: readonly string[]): IssueAddress | null {
  const found = forms.map((form) => new RegExp(`^${form}$`, 'i').exec(text.trim())).find(Boolean)?.groups;
  if (!found) return null;
  const { host = null, owner = '', repo = '', number } = found;
  return { host, owner, repo, number: Number(number) };
}

const repoOf = (found: RepoAddress | null): RepoAddress | null =>
  found && { host: found.host, owner: found.owner, repo: found.repo };

export const parseIssue = (text: string): IssueAddress | null => match(text, ISSUE_FORMS);
export const parseRemote = (url: string): RepoAddress | null => repoOf(match(url, REMOTE_FORMS));
export const parseRepo = (text: string): RepoAddress | null => repoOf(match(text, [REPO, ...REMOTE_FORMS]));

export const repoName = ({ owner, repo }: RepoAddress): string => `${owner}/${repo}`;
export const issueName = (issue: IssueAddress): string => `${repoName(issue)}#${issue.number}`;
