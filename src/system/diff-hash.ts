import { sha256 } from './files.ts';
import { gitBytes } from './git.ts';
import { type Listing, parseListing, type Repo, type TreeEntry } from './repo.ts';

const SUBMODULE = '160000';
const BLOBS_AT_ONCE = 256;

/**
 * The SHA-256 of what changed between two commits. It reads the stored objects and no patch, as the text
 * of a patch depends on git's version and settings. docs/receipts.md defines it for other programs.
 */
export async function diffHash(repo: Repo, base: string, head: string): Promise<string> {
  const [before, after] = await Promise.all([listBytes(repo, base), listBytes(repo, head)]);
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((file) => ({ file, sides: [before.get(file), after.get(file)] }))
    .filter(({ sides: [old, now] }) => old?.id !== now?.id || old?.mode !== now?.mode);
  const blobs = changes.flatMap(({ sides }) =>
    sides.flatMap((side) => (side && side.mode !== SUBMODULE ? side.id : [])),
  );
  const hashes = await hashBlobs(repo, [...new Set(blobs)]);
  const describe = (side?: TreeEntry): string => (side ? `${side.mode} ${hashes.get(side.id) ?? side.id}` : '- -');
  const records = changes.map(({ file, sides }) => `${sides.map(describe).join(' ')} ${file}\0`);
  return sha256(Buffer.from(records.join(''), 'latin1'));
}

/** Latin-1 keeps each byte of a name that is not UTF-8, and sorts as the bytes do. */
async function listBytes(repo: Repo, commit: string): Promise<Listing> {
  const output = await gitBytes(repo.root, ['ls-tree', '-r', '-z', '--full-tree', commit]);
  return parseListing(output.toString('latin1'));
}

async function hashBlobs(repo: Repo, ids: readonly string[]): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  for (let first = 0; first < ids.length; first += BLOBS_AT_ONCE) {
    const batch = ids.slice(first, first + BLOBS_AT_ONCE);
    const output = await gitBytes(repo.root, ['cat-file', '--batch'], { input: `${batch.join('\n')}\n` });
    let at = 0;
    for (const id of batch) {
      const start = output.indexOf('\n', at) + 1;
      const size = / blob (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1];
      if (size === undefined) throw new Error(`git has lost the object ${id}. \`git fsck\` says more.`);
      hashes.set(id, sha256(output.subarray(start, start + Number(size))));
      at = start + Number(size) + 1;
    }
  }
  return hashes;
}
