import type { Entry } from '../core/events.ts';
import { parseJson, sha256 } from '../system/files.ts';

// A line is the entry's JSON with one more field at its end: "hash", the SHA-256 of the previous
// line's hash followed by this line without that field.

const SEAL = /^,"hash":"([0-9a-f]{64})"\}$/;
const SEAL_LENGTH = ',"hash":""}'.length + 64;

export function seal(entry: Entry, previous: string): { line: string; hash: string } {
  const json = JSON.stringify(entry);
  const hash = sha256(previous + json);
  return { line: `${json.slice(0, -1)},"hash":"${hash}"}\n`, hash };
}

/** Null if the line is not the one that follows `previous`. */
export function unseal(line: string, previous: string): { entry: Entry; hash: string } | null {
  const hash = SEAL.exec(line.slice(-SEAL_LENGTH))?.[1];
  const json = `${line.slice(0, -SEAL_LENGTH)}}`;
  const entry = hash === sha256(previous + json) ? parseJson(json) : undefined;
  return hash && entry ? { entry: entry as Entry, hash } : null;
}
