// The mutants of a change: about one for each changed line.

import { unique } from '../../core/text.ts';
import { codeOf } from '../../toolchains/languages.ts';
import type { Edit } from '../../toolchains/mutation.ts';
import { aimsAt } from '../../toolchains/shared/mutation/aim.ts';
import { changedStatements, type Versions } from '../../toolchains/shared/mutation/changed-statements.ts';
import { emptiedFunctions } from '../../toolchains/shared/mutation/emptied.ts';
import { changedMarks } from '../../toolchains/shared/mutation/marks.ts';
import { lineOf, type Source } from '../../toolchains/shared/syntax/source.ts';
import { isLeftOut } from '../change/authorship.ts';
import { originsOf } from '../change/origins.ts';
import type { CheckContext } from '../context.ts';
import { symbolDiffOf } from '../tests/renames.ts';
import { changedProductFiles, isAside } from './product-files.ts';

/**
 * - `killed`: a test failed, as it should.
 * - `survived`: tests ran the line, and all still passed.
 * - `unreached`: no test ran the line.
 * - `unsampled`: a test ran the line, and there was no time left to try the mutant.
 * - `invalid`: none of its edits compiles.
 */
export type Outcome = 'killed' | 'survived' | 'unreached' | 'unsampled' | 'invalid';

export interface Mutant {
  /** From 1. */
  id: number;
  source: Source;
  line: number;
  /** The function that it stands in, or null at the top level. */
  owner: string | null;
  /** The first is in use. The others are for when it does not compile. */
  edits: Edit[];
  outcome: Outcome;
  /** What its switch put in place of a value. */
  constant?: string;
}

/** Whether a test may still kill it. */
export const isOpen = ({ outcome }: Mutant): boolean => outcome !== 'killed' && outcome !== 'invalid';

/** `leftOut` has the files with changed statements that are no part of the product. */
export const mutantsOf = (context: CheckContext): Promise<{ mutants: Mutant[]; leftOut: string[] }> =>
  context.once(mutantsOf, () => findMutants(context));

async function findMutants(context: CheckContext): Promise<{ mutants: Mutant[]; leftOut: string[] }> {
  const { gone, gained } = await symbolDiffOf(context);
  const versions = await versionsOf(context);
  const renamed = new Set([...gone, ...gained]);
  const edited = changedStatements(versions, renamed).flatMap((change) => {
    const { source, owner } = change.statement;
    return aimsAt(change, source.language.mutation).map((aim) => ({ ...aim, source, owner: owner?.name ?? null }));
  });
  const emptied = versions.flatMap(({ old, now: source }) =>
    emptiedFunctions({ old, now: source }).flatMap(({ fn, edit }) =>
      source ? { line: fn.firstLine, edits: [edit], source, owner: fn.name } : [],
    ),
  );
  const marked = versions.flatMap(({ old, now: source }) =>
    changedMarks({ old, now: source }, renamed).flatMap(({ mark, edit }) =>
      source ? { line: lineOf(mark), edits: [edit], source, owner: null } : [],
    ),
  );
  const all = [...edited, ...emptied, ...marked];
  const leftOut: string[] = [];
  for (const file of unique(all.map(({ source }) => source.file))) if (await isAside(context, file)) leftOut.push(file);
  const kept = all.filter(({ source }) => !leftOut.includes(source.file));
  return { mutants: kept.map((mutant, index) => ({ ...mutant, id: index + 1, outcome: 'unreached' })), leftOut };
}

async function versionsOf(context: CheckContext): Promise<Versions[]> {
  const { onto, head } = context.trees;
  const origins = await originsOf(context);
  const movedAway = new Set(origins.values());
  const versions: Versions[] = [];
  const product = await changedProductFiles(context);
  for (const file of product.filter((name) => !movedAway.has(name))) {
    if (await isLeftOut(context, file)) continue;
    const origin = origins.get(file) ?? file;
    const old = product.includes(origin) ? await codeOf(context, onto, origin) : null;
    versions.push({ old, now: await codeOf(context, head, file) });
  }
  return versions;
}
