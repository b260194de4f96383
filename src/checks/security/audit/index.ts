import type { Check } from '../../../core/checks/check.ts';
import { isLockfile, isManifest } from '../../../core/checks/file-roles.ts';
import { listSome } from '../../../core/text.ts';
import type { CheckContext } from '../../context.ts';

const NEVER_INSTALLED = /(^|\/)(_*fixtures?_*|testdata|node_modules|vendor)\//;

/** The dependencies that the change brings in have no high or critical advisory that the base did not have. */
export const audit: Check<CheckContext> = {
  id: 'audit',
  stages: ['final'],
  async run(context) {
    const changed = context.changed.filter((file) => isManifest(file) || isLockfile(file));
    const files = changed.filter((file) => !NEVER_INSTALLED.test(file));
    const skipped = changed.filter((file) => NEVER_INSTALLED.test(file));
    const notes = skipped.length > 0 ? [`Fixtures and vendored packages were not audited: ${listSome(skipped)}.`] : [];
    if (files.length === 0) return { summary: 'no dependency changed', applies: false, notes };
    const findings = await (await import('./compare.ts')).auditChange(context, files);
    return { ...findings, notes: [...(findings.notes ?? []), ...notes] };
  },
};
