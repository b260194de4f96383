import type { Command } from 'commander';
import { type Reporting, report } from './output.ts';

async function show(argument: string | undefined, options: Reporting): Promise<void> {
  const [{ showSpec }, { specJson, specText }] = await Promise.all([
    import('../app/show-spec.ts'),
    import('../report/spec-text.ts'),
  ]);
  const spec = showSpec(argument, process.cwd());
  report(options, specJson(spec), (_, style) => specText(spec, style));
}

export function addSpecCommands(program: Command): void {
  program.commandsGroup('Build:');
  program
    .command('spec')
    .description('read a spec without any agent')
    .command('show')
    .description("show a spec's format, requirements and tasks, and what was not taken as a task")
    .argument('[spec]', 'a file or a folder (default: spec.md)')
    .action(show);
}
