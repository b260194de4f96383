import { describeRefused } from '../../core/agents/hosts.ts';
import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import type { CommandName } from '../../core/config/config.ts';
import { type CommandResult, succeeded } from '../../workspace/command-result.ts';
import { underFrozenRules } from '../change/variants.ts';
import type { CheckContext } from '../context.ts';
import { digestOutput } from '../digest.ts';
import { commandsOf, couldNotStart, describeFailure, notRun, onlyByNewRules } from '../failures.ts';
import { newErrorsGap } from './new-errors.ts';
import { redOnBase } from './red-on-base.ts';
import { staleOutput } from './stale-output.ts';
import { looksAtNone } from './unconcerned.ts';

type Step = Exclude<CommandName, 'test'>;

/** One of the project's commands succeeds, under the change's own rules and under the frozen ones. */
export const projectCommand = (name: Step): Check<CheckContext> => ({
  id: name,
  stages: ['baseline', 'attempt', 'merge', 'final'],
  async run(context) {
    const { head, onto } = context.trees;
    const frozen = name === 'setup' ? head : await underFrozenRules(context);
    const tree = (await context.command(head, name)) ? head : frozen;
    if (!(await context.command(tree, name))) return { summary: `no ${name} command`, applies: false };
    if (name !== 'setup' && !(await context.isSetUp(tree))) return notRun(name);

    const ran = await context.run(tree, name);
    if (ran && !succeeded(ran)) return failure(context, name, ran);
    const before = frozen === tree ? null : await context.run(onto, name);
    const guarded = before && succeeded(before) ? await context.run(frozen, name) : null;
    const commands = commandsOf(ran, guarded);
    const stale = await staleOutput(context, ran?.rewrote ?? []);
    // An install script may go on without its download, which the tests then lack.
    const notes = [...stale.notes, ...(ran?.refused ? [describeRefused(ran.refused)] : [])];
    if (name === 'setup' || !guarded || succeeded(guarded))
      return { summary: `\`${ran?.command}\` passes`, commands, notes, gaps: stale.gaps };
    return { summary: 'passes only under changed rules', commands, ...(await onlyByNewRules(context, name, guarded)) };
  },
});

const cannotRun = (name: Step): Omit<Gap, 'reason'> => ({
  id: `${name}-cannot-run`,
  remedy: `Install the program, or set \`commands.${name}\` in loki.yaml.`,
});

async function failure(context: CheckContext, name: Step, ran: CommandResult): Promise<CheckOutput> {
  const commands = commandsOf(ran);
  // A command that the plan brings in is part of the work, so a failure on the base does not excuse it.
  const wasThere = (await context.command(context.trees.onto, name))?.source !== 'plan';
  if (wasThere && couldNotStart(ran) && looksAtNone(ran.command, context.changed)) {
    const summary = `\`${ran.command}\` cannot run, and would look at none of the changed files`;
    return { summary, commands, applies: false };
  }
  const before = wasThere ? await context.run(context.trees.onto, name) : null;
  if (!before && couldNotStart(ran) && !context.request.hasPlan) {
    const gaps = [{ ...cannotRun(name), reason: describeFailure(ran) }];
    return { summary: `\`${ran.command}\` cannot run`, commands, gaps };
  }
  if (!before || succeeded(before)) {
    return {
      summary: `\`${ran.command}\` fails`,
      commands,
      problems: [describeFailure(ran)],
      weight: digestOutput(ran.output).errors,
    };
  }
  if (couldNotStart(ran)) {
    const gaps = [{ ...cannotRun(name), reason: `On the base too, ${describeFailure(ran)}` }];
    return { summary: `\`${ran.command}\` cannot run`, commands, gaps };
  }
  const added = name === 'types' || name === 'lint' ? await newErrorsGap(context, name, before, ran) : [];
  const reason = `On the base too, ${describeFailure(added.length > 0 ? before : ran)}`;
  return {
    summary: `\`${ran.command}\` fails on the base too${added.length > 0 ? ', and now has new errors' : ''}`,
    commands,
    gaps: [...added, await redOnBase(context, ran, `${name}-red-on-base`, reason)],
  };
}
