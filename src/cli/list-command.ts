import type { Command } from 'commander';
import { LokiError } from '../core/errors.ts';
import { suggest } from '../core/text.ts';

/** The default command of a group. Commander hands it any mistyped name, as an argument. */
export const listCommand = (group: Command): Command =>
  group
    .helpCommand(false)
    .command('list', { isDefault: true })
    .allowExcessArguments()
    .hook('preAction', ({ args: [stray] }) => {
      if (stray === undefined) return;
      const name = group.name();
      const names = group.commands.map((command) => command.name());
      throw new LokiError(`"${stray}" is no ${name} command. ${suggest(stray, names)}`, `See \`loki ${name} --help\`.`);
    });
