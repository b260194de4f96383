import type { Command } from 'commander';

export function addMemoryCommands(program: Command): void {
  program.commandsGroup('Your project:');
}
