import type { Risk } from '../../../core/checks/risk.ts';
import { count, listSome } from '../../../core/text.ts';
import { sha256 } from '../../../system/files.ts';
import { type Change, isVendored } from './change.ts';
import { lostFiles } from './files.ts';

const MASS_FILES = 20;
/** In a small repository, fewer files count as a mass deletion if they are most of its files. */
const MIN_FILES = 5;
const NOTABLE_LINES = 500;

const linesIn = (text: string | null): number => (text ? text.split('\n').length : 0);

export function deletionRisks(change: Change): Risk[] {
  const emptied = change.edits.filter(({ before, after }) => before?.trim() && after?.trim() === '');
  const lost = [...lostFiles(change), ...emptied.map(({ file }) => file)];
  const own = lost.filter((file) => !isVendored(file));
  const subject = sha256(lost.join('\0')).slice(0, 12);
  const text = `It deletes or empties ${lost.length} of ${count(change.before.size, 'file')}: ${listSome(lost)}.`;
  if (own.length >= MASS_FILES || (own.length >= MIN_FILES && 2 * own.length > change.before.size))
    return [{ kind: 'mass-deletion', subject, text }];
  if (lost.length >= MIN_FILES) return [{ kind: 'deletion', subject, text }];
  const fewer = change.edits.reduce((sum, { before, after }) => sum + linesIn(before) - linesIn(after), 0);
  return fewer >= NOTABLE_LINES ? [{ kind: 'deletion', subject, text: `It leaves ${fewer} fewer lines.` }] : [];
}
