import { escapeRegExp } from '../../core/text.ts';
import { markerFor } from './marker.ts';
import type { Match } from './patterns.ts';

type Secret = Pick<Match, 'value' | 'kind'>;

/** The stretches of text that give a secret away. */
export function partsOf({ value, kind }: Secret): string[] {
  return kind === 'a password in a URL' ? [value.slice(0, value.lastIndexOf('@'))] : value.split('\n').filter(Boolean);
}

const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[\s\S]{40,12000}?-----END [A-Z ]{0,40}-----/g;

/** Puts a marker in the place of each secret. `text` is a file's bytes as Latin-1, and every line keeps its number. */
export function redact(text: string, secrets: readonly Secret[]): string {
  let rest = text.replace(KEY_BLOCK, (block) => {
    const secret = secrets.find((each) => partsOf(each).some((part) => block.includes(part)));
    return secret ? markerFor(secret.kind) + block.replace(/[^\n]/g, '') : block;
  });
  const parts = new Map(secrets.flatMap((secret) => partsOf(secret).map((part) => [part, markerFor(secret.kind)])));
  for (const [part, marker] of [...parts].sort(([a], [b]) => b.length - a.length)) {
    // In UTF-16, a zero byte stands between any two characters.
    const pattern = new RegExp([...part].map(escapeRegExp).join('\\0?'), 'g');
    rest = rest.replace(pattern, (match) => (match.includes('\0') ? [...marker].join('\0') : marker));
  }
  return rest;
}
