import type { Check } from '../core/check.ts';
import { isLokiFile } from '../core/file-roles.ts';
import { matcher } from '../core/paths.ts';
import { count } from '../core/text.ts';
import type { Lab } from './lab.ts';

/** The change stays within its task's paths. Loki's own files are outside every glob. */
export const scope: Check<Lab> = {
  id: 'paths',
  stages: ['attempt', 'final'],
  async examine({ request: { paths }, changed }) {
    if (!paths) return { summary: 'no plan limits the paths', applies: false };
    const isAllowed = matcher(paths);
    const outside = changed.filter((file) => (isLokiFile(file) ? !paths.includes(file) : !isAllowed(file)));
    return {
      summary:
        outside.length > 0
          ? `${count(outside.length, 'file')} outside the writable paths`
          : 'all within the writable paths',
      problems: outside.map(
        (file) => `${file} is outside the task's paths. Undo that change, or ask for it with "amend".`,
      ),
    };
  },
};
