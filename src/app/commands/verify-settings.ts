// Chooses the settings that `loki verify` judges by. A change must not be able to loosen its own checks.
import { isDeepStrictEqual } from 'node:util';
import type { EasedSettings } from '../../core/checks/check.ts';
import { isRuleFile } from '../../core/checks/file-roles.ts';
import { loweredThresholds } from '../../core/checks/thresholds.ts';
import { COMMAND_NAMES, type Commands, type Config } from '../../core/config/config.ts';
import { matcher } from '../../core/paths.ts';
import type { Repo } from '../../system/git/repo.ts';
import { decodeText } from '../../system/text-file.ts';
import { detectCommands } from '../../toolchains/detect.ts';
import { languageOf } from '../../toolchains/languages.ts';
import { configFilesFor, mergeConfigs, readConfigFile } from '../setup/config-file.ts';

interface Compared {
  base: string;
  head: string;
  folder: string;
}

/** Merges each loki.yaml from the root down to `folder`, as the base has it. One that git does not track counts too. */
export async function frozenConfig(repo: Repo, base: string, head: string, folder = '.'): Promise<Config> {
  return configOf(repo, base, folder, await untrackedSettings(repo, base, head, folder));
}

/** Each loki.yaml that applies in `folder`, and that is in the user's checkout but in neither commit. */
export async function untrackedSettings(repo: Repo, base: string, head: string, folder: string): Promise<string[]> {
  const [before, after] = await Promise.all([repo.list(base), repo.list(head)]);
  return configFilesFor(folder).filter(
    (name) => !before.has(name) && !after.has(name) && readConfigFile(repo.root, name) !== null,
  );
}

async function configOf(repo: Repo, base: string, folder: string, untracked: readonly string[]): Promise<Config> {
  const before = await repo.list(base);
  const files = await Promise.all(
    configFilesFor(folder).map(async (name) => {
      const entry = before.get(name);
      if (entry) return { name, text: decodeText(await repo.blob(entry.id), name) };
      return untracked.includes(name) ? readConfigFile(repo.root, name) : null;
    }),
  );
  return mergeConfigs(
    files.filter((file) => file !== null),
    repo.root,
  );
}

interface Weighed {
  config: Config;
  eased?: EasedSettings;
  warning?: string;
}

/**
 * An agent may have written an untracked loki.yaml, so this finds where it eases the checks. If the file is part of the
 * change, as with `--uncommitted`, it replaces none of the project's commands until the user has accepted it.
 */
export async function weighUntracked(
  repo: Repo,
  { config: own, untracked: files, ...compared }: Compared & { config: Config; untracked: string[] },
  expectedChanges: readonly string[],
): Promise<Weighed> {
  if (files.length === 0) return { config: own };
  const { base, head, folder } = compared;
  const committed = await configOf(repo, base, folder, []);
  const inChange = await repo.list(head);
  const added = files.find((file) => inChange.has(file) && !matcher(expectedChanges)(file));
  const config = added ? withCommandsOfBase(own, committed, await detectCommands(repo, base, folder)) : own;
  const [asked, keys] = await Promise.all([
    easedBy(repo, own, committed, compared),
    easedBy(repo, config, committed, compared),
  ]);
  const ignored = asked.filter((key) => !keys.includes(key));
  const warning = `${added} is part of the change, so Loki ignores its ${ignored.join(', ')}. To use all of it, add --expect-change ${added}`;
  return { config, ...(keys.length > 0 && { eased: { files, keys } }), ...(ignored.length > 0 && { warning }) };
}

function withCommandsOfBase(own: Config, committed: Config, detected: Commands): Config {
  const commands = { ...own.commands };
  for (const name of COMMAND_NAMES) if (detected[name]) delete commands[name];
  return { ...own, commands: { ...commands, ...committed.commands }, app: own.app || committed.app };
}

/**
 * The settings with which a change could pass that would not pass with the `committed` ones. Giving the tests a
 * variable of the user's, data or the network is none of those.
 */
export async function easedBy(repo: Repo, own: Config, committed: Config, compared: Compared): Promise<string[]> {
  const detect = (commit: string): Promise<Commands> => detectCommands(repo, commit, compared.folder);
  const usual = { ...(await detect(compared.head)), ...(await detect(compared.base)), ...committed.commands };
  const commands = COMMAND_NAMES.filter((name) => {
    const line = own.commands[name];
    if (line === undefined || line === (usual[name] ?? '')) return false;
    // A new check only asks more. A new step before the checks can edit what they see.
    return Boolean(usual[name]) || name === 'setup' || name === 'build';
  });

  const added = (key: 'env' | 'copy' | 'junit'): string[] =>
    own.checks[key].filter((entry) => !committed.checks[key].includes(entry));
  // A test may skip itself when it lacks something.
  const drops = (key: 'env' | 'copy'): boolean =>
    committed.checks[key].some((entry) => !own.checks[key].includes(entry));
  const checks = [
    ...(drops('env') || added('env').some((entry) => entry.includes('=')) ? ['env'] : []),
    ...(drops('copy') || (await holdsCode(repo, added('copy'))) ? ['copy'] : []),
    ...(added('junit').length > 0 ? ['junit'] : []),
    ...loweredThresholds(own.checks, committed.checks),
  ];
  return [
    ...commands.map((name) => `commands.${name}`),
    ...checks.map((key) => `checks.${key}`),
    ...(triesLessOfProduct(own.app, committed.app) ? ['app'] : []),
  ];
}

/** Whether these files or folders hold code or rules that git does not track. */
async function holdsCode(repo: Repo, paths: readonly string[]): Promise<boolean> {
  if (paths.length === 0) return false;
  const files = await repo.git(['--literal-pathspecs', 'ls-files', '--others', '-z', '--', ...paths]);
  return files.split('\0').some((file) => languageOf(file) !== null || isRuleFile(file));
}

function triesLessOfProduct(own: Config['app'] = {}, committed: Config['app'] = {}): boolean {
  if (committed === false) return false;
  if (own === false) return true;
  const losesPage = (committed.pages ?? ['/']).some((page) => !(own.pages ?? ['/']).includes(page));
  return losesPage || own.start !== committed.start || !isDeepStrictEqual(own.services, committed.services);
}
