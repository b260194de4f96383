// Writes docs/reference/cli.md from commander's definitions.
import { program } from '../../src/cli/program.ts';
import { RUN } from '../../src/cli/view-commands.ts';

const OPENING = `# Commands

<!-- Generated from src/cli by \`npm run docs\`. -->

Every command takes \`--json\`. It then prints [one JSON object](formats.md) on stdout, and its progress on stderr. A command that takes a run
accepts the start or the end of an id. It defaults to the latest build, so a \`loki verify\` in between counts only for \`why\` and \`receipt\`. Without a terminal, nothing prompts. \`NO_COLOR\` turns colour off, and
\`LOKI_DEBUG=1\` adds stack traces to errors. [Troubleshooting](../troubleshooting.md#exit-codes) lists the exit codes.`;

const leaves = (command) => (command.commands.length > 0 ? command.commands.flatMap(leaves) : [command]);
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const lineOf = (term, text) => `- \`${term}\`: ${text}`;

function flagLines(command) {
  const help = command.createHelp();
  return command.options
    .filter((option) => !option.hidden && option.long !== '--json')
    .map((option) => lineOf(option.flags, help.optionDescription(option)));
}

function argumentLines(command) {
  const help = command.createHelp();
  return command.registeredArguments
    .filter((argument) => argument.description !== RUN[1])
    .map((argument) => [argument.name(), help.argumentDescription(argument)])
    .flatMap(([name, text]) => (text ? lineOf(name, text) : []));
}

/** Several commands take all the flags of `start`, which are listed only there. */
function ownFlagLines(command) {
  const start = program.commands.find((other) => other.name() === 'start');
  const shared = flagLines(start).filter((line) => !line.startsWith('- `--base'));
  const lines = flagLines(command);
  if (command === start || !shared.every((line) => lines.includes(line))) return lines;
  return ['- The flags of `start`, from `--yes` to `--budget`', ...lines.filter((line) => !shared.includes(line))];
}

function commandText(command) {
  const usage = [pathOf(command), command.usage().replace('[options]', '').trim()].join(' ').trim();
  const aliases = command.aliases().map((alias) => `\`${alias}\``);
  const also = aliases.length > 0 ? ` Also called ${aliases.join(', ')}.` : '';
  const lines = [...argumentLines(command), ...ownFlagLines(command)].join('\n');
  return [`### \`${usage}\``, sentence(command.description()) + also, lines].filter(Boolean).join('\n\n');
}

export function cliPage() {
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  const sections = groups.flatMap((group) => [
    `## ${group.replace(/:$/, '')}`,
    ...program.commands
      .filter((command) => command.helpGroup() === group)
      .flatMap(leaves)
      .map(commandText),
  ]);
  return `${[OPENING, ...sections].join('\n\n')}\n`;
}
