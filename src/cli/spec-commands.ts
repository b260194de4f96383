import type { Command } from 'commander';

export function addSpecCommands(program: Command): void {
  program.commandsGroup('Build:');
}
