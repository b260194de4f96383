import type { Command } from 'commander';

export function addGithubCommands(program: Command): void {
  program.commandsGroup('Elsewhere:');
}
