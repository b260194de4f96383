import type { Command } from 'commander';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

/** For each command path, such as "receipt verify", the subcommands and flags that may follow it. */
function wordsAfter(command: Command, path: string[] = []): [string, string[]][] {
  const flags = [...command.options.flatMap(({ long }) => long ?? []), '--help'];
  const named = command.commands.flatMap((child) =>
    [child.name(), ...child.aliases()].map((name) => [name, child] as const),
  );
  return [
    [path.join(' '), [...named.map(([name]) => name), ...flags]],
    ...named.flatMap(([name, child]) => wordsAfter(child, [...path, name])),
  ];
}

/** The bash completion script. Where no subcommand or flag matches, the shell completes file names. */
function bash(table: [string, string[]][]): string {
  const cases = table
    .toReversed()
    .map(([path, words]) => `    '${path && `${path} `}'*) words='${words.join(' ')}' ;;`);
  return [
    '_loki() {',
    // biome-ignore-start lint/suspicious/noTemplateCurlyInString: this is shell code
    '  local words current="${COMP_WORDS[COMP_CWORD]}"',
    '  local first="${COMP_WORDS[1]}" second="${COMP_WORDS[2]}"',
    '  [ "$COMP_CWORD" -gt 1 ] || first=',
    '  [ "$COMP_CWORD" -gt 2 ] || second=',
    '  case "$first $second " in',
    ...cases,
    '  esac',
    '  COMPREPLY=()',
    '  case "$words" in --*) [[ $current == -* ]] || return ;; esac',
    '  COMPREPLY=($(compgen -W "$words" -- "$current"))',
    // biome-ignore-end lint/suspicious/noTemplateCurlyInString: this is shell code
    '}',
    'complete -o default -F _loki loki',
  ].join('\n');
}

function fish(table: [string, string[]][]): string {
  return table
    .flatMap(([path, words]) => {
      const seen = path.split(' ').map((name) => `__fish_seen_subcommand_from ${name}`);
      const start = `complete -c loki -n '${path ? seen.join('; and ') : '__fish_use_subcommand'}'`;
      return words.map((word) => (word.startsWith('--') ? `${start} -l ${word.slice(2)}` : `${start} -f -a ${word}`));
    })
    .join('\n');
}

export function completionFor(program: Command, shell: (typeof SHELLS)[number]): string {
  const table = wordsAfter(program);
  if (shell === 'fish') return fish(table);
  return `${shell === 'zsh' ? 'autoload -U +X bashcompinit && bashcompinit\n' : ''}${bash(table)}`;
}
