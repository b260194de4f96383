import type { Command } from 'commander';
import { LokiError } from '../core/errors.ts';
import { suggest } from '../core/text.ts';

/**
 * Adds `list` as a group's default command. Commander passes it any mistyped subcommand as an argument, so it rejects
 * those.
 */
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
