import path from 'node:path';
import type { Spec } from './spec.ts';
import { unique } from './text.ts';

/** Each file that was read, named as `source` is. */
export function specPaths({ source, files = [] }: Spec): string[] {
  if (!source) return [];
  if (!files[0]) return [source];
  const folder = path.basename(source) === files[0].path ? path.dirname(source) : source;
  return unique(files.map((file) => path.join(folder, file.path)));
}
