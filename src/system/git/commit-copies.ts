// A signature changes a commit's id. Loki signs a copy that differs from the original in nothing else, so taking the
// signatures out again gives the original's id. Any clone can therefore recognise a copy, with nothing stored.
import { createHash } from 'node:crypto';
import { gitBytes } from './git.ts';
import type { Repo } from './repo.ts';

export interface StoredCommit {
  id: string;
  /** The id that it would have if no commit in the list were signed. A commit shares it with its copies. */
  unsignedId: string;
  isSigned: boolean;
  parents: string[];
  /** Its header lines without a signature. Latin-1 keeps every byte. */
  headers: string;
  message: Buffer;
}

const SIGNATURE = /^gpgsig(-sha256)? .*\n( .*\n)*/gm;

/** The commits that `git rev-list` gives for these arguments, each after its parents. */
export async function readCommits(repo: Repo, revisions: readonly string[]): Promise<StoredCommit[]> {
  const ids = await repo.git(['rev-list', '--reverse', '--topo-order', ...revisions, '--']);
  if (ids === '') return [];
  const output = await gitBytes(repo.root, ['cat-file', '--batch'], { input: `${ids}\n` });
  const commits = new Map<string, StoredCommit>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', , size] = output.toString('latin1', at, start).split(' ');
    const end = start + Number(size);
    commits.set(id, parseCommit(id, output.subarray(start, end), commits));
    at = end + 1;
  }
  return [...commits.values()];
}

function parseCommit(id: string, content: Buffer, earlier: ReadonlyMap<string, StoredCommit>): StoredCommit {
  const blankLine = content.indexOf('\n\n');
  const endOfHeaders = blankLine < 0 ? content.length : blankLine + 1;
  const allHeaders = content.toString('latin1', 0, endOfHeaders);
  const headers = allHeaders.replace(SIGNATURE, '');
  const parentLine = /^parent (\w+)$/gm;
  const unsignedHeaders = headers.replace(
    parentLine,
    (_, parent) => `parent ${earlier.get(parent)?.unsignedId ?? parent}`,
  );
  const unsigned = Buffer.concat([Buffer.from(unsignedHeaders, 'latin1'), content.subarray(endOfHeaders)]);
  const hash = createHash(id.length === 64 ? 'sha256' : 'sha1');
  return {
    id,
    unsignedId: hash.update(`commit ${unsigned.length}\0`).update(unsigned).digest('hex'),
    isSigned: headers !== allHeaders,
    parents: [...headers.matchAll(parentLine)].map(([, parent = '']) => parent),
    headers,
    message: content.subarray(endOfHeaders + 1),
  };
}

/** `commit` and its signed copies, as far as they are among these revisions. The repository may lack `commit` itself. */
export async function copiesOf(repo: Repo, commit: string, revisions: readonly string[]): Promise<string[]> {
  const commits = await readCommits(repo, revisions);
  const wanted = commits.find(({ id }) => id === commit)?.unsignedId ?? commit;
  return commits.filter(({ unsignedId }) => unsignedId === wanted).map(({ id }) => id);
}
