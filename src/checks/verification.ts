import type { Check } from '../core/check.ts';
import { commandsOf, describeFailure, notRun } from './failures.ts';
import type { Lab } from './lab.ts';
import { succeeded } from './site.ts';

/** The plan's own command for the work as a whole passes on the final commit. */
export const verification: Check<Lab> = {
  id: 'verification',
  stages: ['final'],
  isAskedFor: (request) => Boolean(request.verification),
  async examine(lab) {
    if (!(await lab.isSetUp(lab.trees.head))) return notRun('verification');
    const ran = await lab.shell(lab.trees.head, lab.request.verification ?? '');
    return {
      summary: `\`${ran.command}\` ${succeeded(ran) ? 'passes' : 'fails'}`,
      commands: commandsOf(ran),
      problems: succeeded(ran) ? [] : [`The plan's overall verification fails. ${describeFailure(ran)}`],
    };
  },
};
