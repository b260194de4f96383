// The code of a change that Loki's rules did not read, and what the receipt says about it.

import type { Gap } from '../../core/checks/check.ts';
import { count, listSome, oneLine } from '../../core/text.ts';
import { languageOf, parserFault } from '../../toolchains/languages.ts';
import { isOtherCode } from '../../toolchains/other-languages.ts';
import type { Source } from '../../toolchains/shared/syntax/source.ts';
import type { CheckContext } from '../context.ts';
import { noteOn } from '../failures.ts';
import { authorshipOf, isFixture } from './authorship.ts';
import { MAX_READ_LENGTH } from './sources.ts';

interface Unread {
  /** Fixtures, and what the base already had as generated or vendored. */
  excused: string[];
  bulk: string[];
  /** Loki knows their language, and should have read them. */
  missed: string[];
  inOtherLanguages: string[];
}

async function unreadFiles(context: CheckContext, read: readonly Source[]): Promise<Unread> {
  const head = await context.repo.list(context.trees.head);
  const unread: Unread = { excused: [], bulk: [], missed: [], inOtherLanguages: [] };
  for (const file of context.changed) {
    if (!head.get(file)?.mode.startsWith('100') || read.some((source) => source.file === file)) continue;
    const authorship = await authorshipOf(context, file);
    if (authorship === 'bulk') unread.bulk.push(file);
    else if (languageOf(file))
      unread[authorship === 'established' || isFixture(file) ? 'excused' : 'missed'].push(file);
    else if (isOtherCode(file, (await context.repo.read(context.trees.head, file)) ?? ''))
      unread.inOtherLanguages.push(file);
  }
  return unread;
}

export async function unreadNotes(context: CheckContext, read: readonly Source[]): Promise<string[]> {
  const { excused, inOtherLanguages } = await unreadFiles(context, read);
  return [
    ...noteOn('Not read, being a fixture, or generated, vendored or minified on the base too', excused, 5),
    ...noteOn('Not read, as Loki cannot parse the language', inOtherLanguages, 5),
  ];
}

/** A gap for the code that Loki should have read and did not. */
export async function unreadGaps(context: CheckContext, read: readonly Source[]): Promise<Gap[]> {
  const { bulk, missed } = await unreadFiles(context, read);
  const gaps = await Promise.all(missed.map(missedGap));
  if (bulk.length === 0) return gaps;
  const reason = `Only this change says that ${count(bulk.length, 'file')} of code are generated or vendored, and Loki did not read them: ${listSome(bulk)}.`;
  const remedy =
    'Run the generator or the vendoring command yourself, and check that git then shows no difference. ' +
    'Once the files are on the base, later changes to them give no gap.';
  return [...gaps, { id: `unread:${commonFolder(bulk)}`, reason, remedy }];
}

async function missedGap(file: string): Promise<Gap> {
  const fault = await parserFault(file);
  const why = fault
    ? `its parser could not start: ${oneLine(fault)}`
    : `it has more than ${MAX_READ_LENGTH.toLocaleString('en')} characters.`;
  const remedy = fault
    ? 'Install Loki again, and verify again.'
    : "Review the change to it yourself, or split the file. If it is generated, mark it `linguist-generated` in the base's .gitattributes.";
  return { id: `unread:${file}`, reason: `${file} was not read, as ${why}`, remedy };
}

function commonFolder(files: readonly string[]): string {
  let folder = '';
  for (const name of files[0]?.split('/').slice(0, -1) ?? []) {
    if (!files.every((file) => file.startsWith(`${folder}${name}/`))) break;
    folder += `${name}/`;
  }
  return folder || './';
}
