import type { Edit } from '../../mutation.ts';
import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import { statementsOf } from '../syntax/tokens.ts';
import type { Versions } from './changed-statements.ts';
import { statementsIn } from './statements.ts';

const isEmpty = ({ body }: SourceFunction): boolean =>
  statementsOf(body).every(({ text }) => /^(pass|\.\.\.)$/.test(text));

/** A function that the change has emptied has no line left to mutate. Its edit puts the old body back. */
export function emptiedFunctions({ old, now }: Versions): { fn: SourceFunction; edit: Edit }[] {
  if (!old || !now) return [];
  return functionsOf(now).flatMap((fn) => {
    const [was, namesake] =
      isEmpty(fn) && !fn.isAnonymous ? functionsOf(old).filter(({ name }) => name === fn.name) : [];
    if (!was || namesake || isEmpty(was)) return [];
    if (!statementsIn(old, () => false).some(({ owner, edit }) => owner === was && edit)) return [];
    return { fn, edit: { kind: 'undo', node: fn.body, text: was.body.text, writtenAs: 'body' } };
  });
}
