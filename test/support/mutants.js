import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { filesWithSwitches } from '../../src/checks/strength/mutated-code.ts';
import { Switchboard } from '../../src/checks/strength/switchboard.ts';
import { parseSource } from '../../src/toolchains/languages.ts';
import { aimsAt } from '../../src/toolchains/shared/mutation/aim.ts';
import { changedStatements } from '../../src/toolchains/shared/mutation/changed-statements.ts';
import { changedMarks } from '../../src/toolchains/shared/mutation/marks.ts';
import { wrapped } from '../../src/toolchains/shared/mutation/wraps.ts';
import { replacing, spliced } from '../../src/toolchains/shared/syntax/splice.ts';

async function parse(file, text) {
  const source = await parseSource(file, text);
  onTestFinished(() => source.root.tree.delete());
  if (source.root.hasError) throw new Error(`This does not parse:\n${text}`);
  return source;
}

async function mutated(file, old, now, folder) {
  const source = await parse(file, now);
  const { mutation } = source.language;
  const changes = changedStatements([{ old: old === null ? null : await parse(file, old), now: source }], new Set());
  const aims = changes.flatMap((change) => aimsAt(change, mutation));
  const edits = aims.map((aim) => aim.edits.find((edit) => mutation.switchFor(edit, 1, source)) ?? aim.edits[0]);
  const wraps = edits.flatMap((edit, index) => mutation.switchFor(edit, index + 1, source) ?? []);
  return { edits, text: wrapped(now, wraps, mutation.prelude(source, folder)) };
}

/** A new file's text, with switches that are set in `folder`. */
export const withSwitches = async (file, text, folder) => (await mutated(file, null, text, folder)).text;

/**
 * The mutants for a change of one file from `old`, which may be null, to `now`, each as `KIND CODE`.
 * It throws if the file does not parse with their switches in it.
 */
export async function mutantsFor(file, old, now) {
  const { edits, text: switched } = await mutated(file, old, now, '/switches');
  await parse(file, switched);
  return edits.map(({ kind, node, text }) => `${kind} ${node.text.split('\n')[0]}${text ? ` => ${text}` : ''}`);
}

/** The edits for a change's decorators and labels, each as `CODE => TEXT`. It throws if one does not parse. */
export async function markEditsFor(file, old, now) {
  const marks = changedMarks({ old: await parse(file, old), now: await parse(file, now) }, new Set());
  for (const { edit } of marks) await parse(file, spliced(now, [replacing(edit.node, edit.text)]));
  return marks.map(({ edit }) => `${edit.node.text} => ${edit.text}`);
}

/** Mutates all of one file in a checkout, and asks for a trial of each mutant. */
export async function addSwitches(checkout, file) {
  const source = await parse(file, fs.readFileSync(path.join(checkout, file), 'utf8'));
  const mutants = changedStatements([{ old: null, now: source }], new Set())
    .flatMap((change) => aimsAt(change, source.language.mutation))
    .map((aim, index) => ({ ...aim, source, id: index + 1 }));
  const board = new Switchboard(`${checkout}.mutants`);
  await board.reset([], mutants, Number.MAX_SAFE_INTEGER);
  for (const [name, text] of filesWithSwitches(mutants, board.folder))
    fs.writeFileSync(path.join(checkout, name), text);
  return { mutants, board };
}
