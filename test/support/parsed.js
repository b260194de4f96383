import { onTestFinished } from 'vitest';
import { languageOf, parseSource } from '../../src/toolchains/languages.ts';

/** A file as the static checks read it. */
export async function parsed(file, text) {
  const source = await parseSource(file, languageOf(file).prepareForRules?.(text) ?? text);
  onTestFinished(() => source.root.tree.delete());
  if (source.root.hasError) throw new Error(`This does not parse:\n${text}`);
  return source;
}
