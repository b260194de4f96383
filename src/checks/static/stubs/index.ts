import type { Check, CheckOutput, Gap } from '../../../core/checks/check.ts';
import { count, listSome, oneLine } from '../../../core/text.ts';
import { CODE_FILES } from '../../../toolchains/languages.ts';
import { baseClassesIn } from '../../../toolchains/shared/rules/unfinished.ts';
import { functionsOf } from '../../../toolchains/shared/syntax/functions.ts';
import type { Source } from '../../../toolchains/shared/syntax/source.ts';
import { wordsOf } from '../../../toolchains/shared/syntax/tokens.ts';
import { gapInFile } from '../../change/authorship.ts';
import { newRuleHits } from '../../change/rule-hits.ts';
import { mentionsOf, readSource, readSources, readText } from '../../change/sources.ts';
import { unreadGaps, unreadNotes } from '../../change/unread.ts';
import type { CheckContext } from '../../context.ts';
import { gather } from '../../failures.ts';
import { dangling } from './dangling.ts';
import { type Elision, elisionsInSource, elisionsInText } from './elisions.ts';
import { unparsable } from './unparsable.ts';
import { unreadOptions } from './unread-options.ts';
import { vanished } from './vanished.ts';

/** The change leaves no function unwritten, and loses no code behind a comment that says it is still there. */
export const stubs: Check<CheckContext> = {
  id: 'stubs',
  stages: ['attempt', 'final'],
  async run(context) {
    const sources = await readSources(context, context.trees.head);
    const isFinal = context.request.stage === 'final';
    const broken = [
      ...(await unreadOptions(context, sources)),
      ...(await vanished(context)),
      ...(await dangling(context)),
      ...(isFinal ? await unparsable(context, sources) : []),
    ];
    const parts = [await newStubs(context, sources), await newElisions(context, sources), { gaps: broken }];
    const { problems, gaps } = gather([...parts, { gaps: await unreadGaps(context, sources) }]);
    return {
      summary:
        problems.length > 0
          ? 'a comment took the place of code'
          : gaps.length > 0
            ? count(gaps.length, gaps.some(isUnread) ? 'unfinished or unread place' : 'unfinished place')
            : 'no stub or elision',
      applies: context.changed.length > 0,
      problems,
      gaps,
      notes: await unreadNotes(context, sources),
    };
  },
};

const isUnread = ({ id }: Gap): boolean => id.startsWith('unread:');

async function newStubs(context: CheckContext, sources: readonly Source[]): Promise<Partial<CheckOutput>> {
  const found = await newRuleHits(context, sources, (source) => source.language.stubs(source));
  const uses = await mentionsOf(
    context,
    found.flatMap(({ unlessExtended }) => unlessExtended ?? []),
    CODE_FILES,
  );
  const bases = new Set(uses.flatMap(({ text }) => wordsOf(baseClassesIn(text))));
  const remedy =
    'Finish it or remove it. A function that is abstract or does nothing on purpose can say so in its body.';
  const gaps = found
    .filter(({ unlessExtended }) => !bases.has(unlessExtended ?? ''))
    .map(({ file, place, what }) =>
      gapInFile(context, file, { id: 'stub', reason: `${place}: ${oneLine(what)}.`, remedy, mendIn: [file] }),
    );
  return { gaps: await Promise.all(gaps) };
}

async function elisionsOf(context: CheckContext, tree: string, file: string): Promise<Elision[]> {
  const source = await readSource(context, tree, file);
  if (source) return elisionsInSource(source);
  const text = await readText(context, tree, file);
  return text === null ? [] : elisionsInText(file, text);
}

/** A comment such as "rest unchanged" is a failure if functions vanished too. Otherwise it is only a gap. */
async function newElisions(context: CheckContext, sources: readonly Source[]): Promise<Partial<CheckOutput>> {
  const found: (Elision & { file: string })[] = [];
  for (const file of context.changed)
    found.push(...(await elisionsOf(context, context.trees.head, file)).map((elision) => ({ ...elision, file })));
  for (const file of found.length > 0 ? context.changed : []) {
    for (const { text } of await elisionsOf(context, context.trees.onto, file)) {
      const at = found.findIndex((elision) => elision.text === text);
      if (at >= 0) found.splice(at, 1);
    }
  }
  const namesOf = (source: Source | null): string[] =>
    (source ? functionsOf(source) : []).flatMap(({ name, isAnonymous }) => (isAnonymous ? [] : name));
  const kept = new Set(sources.flatMap(namesOf));
  const parts = found.map(async ({ file, line, text }): Promise<Partial<CheckOutput>> => {
    const lost = namesOf(await readSource(context, context.trees.onto, file)).filter((name) => !kept.has(name));
    const what = `${file}:${line} says "${oneLine(text, 80)}"`;
    const remedy = 'Write the code out in full, and remove the comment.';
    const before = await context.repo.read(context.trees.onto, file);
    const after = await context.repo.read(context.trees.head, file);
    const hasShrunk = (before?.length ?? 0) > (after?.length ?? 0) - text.length;
    if (lost.length > 0 && hasShrunk) return { problems: [`${what}, and ${listSome(lost)} vanished. ${remedy}`] };
    if (!hasShrunk && !/\.{3}|…/.test(text)) return {};
    return {
      gaps: [{ id: 'elision', reason: `${what}, which may stand for code that was left out.`, remedy, mendIn: [file] }],
    };
  });
  return gather(await Promise.all(parts));
}
