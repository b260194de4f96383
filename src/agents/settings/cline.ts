import path from 'node:path';
import type { AgentCredentials, CallContext } from '../../core/agents/agent.ts';
import { hostsIn } from '../../core/agents/hosts.ts';
import { entriesOfProvider, providerHosts, providerVariables } from './providers.ts';
import { asObject, folderOf, readUserSettings, type Settings, textOf, userText } from './user-files.ts';

export const CLINE_SETTINGS = '.cline/data/settings';

export function clineCredentials({ userEnv, home }: CallContext): AgentCredentials & { model: string | null } {
  const data = folderOf(userEnv, 'CLINE_DATA_DIR', path.join(folderOf(userEnv, 'CLINE_DIR', '.cline'), 'data'));
  const providers = folderOf(userEnv, 'CLINE_PROVIDER_SETTINGS_PATH', path.join(data, 'settings', 'providers.json'));
  const models = userText(path.join(path.dirname(providers), 'models.json'));
  const settings = readUserSettings(providers);
  const provider = textOf(settings.lastUsedProvider);
  const chosen = asObject(asObject(asObject(settings.providers)[provider ?? '']).settings);
  const variables = providerVariables(userEnv, provider);
  return {
    model: textOf(chosen.model),
    hosts: [...providerHosts(userEnv, provider ?? 'cline'), ...hostsIn(chosen, variables)],
    env: {
      ...variables,
      CLINE_API_KEY: userEnv.CLINE_API_KEY,
      CLINE_DIR: path.join(home, '.cline'),
      CLINE_DATA_DIR: undefined,
      CLINE_PROVIDER_SETTINGS_PATH: undefined,
    },
    files: models ? { [`${CLINE_SETTINGS}/models.json`]: models } : {},
    logins: [{ from: providers, to: `${CLINE_SETTINGS}/providers.json`, part: (whole) => loginFor(whole, provider) }],
  };
}

/** Leaves out the other providers' keys. Cline keeps the login of `cline-pass` under `cline`. */
function loginFor(whole: Settings, provider: string | null): Settings {
  const names = provider === 'cline-pass' ? [provider, 'cline'] : [provider];
  return { ...whole, providers: Object.assign({}, ...names.map((name) => entriesOfProvider(whole.providers, name))) };
}
