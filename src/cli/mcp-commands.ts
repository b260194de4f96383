import type { Command } from 'commander';

export function addMcpCommands(program: Command): void {
  program.commandsGroup('Elsewhere:');
}
