import path from 'node:path';
import type { Repo } from '../system/git/repo.ts';
import { decodeText } from '../system/text-file.ts';

const LINK = '120000';
const MAX_LINKS = 4;

/** A file's text in a commit. A link is followed within that commit, as AGENTS.md often is one. */
export async function readCommitted(repo: Repo, commit: string, file: string, links = 0): Promise<string> {
  const entry = (await repo.list(commit)).get(file);
  if (!entry || links > MAX_LINKS) throw new Error('it is a link that leads to no committed file');
  const bytes = await repo.blob(entry.id);
  if (entry.mode !== LINK) return decodeText(bytes, 'it');
  return readCommitted(repo, commit, path.posix.join(path.posix.dirname(file), bytes.toString()), links + 1);
}
