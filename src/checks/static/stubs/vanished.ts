import type { Gap } from '../../../core/checks/check.ts';
import { unique } from '../../../core/text.ts';
import { functionsOf } from '../../../toolchains/shared/syntax/functions.ts';
import { lineOf } from '../../../toolchains/shared/syntax/source.ts';
import { importsOfSymbol, mayReExport, publicSymbolsOf } from '../../../toolchains/shared/syntax/symbols.ts';
import { FUNCTIONS, field, has } from '../../../toolchains/shared/syntax/syntax.ts';
import { type Removed, removedSymbols } from '../../change/removed.ts';
import { readSource, readSources } from '../../change/sources.ts';
import type { CheckContext } from '../../context.ts';

/** Public functions and constants that are gone, while a file still imports them or the docs still show a call. */
export async function vanished(context: CheckContext): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const removed of await removedSymbols(context)) {
    const { file, name, node } = removed.symbol;
    const shown = removed.inDocs.filter(({ text }) => has(node, FUNCTIONS) && text.includes(`${name}(`));
    const users = [
      ...(await importers(context, removed)),
      ...(shown.length > 0 && !(await wasRenamed(context, removed)) ? shown : []),
    ];
    const [first] = users;
    if (!first) continue;
    gaps.push({
      id: 'vanished-function',
      reason: `\`${name}\` is gone from ${file}, and ${first.file}:${first.line} still names it.`,
      remedy: 'Put it back, or remove what still names it.',
      mendIn: unique([file, ...users.map((user) => user.file)]),
    });
  }
  return gaps;
}

async function importers(
  context: CheckContext,
  { symbol, inCode }: Removed,
): Promise<{ file: string; line: number }[]> {
  const home = await readSource(context, context.trees.head, symbol.file);
  // `dangling` reports a module that is gone as a whole.
  if (!home) return [];
  if (inCode.some(({ file }) => file === symbol.file) || mayReExport(home)) return [];
  const sources = await readSources(context, context.trees.head, unique(inCode.map(({ file }) => file)));
  return sources.flatMap((source) =>
    importsOfSymbol(source, symbol).map((node) => ({ file: source.file, line: lineOf(node) })),
  );
}

/** Docs that lag behind a new name are the business of the `docs` check. */
async function wasRenamed(context: CheckContext, { symbol }: Removed): Promise<boolean> {
  const old = new Set(
    (await readSources(context, context.trees.onto)).flatMap(publicSymbolsOf).map(({ name }) => name),
  );
  const body = field(symbol.node.descendantsOfType(FUNCTIONS)[0], 'body')?.text;
  const after = await readSources(context, context.trees.head);
  return after
    .flatMap(functionsOf)
    .some((fn) => !old.has(fn.name) && fn.body.text.replaceAll(fn.name, symbol.name) === body);
}
