// Chooses the command that installs a project's dependencies, and the tools that its checks start.
import { shellQuote, unique } from '../../core/text.ts';
import { captures, listOf, type Sources, stringsIn, type Table, tableOf, valueAt } from '../shared/project-files.ts';
import { packageName } from './requirement.ts';
import type { ToxNeeds } from './tox.ts';

const DEVELOPMENT = /^(dev(elop(ment)?)?|test(s|ing)?|lint(ing|ers?)?|typing|types?|type-?check(ing)?)$/;
const REQUIREMENTS =
  /^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(dev|tests?|testing))\.txt$/;

/** The repositories from which pre-commit installs a tool. Their tags are the tool's versions. */
const HOOK_REPOSITORIES: Record<string, string> = {
  ruff: 'ruff-pre-commit',
  mypy: 'mirrors-mypy',
  flake8: 'flake8',
  pyright: 'pyright-python',
};

/** Named lists of requirements: a project's extras, or its groups. */
type Lists = Map<string, string[]>;

interface Needs {
  extras: Lists;
  groups: Lists;
  /** For each tool that no list above brings: its requirements file, or the version that pre-commit pins. */
  pinned: string[];
}

export interface Installer {
  setup?: string;
  /** What to put before a command that needs the dependencies. */
  run: string;
}

const listsOf = (table: unknown, read: (value: unknown) => string[]): Lists =>
  new Map(Object.entries(tableOf(table)).map(([name, value]) => [name, read(value)]));

function dependencyGroups(project: Table): Lists {
  const groups = tableOf(project['dependency-groups']);
  const expand = (items: unknown, seen: unknown[]): string[] =>
    listOf(items).flatMap((item) => {
      if (typeof item === 'string') return item;
      const name = tableOf(item)['include-group'];
      return seen.includes(name) ? [] : expand(groups[String(name)], [...seen, name]);
    });
  return listsOf(groups, (items) => expand(items, []));
}

/** Makes a test for whether a list of requirements names the tool. */
const requires =
  (tool: string) =>
  (list: readonly string[]): boolean =>
    list.some((line) => packageName(line) === tool);

/** The option that installs the first requirements file of any name whose lines pass `hasTool`. */
async function fileWith({ files, read }: Sources, hasTool: (lines: string[]) => boolean): Promise<string[] | null> {
  for (const file of files.filter((name) => /^([^/]*requirements[^/]*|requirements\/[^/]+)\.txt$/.test(name))) {
    if (hasTool(((await read(file)) ?? '').split('\n'))) return [`-r${file}`];
  }
  return null;
}

async function pinnedByHook({ read }: Sources, tool: string): Promise<string[]> {
  const entries = ((await read('.pre-commit-config.yaml')) ?? '').split(/^[ \t]*-\s+repo:/m);
  const entry =
    entries.find((text) => new RegExp(`/${HOOK_REPOSITORIES[tool]}(?![\\w-])`).test(text.split('\n')[0] ?? '')) ?? '';
  // `pre-commit autoupdate --freeze` puts a commit in `rev`, and the tag in a comment.
  const versions = captures(entry, /^[ \t]*rev:.*?[\s'"]v?(\d+(?:\.\d+)+)(?![\w.])/gm);
  return versions.slice(0, 1).map((version) => `${tool}==${version}`);
}

/** The requirements in pyproject.toml. `always` has those that every install brings. */
function listsIn(project: Table): { groups: Lists; extras: Lists; always: string[] } {
  const poetry = tableOf(valueAt(project, 'tool.poetry'));
  const namesIn = (table: unknown): string[] => Object.keys(tableOf(table));
  return {
    groups: new Map([
      ...dependencyGroups(project),
      ...listsOf(poetry.group, (one) => namesIn(tableOf(one).dependencies)),
    ]),
    extras: listsOf(valueAt(project, 'project.optional-dependencies') ?? poetry.extras, stringsIn),
    always: [
      ...['project.dependencies', 'tool.uv.dev-dependencies'].flatMap((key) => stringsIn(valueAt(project, key))),
      ...namesIn(poetry['dev-dependencies']),
    ],
  };
}

/** The extras and groups that are named for development or by tox, and any other that alone brings one of the tools. */
async function needsOf(sources: Sources, project: Table, tools: readonly string[], tox: ToxNeeds): Promise<Needs> {
  const all = listsIn(project);
  const chosen = (lists: Lists, named: string[]): Lists =>
    new Map([...lists].filter(([name]) => DEVELOPMENT.test(name) || named.includes(name)));
  const needs: Needs = { extras: chosen(all.extras, tox.extras), groups: chosen(all.groups, tox.groups), pinned: [] };

  const files = await Promise.all(sources.files.filter((file) => REQUIREMENTS.test(file)).map(sources.read));
  const always = [...all.always, ...files.flatMap((text) => (text ?? '').split('\n'))];
  for (const tool of tools) {
    const hasTool = requires(tool);
    if ([always, ...needs.extras.values(), ...needs.groups.values()].some(hasTool)) continue;
    const kind = (['groups', 'extras'] as const).find((each) => [...all[each].values()].some(hasTool));
    const found = kind && [...all[kind]].find(([, list]) => hasTool(list));
    if (kind && found) needs[kind].set(...found);
    else needs.pinned.push(...((await fileWith(sources, hasTool)) ?? (await pinnedByHook(sources, tool))));
  }
  return needs;
}

/** Whether a group, an extra, a requirements file or pre-commit brings the tool. */
export async function listsTool(sources: Sources, project: Table, tool: string): Promise<boolean> {
  const hasTool = requires(tool);
  const { groups, extras, always } = listsIn(project);
  if ([always, ...groups.values(), ...extras.values()].some(hasTool)) return true;
  return (await fileWith(sources, hasTool)) !== null || (await pinnedByHook(sources, tool)).length > 0;
}

const flags = (flag: string, names: Iterable<string>): string =>
  [...names].map((name) => ` ${flag} ${shellQuote(name)}`).join('');

const thenInstall = (pip: string, requirements: readonly string[]): string =>
  requirements.length > 0 ? ` && ${pip} install ${requirements.map(shellQuote).join(' ')}` : '';

/** `tools` are the test runner, the type checker and the linter that the project's checks start. */
export async function installer(
  sources: Sources,
  project: Table,
  tools: readonly string[],
  tox: ToxNeeds,
): Promise<Installer> {
  const needs = await needsOf(sources, project, tools, tox);
  const { extras, groups, pinned } = needs;
  if (sources.has('uv.lock')) {
    const members = valueAt(project, 'tool.uv.workspace') ? ' --all-packages' : '';
    const sync = `uv sync --locked${members}${flags('--extra', extras.keys())}${flags('--group', groups.keys())}`;
    return { setup: sync + thenInstall('uv pip', pinned), run: 'uv run --no-sync ' };
  }
  if (sources.has('poetry.lock') || valueAt(project, 'tool.poetry')) {
    // Poetry installs every group that is not marked as optional.
    const optional = [...groups.keys()].filter((name) => valueAt(project, `tool.poetry.group.${name}.optional`));
    const install = `poetry install --no-interaction${flags('--extras', extras.keys())}${flags('--with', optional)}`;
    return { setup: install + thenInstall('poetry run pip', pinned), run: 'poetry run ' };
  }
  return withPip(sources, project, needs, tox, tools.includes('pytest'));
}

function withPip(
  { isRoot, files, has }: Sources,
  project: Table,
  { extras, groups, pinned }: Needs,
  tox: ToxNeeds,
  runsPytest: boolean,
): Installer {
  const lines = unique([
    ...files.filter((file) => REQUIREMENTS.test(file)).map((file) => `-r ${file}`),
    ...stringsIn(valueAt(project, 'project.dependencies')),
    ...[...extras.values(), ...groups.values()].flat(),
    ...tox.deps,
    ...pinned,
  ]);
  // An extra that pyproject.toml does not list is in setup.py or setup.cfg, which only pip can read.
  const unlistedExtras = tox.extras.filter((name) => !extras.has(name));
  const ownName = packageName(String(valueAt(project, 'project.name') ?? ''));
  const isOwn = (line: string): boolean => ownName !== undefined && packageName(line) === ownName;
  // An extra may name the project's other extras. Those must come from the checkout, and not from a registry.
  const ownExtras = lines.filter(isOwn).flatMap((line) => captures(line, /\[(.*?)\]/g));
  const wantedExtras = [...unlistedExtras, ...ownExtras].join(',');
  if (lines.length === 0 && !wantedExtras) return { run: '' };

  // A new environment hides the user's pytest, which many projects never list.
  const words = unique([...lines.filter((line) => !isOwn(line)), ...(runsPytest ? ['pytest'] : [])])
    .flatMap((line) => /^(-[rce]|--[\w-]+)[\s=]*(.+)$/.exec(line)?.slice(1) ?? line)
    .map(shellQuote)
    .join(' ');
  const isPackage = project['build-system'] || (has('setup.py') && tox.deps.length > 0) || wantedExtras;
  const own = isPackage ? ` -e ${wantedExtras ? shellQuote(`.[${wantedExtras}]`) : '.'}` : '';
  const install = `python3 -m venv .venv && .venv/bin/pip install ${words}${own}`;
  // The root's .venv is on the PATH of every command.
  const run = isRoot ? '' : 'PATH="$PWD/.venv/bin:$PATH" ';
  // The user's environment serves if it has everything, and is never written to.
  const isSatisfied = `python3 -m pip install --quiet --dry-run --no-index ${words}`;
  return { setup: wantedExtras ? install : `${isSatisfied} || { ${install}; }`, run };
}
