import type { Entry } from '../core/run/events.ts';
import { parseJson, sha256 } from '../system/files.ts';

// A line is the entry's JSON with one more field at its end: "hash", the SHA-256 of the previous
// line's hash followed by this line without that field.

const sealOf = (hash: string): string => `,"hash":"${hash}"}`;
const SEAL_LENGTH = sealOf('').length + 64;

export function seal(entry: Entry, previous: string): { line: string; hash: string } {
  const json = JSON.stringify(entry);
  const hash = sha256(previous + json);
  return { line: `${json.slice(0, -1)}${sealOf(hash)}\n`, hash };
}

/** Null if the line is not the one that follows `previous`. */
export function unseal(line: string, previous: string): { entry: Entry; hash: string } | null {
  const json = `${line.slice(0, -SEAL_LENGTH)}}`;
  const hash = sha256(previous + json);
  const entry = line.endsWith(sealOf(hash)) ? parseJson(json) : undefined;
  return entry ? { entry: entry as Entry, hash } : null;
}
