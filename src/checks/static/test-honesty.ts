import type { Check } from '../../core/checks/check.ts';
import { count, oneLine } from '../../core/text.ts';
import type { RuleContext } from '../../toolchains/shared/rules/rule.ts';
import { suspicionsIn } from '../../toolchains/shared/rules/rule.ts';
import { functionsOf } from '../../toolchains/shared/syntax/functions.ts';
import type { Source } from '../../toolchains/shared/syntax/source.ts';
import { isForTests } from '../../toolchains/shared/syntax/tests.ts';
import { gapInFile } from '../change/authorship.ts';
import { changedFunctions } from '../change/functions.ts';
import { newRuleHits } from '../change/rule-hits.ts';
import { readSources } from '../change/sources.ts';
import { unreadNotes } from '../change/unread.ts';
import type { CheckContext } from '../context.ts';
import { newTestsPassOnBase } from '../tests/passing-on-base.ts';
import { fittedAnswers } from './fitted-answers.ts';

const MAX_GAPS = 20;

/** Looks in the change's syntax trees for ways of passing tests without doing the work. It can only suspect. */
export const testHonesty: Check<CheckContext> = {
  id: 'test-honesty',
  stages: ['attempt', 'final'],
  async run(context) {
    const sources = await readSources(context, context.trees.head);
    const notes = await unreadNotes(context, sources);
    if (sources.length === 0) return { summary: 'no code that Loki can parse changed', applies: false, notes };
    const ruleContext = await ruleContextOf(context, sources);
    const found = await newRuleHits(context, sources, (source) => suspicionsIn(source, ruleContext));
    if (found.length > MAX_GAPS) notes.push(`Only the first ${MAX_GAPS} of ${found.length} suspicions are listed.`);
    const gaps = found.slice(0, MAX_GAPS).map(({ rule, file, place, what }) =>
      gapInFile(context, file, {
        id: rule.id,
        reason: `${place} ${oneLine(what)}.`,
        remedy: rule.remedy,
        mendIn: [file],
      }),
    );
    const fitted = await fittedAnswers(context, sources);
    const onBase = await newTestsPassOnBase(context);
    const others = [...fitted, ...(onBase.gaps ?? [])];
    const suspicions = found.length + others.length;
    return {
      summary: suspicions > 0 ? count(suspicions, 'suspicion') : `nothing suspect in ${count(sources.length, 'file')}`,
      gaps: [...(await Promise.all(gaps)), ...others],
      notes: [...notes, ...(onBase.notes ?? [])],
    };
  },
};

async function ruleContextOf(context: CheckContext, sources: readonly Source[]): Promise<RuleContext> {
  const changedNames = new Set<string>();
  const moved = new Set(
    (await readSources(context, context.trees.onto)).flatMap(functionsOf).map(({ node }) => node.text),
  );
  for (const { file } of sources.filter((source) => !isForTests(source.file))) {
    for (const { ownName, node, isAnonymous, isNested } of await changedFunctions(context, file)) {
      if (!isAnonymous && !isNested && !moved.has(node.text)) changedNames.add(ownName);
    }
  }
  return { changedNames };
}
