import type { Check } from '../../core/checks/check.ts';
import { count, listSome } from '../../core/text.ts';
import { lineOf } from '../../toolchains/shared/syntax/source.ts';
import { publicSymbolsOf } from '../../toolchains/shared/syntax/symbols.ts';
import { DOC_FILES, isManual, namesAsCode, removedSymbols } from '../change/removed.ts';
import { mentionsOf, readSources } from '../change/sources.ts';
import { unreadNotes } from '../change/unread.ts';
import type { CheckContext } from '../context.ts';

/** New public symbols are documented, and the docs name no removed one. It only advises, unless `checks.docs` is set. */
export const docs: Check<CheckContext> = {
  id: 'docs',
  stages: ['final'],
  async run(context) {
    const before = await readSources(context, context.trees.onto);
    const after = await readSources(context, context.trees.head);
    const old = new Set(before.flatMap(publicSymbolsOf).map(({ name }) => name));
    const added = after.flatMap(publicSymbolsOf).filter(({ name }) => !old.has(name));
    const uncommented = added.filter(({ hasDocComment }) => !hasDocComment);
    const mentions = await mentionsOf(
      context,
      uncommented.map(({ name }) => name),
      DOC_FILES,
    );
    const missing = uncommented.filter(
      ({ name }) => !mentions.filter(isManual).some(({ text }) => namesAsCode(text, name)),
    );
    const stale = (await removedSymbols(context)).flatMap(({ symbol, inDocs }) =>
      inDocs
        .slice(0, 1)
        .map(({ file, line }) => `${file}:${line} still names \`${symbol.name}\`, which is gone from ${symbol.file}.`),
    );

    const wanted = context.request.project.checks.docs;
    const documented = added.length - missing.length;
    const places = missing.map(({ name, file, node }) => `\`${name}\` (${file}:${lineOf(node)})`);
    const lacking = missing.length > 0 ? [`No doc comment and no mention in the docs: ${listSome(places, 10)}.`] : [];
    const isShort = wanted !== undefined && documented * 100 < wanted * added.length;
    const problems = [
      ...(isShort ? [`\`checks.docs\` asks for ${wanted}%. ${lacking[0]}`] : []),
      ...(wanted === undefined ? [] : stale),
    ];
    const coverage =
      added.length > 0
        ? `${documented} of ${count(added.length, 'new public symbol')} documented${wanted === undefined && missing.length > 0 ? ' (only advice)' : ''}`
        : 'nothing new that Loki expects docs for';
    return {
      summary: stale.length > 0 ? `${coverage}; the docs name ${count(stale.length, 'removed one')}` : coverage,
      applies: added.length + stale.length > 0,
      problems,
      notes: [
        ...(isShort ? [] : lacking),
        ...(wanted === undefined ? stale : []),
        ...(await unreadNotes(context, after)),
      ],
    };
  },
};
