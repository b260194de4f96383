// The functions of a change that its tests have to prove.

import { isRuleFile, isTestFile } from '../../core/checks/file-roles.ts';
import { isSpecialPath, languageOf, sourceOf } from '../../toolchains/languages.ts';
import { isInlineTest } from '../../toolchains/shared/syntax/declared-tests.ts';
import { functionsOf, type SourceFunction } from '../../toolchains/shared/syntax/functions.ts';
import type { Source } from '../../toolchains/shared/syntax/source.ts';
import { tokensOf } from '../../toolchains/shared/syntax/tokens.ts';
import { isLeftOut } from '../change/authorship.ts';
import { changedFunctions } from '../change/functions.ts';
import { importingTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { symbolDiffOf } from '../tests/renames.ts';

export interface MutationTarget extends SourceFunction {
  source: Source;
}

const FOLDERS = 'scripts?|tools?|examples?|samples?|demos?|docs?|bench|benches|benchmarks?|hack|\\.[^/]+';
const TOOLING = new RegExp(`^((packages|apps|crates|libs)/[^/]+/)?(${FOLDERS})/|(^|/)migrations/`);
const BUILD_OUTPUT = /^(build|out)\//;

interface Survey {
  /** In an order that takes one from each file in turn. */
  targets: MutationTarget[];
  /** Files with changed functions that are no part of the product. */
  leftOut: string[];
}

export const mutationTargets = (context: CheckContext): Promise<Survey> =>
  context.once(mutationTargets, () => survey(context));

async function survey(context: CheckContext): Promise<Survey> {
  const files = context.changed.filter((file) => languageOf(file) && !isTestFile(file) && !isRuleFile(file));
  const wasThere = await oldFunctions(context, files);
  const sources: Source[] = [];
  for (const file of files) sources.push(...[(await sourceOf(context, context.trees.head, file)) ?? []].flat());
  const everyFunction = sources.flatMap(functionsOf);

  const ranked: [number, MutationTarget][] = [];
  const leftOut: string[] = [];
  for (const source of sources) {
    const own = (await changedFunctions(context, source.file))
      .filter(({ node }) => !isInlineTest(source, node))
      .filter((one) => !source.language.mutants.isExempt(one, everyFunction) && !wasThere(one));
    if (own.length > 0 && (await isAside(context, source.file))) leftOut.push(source.file);
    else ranked.push(...own.map((one, rank): [number, MutationTarget] => [rank, { ...one, source }]));
  }
  return { targets: ranked.sort(([a], [b]) => a - b).map(([, target]) => target), leftOut };
}

/** Whether a file needs no tests: build output, types, generated code, or tooling that no test imports. */
export async function isAside(context: CheckContext, file: string): Promise<boolean> {
  const wasBuilt = BUILD_OUTPUT.test(file) && (await context.repo.list(context.trees.base)).has(file);
  if (wasBuilt || isSpecialPath('typesOnly', file) || (await isLeftOut(context, file))) return true;
  return (
    (TOOLING.test(file) || isSpecialPath('tooling', file)) &&
    (await importingTests(context, context.trees.head, [file])).length === 0
  );
}

/** Returns a test for whether a function was only moved, renamed or given types, or only uses a new name. */
async function oldFunctions(
  context: CheckContext,
  files: readonly string[],
): Promise<(one: SourceFunction) => boolean> {
  const { gone, gained } = await symbolDiffOf(context);
  const defaultsOf = ({ node }: SourceFunction): string[] =>
    (node.childForFieldName('parameters')?.namedChildren ?? []).flatMap((parameter) => {
      const value = parameter.childForFieldName('value') ?? parameter.childForFieldName('right');
      return value ? tokensOf(value) : [];
    });
  const shapeOf = (one: SourceFunction): string =>
    [...defaultsOf(one), ...tokensOf(one.body)]
      .map((token) => (gone.has(token) || gained.has(token) ? '_' : token))
      .join(' ');

  const displaced: string[] = [];
  for (const file of files) {
    const before = await sourceOf(context, context.trees.onto, file);
    const after = await sourceOf(context, context.trees.head, file);
    const untouched = new Set((after ? functionsOf(after) : []).map(({ node }) => node.text));
    displaced.push(...(before ? functionsOf(before) : []).filter(({ node }) => !untouched.has(node.text)).map(shapeOf));
  }
  // Each old function accounts for one new one, so that a copy is still new.
  return (one) => {
    const index = displaced.indexOf(shapeOf(one));
    return index >= 0 && displaced.splice(index, 1).length > 0;
  };
}
