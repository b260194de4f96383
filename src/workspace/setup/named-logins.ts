// A user may hand over a registry login in `checks.env` or `checks.copy`. A change's install scripts do not get it either.
import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../core/checks/check.ts';
import type { Config } from '../../core/config/config.ts';
import { isFile } from '../../system/files.ts';
import { hasRegistryLogins, registrySettings, withoutLogins } from '../../system/sandbox/registries.ts';
import type { Workspace } from '../checkout.ts';
import { variablesOf } from '../environment.ts';

interface NamedLogins {
  /** Variables of `checks.env`, each with the value that it has without its login. */
  variables: Record<string, string>;
  /** Files of `checks.copy`, each with its text with and without the login. */
  files: { file: string; original: string; bare: string }[];
}

const SETTINGS_FILES = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', 'pip.conf', 'poetry.toml'];
const LOGIN_VARIABLE =
  /^(NPM_(AUTH_)?TOKEN|NODE_AUTH_TOKEN|npm_config_.*(_auth|token|password)|YARN_NPM_AUTH_\w+|COREPACK_NPM_(TOKEN|PASSWORD)|BUN_CONFIG_TOKEN|CARGO_REGISTR\w+_TOKEN|UV_INDEX_\w+_PASSWORD|POETRY_(HTTP_BASIC_\w+_PASSWORD|PYPI_TOKEN_\w+))$/i;
const ADDRESS_VARIABLE = /INDEX|REGISTRY|GOPROXY/i;

export function namedLogins(root: string, { env, copy }: Config['checks']): NamedLogins {
  const copied = copy.filter((file) => SETTINGS_FILES.includes(path.basename(file)) && isFile(path.join(root, file)));
  const files = copied.map((file) => {
    const original = fs.readFileSync(path.join(root, file), 'utf8');
    return { file, original, bare: withoutLogins(original) };
  });
  const usedBySettings = env.length > 0 ? variablesInLogins(root, copied) : new Set<string>();
  const variables = Object.entries(variablesOf(env)).flatMap(([name, value = '']) => {
    const isLogin = LOGIN_VARIABLE.test(name) || usedBySettings.has(name);
    // The variable stays set, as Yarn refuses a settings file that names one which is not.
    const bare = isLogin ? '' : ADDRESS_VARIABLE.test(name) ? withoutLogins(value) : value;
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

/** The variables that the login lines of the user's and the project's settings refer to. */
function variablesInLogins(root: string, copied: readonly string[]): Set<string> {
  const inProject = [...SETTINGS_FILES, ...copied].map((file) => path.join(root, file));
  const texts = [...Object.values(registrySettings()), ...inProject]
    .filter(isFile)
    .map((file) => fs.readFileSync(file, 'utf8'));
  const loginLines = texts.flatMap((text) => text.split('\n')).filter((line) => line !== withoutLogins(line));
  return new Set([...loginLines.join('\n').matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name));
}
