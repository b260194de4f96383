// Writes the changed files with a switch for each mutant, and takes out the edits that a compiler rejects.

import { unique } from '../../core/text.ts';
import { languageOf, sourceOf } from '../../toolchains/languages.ts';
import type { Edit, Wrap } from '../../toolchains/mutation.ts';
import { wrapped } from '../../toolchains/shared/mutation/wraps.ts';
import { functionsOf } from '../../toolchains/shared/syntax/functions.ts';
import { lineOf, type Node } from '../../toolchains/shared/syntax/source.ts';
import type { CheckContext } from '../context.ts';
import type { Mutant } from './mutants.ts';

/** Null if the mutant's edit cannot be made at run time. */
export function switchOf({ edits: [edit], id, source }: Mutant): Wrap | null {
  if (edit?.kind === 'undo' && edit.writtenAs) return null;
  return (edit && source.language.mutation.switchFor(edit, id, source)) ?? null;
}

/** Keeps the edits that have a switch. If none has, it keeps those that can be written into the file instead. */
export function preferSwitches(mutant: Mutant): void {
  const switched = mutant.edits.filter((edit) => switchOf({ ...mutant, edits: [edit] }));
  mutant.edits = switched.length > 0 ? switched : writtenEdits(mutant);
  if (mutant.edits.length === 0) mutant.outcome = 'invalid';
}

const writtenEdits = ({ edits, source }: Mutant): Edit[] =>
  edits.flatMap((edit): Edit[] => {
    if (edit.kind === 'undo') return [edit];
    const texts = source.language.mutation.replacementsFor?.(edit) ?? [];
    return texts.map((text) => ({ kind: 'undo', node: edit.node, text }));
  });

/** The new text of each file of these mutants, and the files that their switches need. */
export function filesWithSwitches(mutants: readonly Mutant[], folder: string): Map<string, string> {
  const sources = unique(mutants.map(({ source }) => source));
  const mutated = sources.map((source): [string, string] => {
    const wraps = mutants.flatMap((mutant) => (mutant.source === source && switchOf(mutant)) || []);
    return [source.file, wrapped(source.text, wraps, source.language.mutation.prelude(source, folder))];
  });
  const added = unique(sources.map(({ language }) => language)).flatMap((language) => {
    const own = sources.filter((source) => source.language === language);
    return [...(language.mutation.runtimeFiles?.(own, folder) ?? [])];
  });
  return new Map([...added, ...mutated]);
}

/** The test files that need hooks for their runner to try mutants, with those hooks. */
export async function testsWithHooks(
  context: CheckContext,
  files: readonly string[],
  folder: string,
): Promise<Map<string, string>> {
  const hooked = new Map<string, string>();
  const needy = files.filter((file) => languageOf(file)?.mutation.testHooks);
  for (const file of needy) {
    const source = await sourceOf(context, context.trees.head, file);
    if (source) hooked.set(file, wrapped(source.text, [], source.language.mutation.testHooks?.(source, folder) ?? []));
  }
  return hooked;
}

/** The mutants that a compiler's errors point to: those on the line, or else in its function, or else in its file. */
export function rejectedBy(output: string, mutants: readonly Mutant[]): Mutant[] {
  const supports = unique(mutants.map(({ source }) => source.language.mutation));
  const places = supports.flatMap((mutation) => mutation.rejectedLines?.(output) ?? []);
  const rejected = places.flatMap(({ file, line }) => {
    const spans = (node: Node | undefined): boolean =>
      !!node && lineOf(node) <= line && line <= node.endPosition.row + 1;
    const isNamed = (own: string): boolean =>
      file.startsWith('/') ? file.endsWith(`/${own}`) : `/${own}`.endsWith(`/${file.replace(/^\.\//, '')}`);
    const inFile = mutants.filter(({ source }) => isNamed(source.file));
    const inFunction = inFile.filter(({ source, owner }) =>
      functionsOf(source).some(({ name, node }) => name === owner && spans(node)),
    );
    const onLine = inFile.filter(({ edits }) => spans(edits[0]?.node));
    const starting = onLine.filter(({ edits: [edit] }) => edit && lineOf(edit.node) === line);
    return [starting, onLine, inFunction, inFile].find((some) => some.length > 0) ?? [];
  });
  return unique(rejected);
}
