// The tests run what the build has just made. Users of the commit get what was committed.
import type { Gap } from '../../core/checks/check.ts';
import { isProse } from '../../core/checks/file-roles.ts';
import { listSome } from '../../core/text.ts';
import type { CheckContext } from '../context.ts';

const REMEDY = 'Run the build, and commit what it writes.';

/**
 * Judges the committed files that the build `rewrote`. A document gets only a note. So does a file that the base's build
 * rewrites too, as it may hold a date, or be committed only for a release.
 */
export async function staleOutput(
  context: CheckContext,
  rewrote: readonly string[],
): Promise<{ gaps: Gap[]; notes: string[] }> {
  const code = rewrote.filter((file) => !isProse(file));
  const before = code.length > 0 ? await context.run(context.trees.onto, 'build') : null;
  const stale = code.filter((file) => !before?.rewrote?.includes(file));
  const others = rewrote.filter((file) => !stale.includes(file));
  const reason = `The build rewrites ${listSome(stale)}, so what is committed is not what was tested.`;
  const note = `The build rewrites ${listSome(others)}, so what is committed may be out of date. ${REMEDY}`;
  return {
    gaps: stale.length > 0 ? [{ id: 'build-output-stale', reason, remedy: REMEDY, mendIn: stale }] : [],
    notes: others.length > 0 ? [note] : [],
  };
}
