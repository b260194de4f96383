import type { Spec } from './spec.ts';

/** In a run: each file that was read, from the repository's root. */
export function specPaths({ source, files }: Spec): string[] {
  if (!source) return [];
  const folder = source.slice(0, Math.max(0, source.length - (files[0]?.path ?? source).length));
  return [source, ...files.slice(1).map(({ path }) => folder + path)];
}

/** Where each worktree holds the person's spec as it stands. It is never committed. */
export const SPEC_COPY = '.loki/spec.md';
