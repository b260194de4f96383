import type { Check } from '../../core/checks/check.ts';
import { succeeded } from '../../workspace/command-result.ts';
import { rewrittenJudges } from '../change/frozen-config.ts';
import type { CheckContext } from '../context.ts';
import { commandsOf, describeFailure, notRun } from '../failures.ts';

/** The plan's own command for the work as a whole passes on the final commit. */
export const verification: Check<CheckContext> = {
  id: 'verification',
  stages: ['final'],
  isAskedFor: (request) => Boolean(request.verification),
  async run(context) {
    if (!(await context.isSetUp(context.trees.head))) return notRun('verification');
    const { verification: command = '' } = context.request;
    const problems = await rewrittenJudges(context, command);
    if (problems.length > 0) return { summary: 'its script was changed', problems };
    const ran = await context.shell(context.trees.head, command);
    return {
      summary: `\`${ran.command}\` ${succeeded(ran) ? 'passes' : 'fails'}`,
      commands: commandsOf(ran),
      problems: succeeded(ran) ? [] : [`The plan's overall verification fails. ${describeFailure(ran)}`],
    };
  },
};
