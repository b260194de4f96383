import { overlap } from '../core/paths.ts';
import type { Listing } from '../system/git/repo.ts';

const FILE = 'AGENTS.md';

/**
 * These agents read the root's AGENTS.md themselves, but no nested one. Claude Code and opencode do not read it,
 * because Loki turns their project settings off.
 */
const READS_ROOT_FILE = ['codex', 'cline'];

/** The AGENTS.md files that govern these paths and that this agent does not read by itself, outermost first. */
export function instructionFiles(listing: Listing, paths: readonly string[], agent: string): string[] {
  const nested = [...listing.keys()]
    .filter((file) => file.endsWith(`/${FILE}`) && overlap([file.slice(0, -FILE.length)], paths))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  return listing.has(FILE) && !READS_ROOT_FILE.includes(agent) ? [FILE, ...nested] : nested;
}
