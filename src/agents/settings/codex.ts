import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'smol-toml';
import type { AgentCredentials, CallContext } from '../../core/agents/agent.ts';
import { asObject, folderOf, pick, readUserSettings, textOf } from './user-files.ts';

const SETTINGS =
  /^(model|model_(provider|reasoning_\w+|verbosity|context_window)|oss_provider|service_tier|(openai|chatgpt)_base_url|forced_\w+)$/;

const FIXED = {
  approval_policy: 'never',
  web_search: 'disabled',
  check_for_update_on_startup: false,
  // A login shell would reset PATH, and lose the user's toolchains.
  allow_login_shell: false,
  cli_auth_credentials_store: 'file',
  sandbox_workspace_write: { network_access: true },
  agents: { enabled: false },
  features: { unbounded_connection_retries: false, plugins: false, apps: false },
  analytics: { enabled: false },
  feedback: { enabled: false },
};

export function codexCredentials({ userEnv, home }: CallContext): AgentCredentials {
  const folder = folderOf(userEnv, 'CODEX_HOME', '.codex');
  const base = readUserSettings(path.join(folder, 'config.toml'), parse);
  const settings = { ...base, ...asObject(asObject(base.profiles)[textOf(base.profile) ?? '']) };
  const name = textOf(settings.model_provider) ?? 'openai';
  const provider = asObject(asObject(settings.model_providers)[name]);
  const keys = [provider.env_key, ...Object.values(asObject(provider.env_http_headers))].flatMap(
    (key) => textOf(key) ?? [],
  );
  const login = path.join(folder, 'auth.json');
  const config = {
    ...pick(settings, SETTINGS),
    ...FIXED,
    // Codex's request retries and stream retries multiply, to 30 requests by default.
    model_providers:
      Object.keys(provider).length > 0
        ? { [name]: { request_max_retries: 0, stream_max_retries: 2, ...provider } }
        : {},
    shell_environment_policy: { exclude: ['CODEX_API_KEY', 'OPENAI_API_KEY', ...keys] },
  };
  return {
    env: {
      ...(!fs.existsSync(login) && name === 'openai' && { CODEX_API_KEY: userEnv.OPENAI_API_KEY }),
      ...pick(userEnv, /^(OPENAI_(BASE_URL|ORGANIZATION|PROJECT)|CODEX_(API_KEY|CA_CERTIFICATE|OSS_\w+))$/),
      ...Object.fromEntries(keys.map((key) => [key, userEnv[key]])),
      CODEX_HOME: path.join(home, '.codex'),
    },
    files: { '.codex/config.toml': stringify(config) },
    logins: [{ from: login, to: '.codex/auth.json' }],
  };
}
