import { onTestFinished } from 'vitest';
import { withAssertionsAsCalls } from '../../src/checks/change/sources.ts';
import { parseSource } from '../../src/toolchains/shared/syntax/source.ts';

/** A file as the static checks read it. */
export async function parsed(file, text) {
  const source = await parseSource(file, file.endsWith('.rs') ? withAssertionsAsCalls(text) : text);
  onTestFinished(() => source.root.tree.delete());
  if (source.root.hasError) throw new Error(`This does not parse:\n${text}`);
  return source;
}
