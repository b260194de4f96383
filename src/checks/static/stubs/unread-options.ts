// The options that a change adds and that nothing reads.
import type { Gap } from '../../../core/checks/check.ts';
import { unique } from '../../../core/text.ts';
import { CODE_FILES } from '../../../toolchains/languages.ts';
import { type UnreadOption, unreadOptionsIn } from '../../../toolchains/shared/rules/unread-options.ts';
import { functionsOf, type SourceFunction } from '../../../toolchains/shared/syntax/functions.ts';
import { lineOf, type Source } from '../../../toolchains/shared/syntax/source.ts';
import { isTestCode } from '../../../toolchains/shared/syntax/tests.ts';
import { wordsOf } from '../../../toolchains/shared/syntax/tokens.ts';
import { gapInFile } from '../../change/authorship.ts';
import { newRuleHits, type Placed } from '../../change/rule-hits.ts';
import { type Mention, mentionsOf, readSource } from '../../change/sources.ts';
import type { CheckContext } from '../../context.ts';

const REMEDY = 'Make the option work, or remove it. If it does nothing on purpose, say "unused" in a comment there.';
const COMMENT_LINE = /^\s*(\/\/|\/?\*)/;

export async function unreadOptions(context: CheckContext, sources: readonly Source[]): Promise<Gap[]> {
  const found = await newRuleHits(context, sources, unreadOptionsIn);
  const names = found.flatMap(({ member, method }) => member ?? method?.ownName ?? []);
  const mentions = await mentionsOf(context, unique(names), CODE_FILES);
  const gaps: Gap[] = [];
  for (const option of found) {
    if (await isNeeded(context, option, mentions)) continue;
    const { file, place, what } = option;
    gaps.push(
      await gapInFile(context, file, { id: 'stub', reason: `${place}: ${what}.`, remedy: REMEDY, mendIn: [file] }),
    );
  }
  return gaps;
}

async function isNeeded(
  context: CheckContext,
  option: Placed<UnreadOption>,
  all: readonly Mention[],
): Promise<boolean> {
  const { file, node, member, method, mayOverride } = option;
  const mentions = all.filter(({ text }) => wordsOf(text).includes(member ?? method?.ownName ?? ''));
  if (member)
    return mentions.some((one) => !COMMENT_LINE.test(one.text) && (one.file !== file || one.line !== lineOf(node)));
  if (!method) return false;
  if (mayOverride) {
    // A new method may need the option to match its parent class. An old one has worked without it.
    const before = await productFunctions(context, context.trees.onto, file);
    if (!before.some(({ name }) => name === method.name)) return true;
  }
  for (const other of unique(mentions.map((one) => one.file))) {
    const functions = await productFunctions(context, context.trees.head, other);
    if (functions.some(({ name, ownName }) => ownName === method.ownName && name !== method.name && name.includes('.')))
      return true;
  }
  return false;
}

async function productFunctions(context: CheckContext, tree: string, file: string): Promise<SourceFunction[]> {
  const source = await readSource(context, tree, file);
  return source ? functionsOf(source).filter(({ node }) => !isTestCode(source, node)) : [];
}
