import type { Check } from '../../core/checks/check.ts';
import { matcher } from '../../core/paths.ts';
import { shellQuote } from '../../core/text.ts';
import type { CheckContext } from '../context.ts';

/** A person has accepted each untracked loki.yaml that eases the checks. */
export const settings: Check<CheckContext> = {
  id: 'settings',
  stages: ['final'],
  async run({ request: { easedSettings, expectedChanges } }) {
    if (!easedSettings) return null;
    const { files, keys } = easedSettings;
    const what = `Git does not track ${files.join(' or ')}, and these settings there could make a change pass: ${keys.join(', ')}.`;
    const unaccepted = files.filter((file) => !matcher(expectedChanges)(file));
    if (unaccepted.length === 0) return { summary: 'untracked settings were accepted', notes: [what] };
    const flags = unaccepted.map((file) => `--expect-change ${shellQuote(file)}`).join(' ');
    const remedy = `If you mean them, commit them to the base branch, or accept them with ${flags}.`;
    return { summary: 'untracked settings ease the checks', gaps: [{ id: 'settings-changed', reason: what, remedy }] };
  },
};
