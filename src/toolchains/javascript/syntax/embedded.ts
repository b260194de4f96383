// The scripts inside Vue and Svelte components.
import type { EmbeddedCode } from '../../language.ts';

const SCRIPT = /^(<script\b(?:[^>"']|"[^"]*"|'[^']*')*>)(.*?)<\/script>/gms;

/** A script that belongs to the module comes before one that belongs to each instance. */
export function scriptsIn(file: string, text: string): EmbeddedCode[] {
  if (!/\.(vue|svelte)$/.test(file)) return [];
  const isShared = (tag: string): boolean => (file.endsWith('.vue') ? !/\bsetup\b/.test(tag) : /\bmodule\b/.test(tag));
  return [...text.matchAll(SCRIPT)]
    .sort(([, a = ''], [, b = '']) => Number(isShared(b)) - Number(isShared(a)))
    .map(({ index, 1: tag = '', 2: code = '' }) => ({
      start: index + tag.length,
      end: index + tag.length + code.length,
      extension: `.${/\blang=["']?([jt]sx?)\b/.exec(tag)?.[1] ?? 'js'}`,
    }));
}
