// A user may hand over a registry login in `checks.env` or `checks.copy`. A change's install scripts do not get it either.
import path from 'node:path';
import type { Project } from '../../core/checks/check.ts';
import type { Config } from '../../core/config/config.ts';
import { isFile } from '../../system/files.ts';
import type { Workspace } from '../checkout.ts';
import { variablesOf } from '../environment.ts';
import {
  hasRegistryLogins,
  holdsRegistryUrl,
  REGISTRIES,
  readSettings,
  type Settings,
  userSettings,
  withoutLogins,
} from '../home/registries.ts';

interface NamedLogins {
  /** Variables of `checks.env`, each with the value that it has without its login. */
  variables: Record<string, string>;
  /** Files of `checks.copy`, each with its text with and without the login. */
  files: (Settings & { file: string })[];
}

/** The usual words in the name of a variable that holds a registry's URL. */
const URL_VARIABLE = /INDEX|REGISTRY/i;

export const namesRegistry = (variable: string): boolean => URL_VARIABLE.test(variable) || holdsRegistryUrl(variable);

const PROJECT_FILES = REGISTRIES.flatMap(({ projectFiles = [] }) => projectFiles);

/** Those of the project's `files` that exist and hold settings for registries. */
const settingsAmong = (root: string, files: readonly string[]): NamedLogins['files'] =>
  files.flatMap((file) => {
    const registry = REGISTRIES.find(({ projectFiles }) => projectFiles?.includes(path.basename(file)));
    return registry && isFile(path.join(root, file)) ? { file, ...readSettings(path.join(root, file), registry) } : [];
  });

export function namedLogins(root: string, { env, copy }: Config['checks']): NamedLogins {
  const files = settingsAmong(root, copy);
  const usedBySettings = variablesInLogins(
    env.length > 0 ? [...userSettings(), ...settingsAmong(root, PROJECT_FILES), ...files] : [],
  );
  const variables = Object.entries(variablesOf(env)).flatMap(([name, value = '']) => {
    const isLogin = usedBySettings.has(name) || REGISTRIES.some(({ loginVariables }) => loginVariables?.test(name));
    // The variable stays set, as some tools refuse a settings file that names one which is not.
    const bare = isLogin ? '' : namesRegistry(name) ? withoutLogins(value) : value;
    return bare === value ? [] : [[name, bare]];
  });
  return { variables: Object.fromEntries(variables), files: files.filter(({ original, bare }) => original !== bare) };
}

/** The user has registry logins, and the sandbox keeps them from a download that does not ask for them. */
export function hidesLogins({ repo, sandbox }: Workspace, { checks }: Project): boolean {
  if (!sandbox.name) return false;
  const { variables, files } = namedLogins(repo.root, checks);
  return hasRegistryLogins() || files.length > 0 || Object.keys(variables).length > 0;
}

/** The variables that the login lines of these settings refer to. */
function variablesInLogins(settings: readonly Settings[]): Set<string> {
  const loginLines = settings.flatMap(({ original, bare }) => {
    const kept = new Set(bare.split('\n'));
    return original.split('\n').filter((line) => !kept.has(line));
  });
  return new Set([...loginLines.join('\n').matchAll(/\$\{?(?:env\.)?(\w+)/g)].map(([, name = '']) => name));
}
