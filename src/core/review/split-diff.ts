import { isLockfile } from '../checks/file-roles.ts';
import { count } from '../text.ts';

/**
 * Cuts a diff into parts of at most `max` characters, between files if possible. Binary files and lockfiles are only
 * named.
 */
export function splitDiff(diff: string, max: number): string[] {
  const parts: string[] = [];
  for (const piece of diff.split(/^(?=diff --git )/m).flatMap((patch) => piecesOf(patch, max))) {
    const last = parts.at(-1);
    if (last !== undefined && last.length + piece.length <= max) parts[parts.length - 1] = last + piece;
    else parts.push(piece);
  }
  return parts;
}

function piecesOf(patch: string, max: number): string[] {
  const header = patch.slice(0, patch.indexOf('\n') + 1);
  if (patch.includes('\0')) return [`${header}(a binary file, not shown)\n`];
  if (isLockfile(header.trim().split(' b/').at(-1) ?? '')) {
    return [`${header}(a lockfile with ${count(patch.match(/^[+-]/gm)?.length ?? 0, 'changed line')}, not shown)\n`];
  }
  const pieces: string[] = [];
  const continued = `${header.slice(0, max >> 2).trimEnd()} (continued)\n`;
  for (let start = 0; start < patch.length; ) {
    const lead = start > 0 ? continued : '';
    const limit = start + max - lead.length;
    const lineEnd = patch.lastIndexOf('\n', limit - 1) + 1;
    const end = limit >= patch.length ? patch.length : lineEnd > start ? lineEnd : limit;
    pieces.push(lead + patch.slice(start, end));
    start = end;
  }
  return pieces;
}
