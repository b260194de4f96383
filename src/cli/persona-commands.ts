import type { Command } from 'commander';

export function addPersonaCommands(program: Command): void {
  program.commandsGroup('Your project:');
}
