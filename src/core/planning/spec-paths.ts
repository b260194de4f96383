import type { Spec } from './spec.ts';

/** The path of each file of a run's spec, from the repository's root. */
export function specPaths({ source, files }: Spec): string[] {
  if (!source) return [];
  const folder = source.slice(0, Math.max(0, source.length - (files[0]?.path ?? source).length));
  return [source, ...files.slice(1).map(({ path }) => folder + path)];
}

/** The path of the spec's current copy in each worktree. The copy is never committed. */
export const SPEC_COPY = '.loki/spec.md';
