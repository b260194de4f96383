// What a project's tox settings say that its tests need. Loki installs that and starts the test runner itself.
import { unique } from '../../core/text.ts';
import { captures, listOf, parseToml, type Sources, stringsIn, type Table, valueAt } from '../shared/project-files.ts';

export interface ToxNeeds {
  /** Lines as in a requirements file. */
  deps: string[];
  extras: string[];
  groups: string[];
  variables: [name: string, value: string][];
  /** What makes pytest run the doctests that tox runs. Empty if it runs none. */
  doctestArguments: string[];
}

const USUAL_TESTS = /^(?:tests?|testing)(?=\/.*\.py$)|^test_[^/]*\.py$/;

/** A line that starts with factors, as `py39: mock` does, is only for some environments. Braces are substitutions. */
const isForAll = (line: string): boolean => !/^[\w{}!.,\s-]+:\s|[{}]/.test(line);

const fromRoot = (line: string): string => line.replace(/\{(toxinidir|tox_root)\}(\/|\{\/\})/g, '');

function fromIni(text: string): Table | undefined {
  const [section] = captures(text.replaceAll('\r', ''), /^\[testenv\][^\n]*\n([\s\S]*?)(?=^\[|$(?![\s\S]))/gm);
  if (section === undefined) return undefined;
  const withoutComments = section.replace(/^[ \t]*[#;].*$|\s#.*$/gm, '');
  const entries = [...withoutComments.matchAll(/^(\w+)[ \t]*[=:](.*(?:\n(?:[ \t].*)?$)*)/gm)];
  return Object.fromEntries(
    entries.map(([, key = '', value = '']) => [key.toLowerCase(), value.split('\n').map((line) => line.trim())]),
  );
}

/** In TOML, a command is a list of words. */
const commandLines = (commands: unknown): string[] =>
  listOf(commands)
    .map((command) => stringsIn([command].flat()).join(' '))
    .join('\n')
    .replaceAll('\\\n', ' ')
    .split('\n');

/** The doctest flags and the paths of tox's pytest commands. A path in the installed package is taken from the source. */
function doctestArguments({ files }: Sources, commands: unknown): string[] {
  const runs = commandLines(commands).filter((line) => /\bpy\.?test\b/.test(line) && !/^[\w!.,-]+:\s/.test(line));
  const isThere = (place: string): boolean => files.some((file) => `${file}/`.startsWith(`${place}/`));
  const argumentsOf = (line: string): string[] =>
    line
      .replace(/^.*?\bpy\.?test\b/, '')
      .replace(/\{posargs:([^{}]*)\}/g, '$1')
      .replace(/\{\w+\}(\/|\{\/\})|["']/g, '')
      .replace(/(--doctest-glob|--ignore(?:-glob)?|--cov)\s+(?!-)/g, '$1=')
      .split(/\s+/)
      .filter(Boolean)
      .flatMap((word) => {
        if (/^--(doctest-(modules$|glob=)|ignore)/.test(word)) return word;
        return [word, `src/${word}`].map((place) => place.replace(/\/$/, '')).find(isThere) ?? [];
      });
  const words = runs.flatMap(argumentsOf);
  if (!words.some((word) => word.startsWith('--doctest'))) return [];
  // With paths, pytest no longer looks for the ordinary tests, which tox may run with another command.
  const usual = words.every((word) => word.startsWith('-'))
    ? []
    : files.flatMap((file) => USUAL_TESTS.exec(file) ?? []);
  return unique([...words, ...usual.filter((place) => !words.some((word) => word.startsWith(`${place}/`)))]);
}

export async function toxNeeds(sources: Sources, project: Table): Promise<ToxNeeds> {
  const { read } = sources;
  const settings =
    fromIni((await read('tox.ini')) ?? '') ??
    fromIni((await read('setup.cfg')) ?? '') ??
    fromIni(String(valueAt(project, 'tool.tox.legacy_tox_ini') ?? '')) ??
    valueAt(project, 'tool.tox.env_run_base') ??
    parseToml(await read('tox.toml'))?.env_run_base;
  const lines = (value: unknown): string[] => stringsIn(value).map(fromRoot).filter(Boolean).filter(isForAll);
  const names = (key: string): string[] => lines(valueAt(settings, key)).flatMap((line) => line.split(/\s*,\s*/));
  const given = valueAt(settings, 'set_env') ?? valueAt(settings, 'setenv') ?? [];
  const assignments = Array.isArray(given)
    ? given
    : Object.entries(given).flatMap(([name, value]) => (typeof value === 'string' ? `${name}=${value}` : []));
  return {
    deps: lines(valueAt(settings, 'deps')),
    extras: names('extras'),
    groups: names('dependency_groups'),
    doctestArguments: doctestArguments(sources, valueAt(settings, 'commands')),
    variables: lines(assignments).flatMap((line) => {
      const [, name, value = ''] = /^([A-Za-z_]\w*)\s*=\s*(.*)$/.exec(line) ?? [];
      // Loki's probes are on these paths.
      return name && !/^(PYTHON)?PATH$/.test(name) ? [[name, value]] : [];
    }),
  };
}
