import type { Command } from 'commander';

export function addDashboardCommands(program: Command): void {
  program.commandsGroup('Elsewhere:');
}
