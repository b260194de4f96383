import type { Check, Examined, Gap } from '../../core/checks/check.ts';
import type { CommandName } from '../../core/config/config.ts';
import { type Ran, succeeded } from '../../workspace/checkout.ts';
import { underFrozenRules } from '../change/variants.ts';
import type { Lab } from '../context.ts';
import { digestOutput } from '../digest.ts';
import { commandsOf, couldNotStart, describeFailure, notRun, onlyByNewRules } from '../failures.ts';
import { redOnBase } from './red-on-base.ts';

/** One of the project's commands succeeds, under the change's own rules and under the frozen ones. */
export const projectCommand = (name: Exclude<CommandName, 'test'>): Check<Lab> => ({
  id: name,
  stages: ['baseline', 'attempt', 'merge', 'final'],
  async examine(lab) {
    const { head, onto } = lab.trees;
    const frozen = name === 'setup' ? head : await underFrozenRules(lab);
    const tree = (await lab.command(head, name)) ? head : frozen;
    if (!(await lab.command(tree, name))) return { summary: `no ${name} command`, applies: false };
    if (name !== 'setup' && !(await lab.isSetUp(tree))) return notRun(name);

    const ran = await lab.run(tree, name);
    if (ran && !succeeded(ran)) return failure(lab, name, ran);
    const before = frozen === tree ? null : await lab.run(onto, name);
    const guarded = before && succeeded(before) ? await lab.run(frozen, name) : null;
    const commands = commandsOf(ran, guarded);
    if (!guarded || succeeded(guarded)) return { summary: `\`${ran?.command}\` passes`, commands };
    return { summary: 'passes only under changed rules', commands, ...(await onlyByNewRules(lab, name, guarded)) };
  },
});

const cannotRun = (name: CommandName): Omit<Gap, 'reason'> => ({
  id: `${name}-cannot-run`,
  remedy: `Install the program, or set \`commands.${name}\` in loki.yaml.`,
});

async function failure(lab: Lab, name: CommandName, ran: Ran): Promise<Examined> {
  const commands = commandsOf(ran);
  // A command that the plan brings in is part of the work, so the base is no excuse for it.
  const wasThere = (await lab.command(lab.trees.onto, name))?.source !== 'plan';
  const before = wasThere ? await lab.run(lab.trees.onto, name) : null;
  if (!before && couldNotStart(ran) && !lab.request.hasPlan) {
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
  const reason = `On the base too, ${describeFailure(ran)}`;
  const gap = couldNotStart(ran)
    ? { ...cannotRun(name), reason }
    : await redOnBase(lab, ran, `${name}-red-on-base`, reason);
  return {
    summary: `\`${ran.command}\` ${couldNotStart(ran) ? 'cannot run' : 'fails on the base too'}`,
    commands,
    gaps: [gap],
  };
}
