import path from 'node:path';
import type { Gap } from '../../core/check.ts';
import { unique } from '../../core/text.ts';
import type { Lab } from '../lab.ts';
import { functionsOf } from '../languages/functions.ts';
import { lineOf, type Source } from '../languages/source.ts';
import { FUNCTIONS, field, has } from '../languages/syntax.ts';
import { readSource, readSources } from '../reading/change.ts';
import { importsOf } from '../reading/names.ts';
import { type Removed, removedSymbols } from '../reading/removed.ts';
import { publicSymbolsOf } from '../reading/symbols.ts';

/** Public functions that are gone, while a file still imports them or the docs still show a call. */
export async function vanished(lab: Lab): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const removed of await removedSymbols(lab)) {
    const { file, name, node } = removed.symbol;
    if (!has(node, FUNCTIONS)) continue;
    const shown = removed.inDocs.filter(({ text }) => text.includes(`${name}(`));
    const users = [
      ...(await importers(lab, removed)),
      ...(shown.length > 0 && !(await wasRenamed(lab, removed)) ? shown : []),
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

async function importers(lab: Lab, { symbol, inCode }: Removed): Promise<{ file: string; line: number }[]> {
  const home = await readSource(lab, lab.trees.head, symbol.file);
  const mayPassItOn =
    inCode.some(({ file }) => file === symbol.file) ||
    /import \*|export \*|\.\.\.require|__getattr__/.test(home?.text ?? '');
  const stem = symbol.file.replace(/\.\w+$/, '');
  // A module that became a folder, or took another extension, is still found under its old name.
  const files = [...(await lab.repo.list(lab.trees.head)).keys()];
  const isReplaced = !home && files.some((file) => file.startsWith(`${stem}/`) || file.startsWith(`${stem}.`));
  if (mayPassItOn || isReplaced) return [];
  const sources = await readSources(lab, lab.trees.head, unique(inCode.map(({ file }) => file)));
  return sources.flatMap((source) =>
    [...importsOf(source).values()]
      .filter(
        ({ name, module }) => name === symbol.name && leadsTo(source, module, stem.replace(/\/(index|__init__)$/, '')),
      )
      .map(({ node }) => ({ file: source.file, line: lineOf(node) })),
  );
}

function leadsTo({ file, family }: Source, module: string, stem: string): boolean {
  const folder = path.dirname(file);
  if (family === 'javascript')
    return module.startsWith('.') && path.join(folder, module).replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, '') === stem;
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const rest = module.slice(dots).replaceAll('.', '/');
  return dots > 0
    ? path.join(folder, '../'.repeat(dots - 1), rest || '.') === stem
    : [rest, `src/${rest}`].includes(stem);
}

/** Docs that lag behind a new name are the business of the `docs` check. */
async function wasRenamed(lab: Lab, { symbol }: Removed): Promise<boolean> {
  const old = new Set((await readSources(lab, lab.trees.onto)).flatMap(publicSymbolsOf).map(({ name }) => name));
  const body = field(symbol.node.descendantsOfType(FUNCTIONS)[0], 'body')?.text;
  const after = await readSources(lab, lab.trees.head);
  return after
    .flatMap(functionsOf)
    .some((fn) => !old.has(fn.name) && fn.body.text.replaceAll(fn.name, symbol.name) === body);
}
