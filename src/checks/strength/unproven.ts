// The gaps for changed code that no test depends on.

import type { Gap } from '../../core/checks/check.ts';
import type { GapId } from '../../core/checks/ids.ts';
import { count, oneLine, unique } from '../../core/text.ts';
import { languageOf } from '../../toolchains/languages.ts';
import type { Edit } from '../../toolchains/mutation.ts';
import { pathsBeside } from '../../toolchains/shared/syntax/tests.ts';
import { labelOf, type TestCase } from '../../toolchains/shared/test-case.ts';
import { gapInFile } from '../change/authorship.ts';
import { importingTests } from '../change/related.ts';
import type { CheckContext } from '../context.ts';
import { noteOn } from '../failures.ts';
import { headTests } from '../tests/tests.ts';
import type { Mutant } from './mutants.ts';
import type { Undoing } from './undoing.ts';

const MAX_LINES_IN_GAP = 8;
const SHOWN_LENGTH = 100;

/** One gap for each function with such mutants, and one for each such line outside any function. */
export async function unprovenLines(
  context: CheckContext,
  mutants: readonly Mutant[],
  lostTests: readonly TestCase[],
): Promise<Gap[]> {
  const lost = noteOn(
    'Loki leaves out these tests, because its probes break them. They may cover the code',
    unique(lostTests.map(labelOf)),
    3,
  );
  const idOf = ({ source, owner, line }: Mutant): GapId => `unproven:${source.file}:${owner ?? line}`;
  const gaps: Gap[] = [];
  for (const id of unique(mutants.map(idOf))) {
    const own = mutants.filter((mutant) => idOf(mutant) === id).sort((a, b) => a.line - b.line);
    const lines = own.filter((mutant, index) => mutant.line !== own[index - 1]?.line);
    const [{ source, owner }] = lines as [Mutant];
    const subject = `${count(lines.length, 'changed line')} of ${owner ? `${owner} in ` : ''}${source.file}`;
    const more = lines.length > MAX_LINES_IN_GAP ? [`And ${lines.length - MAX_LINES_IN_GAP} more.`] : [];
    const reason = [
      `No test depends on ${subject}.`,
      ...lines.slice(0, MAX_LINES_IN_GAP).map(describe),
      ...more,
      ...lost,
    ];
    const gap = {
      id,
      reason: context.workspace.mask(reason.join('\n')),
      remedy: 'Add a test that runs each line and fails when it is wrong, or remove what nothing needs.',
      mendIn: await pathsForTests(context, source.file),
    };
    gaps.push(await gapInFile(context, source.file, gap));
  }
  return gaps;
}

const quoted = (code: string): string => `\`${oneLine(code, SHOWN_LENGTH)}\``;

const lineText = ({ source, line }: Mutant): string => source.text.split('\n')[line - 1] ?? '';

const describe = (mutant: Mutant): string =>
  `Line ${mutant.line}, ${quoted(lineText(mutant))}: ${whyUnnoticed(mutant)}.`;

export function whyUnnoticed(mutant: Mutant): string {
  const [edit] = mutant.edits;
  if (!edit) return 'no test runs it';
  // The line is shown beside this text, so an edit of the whole line does not repeat it.
  const code = edit.node.text.split('\n')[0]?.trim() === lineText(mutant).trim() ? 'it' : quoted(edit.node.text);
  if (mutant.outcome === 'unreached') return `no test runs ${isPartOfLine(edit) ? code : 'it'}`;
  return `every test still passes when ${describeEdit(edit, code, mutant.constant)}`;
}

const isPartOfLine = ({ kind }: Edit): boolean => kind === 'constant' || kind === 'skip';

function describeEdit(edit: Edit, code: string, constant: string | undefined): string {
  switch (edit.kind) {
    case 'skip':
      return `${code} is left out`;
    case 'negate':
      return `${code} gives the opposite answer`;
    case 'stop':
      return 'the loop never runs';
    case 'rethrow':
      return 'the error is not caught';
    case 'constant': {
      const part = edit.node.type === 'expression_list' && edit.node.namedChildCount > 1 ? `a value of ${code}` : code;
      if (constant?.includes('…'))
        return `${part} is replaced by ${quoted(constant.replace('…', () => edit.node.text))}`;
      return `${part} is replaced by ${constant ? quoted(constant) : 'a constant'}`;
    }
    case 'undo': {
      if (edit.writtenAs === 'body') return 'the function, which is now empty, has its old body';
      if (edit.text === '') return `${code} is left out`;
      const [now, old] = aroundDifference(oneLine(edit.node.text, Infinity), oneLine(edit.text, Infinity));
      return `${quoted(now)} is replaced by ${quoted(old)}`;
    }
  }
}

/** Both texts without most of the start that they share. */
function aroundDifference(one: string, other: string): [string, string] {
  const at = [...one].findIndex((letter, index) => letter !== other[index]);
  const start = (at < 0 ? one.length : at) - SHOWN_LENGTH / 3;
  return start > 0 && one.length > SHOWN_LENGTH ? [`…${one.slice(start)}`, `…${other.slice(start)}`] : [one, other];
}

export const locationOf = ({ changed, hunk }: Undoing): string =>
  `${changed.file}:${(hunk ?? changed.hunks[0])?.sample.line}`;

export async function unprovenChange(context: CheckContext, undoing: Undoing): Promise<Gap> {
  const { changed, hunk, outcome } = undoing;
  const place = locationOf(undoing);
  const code = context.workspace.mask(oneLine((hunk ?? changed.hunks[0])?.sample.text ?? '', 80));
  const start = `The change at ${place} (\`${code}\`) is unproven: Loki cannot parse this code, and`;
  if (outcome === 'unsampled') {
    const remedy = 'Raise `checks.probeMinutes` in loki.yaml, or review the file yourself.';
    return { id: `unproven:${place}`, reason: `${start} had no time left to undo it and run the tests.`, remedy };
  }
  const remedy =
    'Add a test that fails without this change, and make sure that the test command runs it. ' +
    'If the change is not meant to alter behaviour, review it yourself.';
  return gapInFile(context, changed.file, {
    id: `unproven:${place}`,
    reason: `${start} no test fails when ${hunk ? 'this hunk' : "the file's whole change"} is undone.`,
    remedy,
    mendIn: await pathsForTests(context, changed.file),
  });
}

async function pathsForTests(context: CheckContext, file: string): Promise<string[]> {
  const tests = languageOf(file)?.tests;
  if (tests?.hasFixedPaths) return tests.pathsFor(file);
  const suite = unique((await headTests(context))?.tests?.flatMap((test) => test.file ?? []) ?? []);
  const importing = (await importingTests(context, context.trees.head, [file])).filter((test) => suite.includes(test));
  const folders = suite.flatMap((test) => /^(.*\/)?(tests?|__tests__|spec)\//.exec(test)?.[0] ?? []);
  const beside = tests?.pathsFor(file) ?? pathsBeside(file);
  return unique([...importing, ...(folders.length > 0 ? folders.map((folder) => `${folder}**`) : beside)]);
}
