import type { Risk } from '../../../core/checks/risk.ts';
import type { Listing, Repo } from '../../../system/git/repo.ts';
import { type Change, SYMLINK } from './change.ts';

type Links = ReadonlyMap<string, string>;

/** Linux follows at most this many links in one path. */
const MAX_HOPS = 40;

/** An old link counts too, if it now leads out of the repository through a new one. */
export async function symlinkRisks({ repo, before, after, edits }: Change): Promise<Risk[]> {
  if (!edits.some(({ file }) => [before, after].some((listing) => listing.get(file)?.mode === SYMLINK))) return [];
  const old = await linksIn(repo, before);
  const links = await linksIn(repo, after);
  return [...links]
    .filter(([file, target]) => leadsOut(file, links) && !(old.get(file) === target && leadsOut(file, old)))
    .map(([file, target]) => ({
      kind: 'symlink',
      subject: `${file} -> ${target}`,
      text: `The symlink ${file} points to ${target}, outside the repository's files.`,
    }));
}

async function linksIn(repo: Repo, listing: Listing): Promise<Links> {
  const links = new Map<string, string>();
  for (const [file, { mode, id }] of listing) if (mode === SYMLINK) links.set(file, `${await repo.blob(id)}`);
  return links;
}

/** Walks a path as the kernel would, since `..` after a link starts from that link's target. */
function leadsOut(file: string, links: Links): boolean {
  const here: string[] = [];
  const ahead: string[] = file.split('/');
  for (let hops = 0; ahead.length > 0 && hops <= MAX_HOPS; ) {
    const name = ahead.shift();
    if (!name || name === '.') continue;
    if (name.toLowerCase() === '.git' || (name === '..' && here.length === 0)) return true;
    const target = links.get([...here, name].join('/'));
    if (name === '..') here.pop();
    else if (target === undefined) here.push(name);
    else if (/^([\\/]|[A-Za-z]:[\\/])/.test(target)) return true;
    else {
      ahead.unshift(...target.split('/'));
      hops++;
    }
  }
  return false;
}
