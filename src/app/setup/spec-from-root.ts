import fs from 'node:fs';
import path from 'node:path';
import type { Spec } from '../../core/planning/spec.ts';
import { specPaths } from '../../core/planning/spec-paths.ts';
import { readSpec } from '../../specs/read-spec.ts';

/** Rewrites the source of a spec that was read from `cwd`, so that it names a file from the repository's root. */
export function specFromRoot(spec: Spec, cwd: string, root: string): Spec {
  if (!spec.source) return spec;
  const place = path.resolve(fs.realpathSync(cwd), spec.source);
  const named = path.relative(root, place);
  const main = spec.files[0];
  const isFolder = main && fs.statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { ...spec, source: path.join(named, main.path), folder: named || '.' } : { ...spec, source: named };
}

/** Every file that reading this spec would take in, from the repository's root. */
export const filesOfSpec = (named: string, root: string): string[] =>
  specPaths(specFromRoot(readSpec(named, root), root, root));

const MAX_WARNINGS = 20;

export function warnAbout({ warnings }: Spec, warn: (text: string) => void): void {
  for (const warning of warnings.slice(0, MAX_WARNINGS)) warn(warning);
  if (warnings.length > MAX_WARNINGS) warn(`\`loki spec show\` lists all ${warnings.length} warnings about the spec.`);
}
