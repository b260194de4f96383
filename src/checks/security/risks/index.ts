import type { Check } from '../../../core/checks/check.ts';
import { halts, needsApproval, type Risk, riskId } from '../../../core/checks/risk.ts';
import { count } from '../../../core/text.ts';
import type { CheckContext } from '../../context.ts';
import { type Change, changeBetween } from './change.ts';
import { deletionRisks } from './deletions.ts';
import { fileRisks } from './files.ts';
import { packageRisks } from './packages.ts';
import { permissionRisks } from './permissions.ts';
import { serviceRisks } from './services.ts';
import { suppressionRisks } from './suppressions.ts';
import { symlinkRisks } from './symlinks.ts';

const RULES = [deletionRisks, symlinkRisks, permissionRisks, fileRisks, packageRisks, serviceRisks, suppressionRisks];
const MAX_NOTES = 40;

export async function risksOf(change: Change): Promise<Risk[]> {
  const found = new Map<string, Risk>();
  for (const rule of RULES) for (const risk of await rule(change)) found.set(riskId(risk), risk);
  return [...found.values()];
}

/**
 * Finds the risks in the diff. The worst kind stops an attempt here, before any of its code runs. The engine asks a
 * person about the others. The final check asks nobody, and fails only on a symlink that leads out of the repository.
 */
export const risks: Check<CheckContext> = {
  id: 'risks',
  stages: ['attempt', 'final'],
  async run({ repo, trees, request: { stage, allowedRisks = [] } }) {
    const found = await risksOf(await changeBetween(repo, trees));
    if (found.length === 0) return { summary: 'nothing risky found', applies: false };
    const fails = (risk: Risk): boolean =>
      !allowedRisks.includes(riskId(risk)) && (stage === 'attempt' ? halts(risk) : risk.kind === 'symlink');
    const weighty = found.filter(needsApproval);
    const notes = [...weighty, ...found.filter((risk) => !needsApproval(risk))].filter((risk) => !fails(risk));
    const more = notes.length > MAX_NOTES ? [`There are ${notes.length - MAX_NOTES} more.`] : [];
    return {
      summary: `${count(found.length, 'thing')} to know of`,
      problems: found.filter(fails).map(({ text }) => text),
      notes: [...notes.slice(0, MAX_NOTES).map(({ text }) => text), ...more],
      risks: weighty,
    };
  },
};
