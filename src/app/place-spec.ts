import fs from 'node:fs';
import path from 'node:path';
import type { Spec } from '../core/spec.ts';

/** A spec that was read from `cwd`, as a run holds it: its source is a file, named from the repository's root. */
export function placedSpec(spec: Spec, cwd: string, root: string): Spec {
  if (!spec.source) return spec;
  const place = path.resolve(fs.realpathSync(cwd), spec.source);
  const named = path.relative(root, place);
  const main = spec.files?.[0];
  const isFolder = main && fs.statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { ...spec, source: path.join(named, main.path), folder: named || '.' } : { ...spec, source: named };
}
