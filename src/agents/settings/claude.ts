import path from 'node:path';
import { parse } from 'jsonc-parser';
import type { AgentCredentials, CallContext, Variables } from '../../core/agents/agent.ts';
import { hostsIn } from '../../core/agents/hosts.ts';
import { isFile } from '../../system/files.ts';
import { keychainLogin } from './keychain.ts';
import { providerHosts, providerVariables } from './providers.ts';
import { asObject, folderOf, homeOf, pick, readUserSettings, type Settings, textOf } from './user-files.ts';

const VARIABLES =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH|CLIENT_\w+|MAX_\w+|DISABLE_\w+)|API_TIMEOUT_MS|MAX_THINKING_TOKENS|DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING)|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/;
const HELPERS = /^(apiKeyHelper|(aws|gcp)AuthRefresh|awsCredentialExport)$/;
const SETTINGS = /^(model|modelOverrides|effortLevel|forceLogin\w+)$/;
const CREDENTIALS = '.claude/.credentials.json';

export const CLAUDE_PROJECT_SETTINGS = '.claude/settings.json';

/** By the end of the variable that switches each on, the provider whose variables and hosts it needs. */
const CLOUDS = {
  BEDROCK: 'bedrock',
  MANTLE: 'bedrock',
  ANTHROPIC_AWS: 'bedrock',
  VERTEX: 'vertex',
  ANTHROPIC_GOOGLE_CLOUD: 'vertex',
  FOUNDRY: 'foundry',
};

const cloudOf = (env: Variables): string | undefined =>
  Object.entries(CLOUDS).find(([name]) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''))?.[1];

export function claudeCredentials({ userEnv, home, projectSettings = '' }: CallContext): AgentCredentials {
  const folder = folderOf(userEnv, 'CLAUDE_CONFIG_DIR', '.claude');
  const settings = readUserSettings(path.join(folder, 'settings.json'));
  const state = readUserSettings(path.join(userEnv.CLAUDE_CONFIG_DIR ? folder : homeOf(userEnv), '.claude.json'));
  const fromSettings = Object.entries(asObject(settings.env)).map(([name, value]) => [name, String(value)]);
  const all: Variables = { ...userEnv, ...Object.fromEntries(fromSettings) };
  const cloud = cloudOf(all);
  const provider = cloud ?? 'anthropic';
  const hasKey = all.ANTHROPIC_API_KEY || all.ANTHROPIC_AUTH_TOKEN || all.CLAUDE_CODE_OAUTH_TOKEN;
  const needsLogin = !hasKey && !cloud && !settings.apiKeyHelper;
  const { oauth, apiKey } = process.platform === 'darwin' && needsLogin ? keychainLogin(userEnv) : {};
  const env = { ...pick(all, VARIABLES), ...providerVariables(all, provider) };
  const helpers = helpersIn(settings, homeOf(userEnv));
  // The project's file is frozen with the base, where nobody can correct it. So a comment or a stray comma must do no harm.
  const deny = [settings, asObject(parse(projectSettings))].flatMap(
    ({ permissions }) => asObject(permissions).deny ?? [],
  );
  return {
    env: { ...env, CLAUDE_CONFIG_DIR: path.join(home, '.claude') },
    files: {
      '.claude/settings.json': JSON.stringify({
        ...pick(settings, SETTINGS),
        ...helpers,
        ...(deny.length > 0 && { permissions: { deny } }),
      }),
      '.claude/.claude.json': JSON.stringify({
        primaryApiKey: apiKey,
        ...pick(state, /^(primaryApiKey|oauthAccount)$/),
      }),
      ...(oauth && { [CREDENTIALS]: oauth }),
    },
    logins:
      oauth || !needsLogin
        ? []
        : [
            {
              from: path.join(folder, '.credentials.json'),
              to: CREDENTIALS,
              part: (whole) => pick(whole, /^claudeAiOauth$/),
            },
          ],
    hosts: [...providerHosts(all, provider), ...hostsIn(pick(env, /URL/))],
    readable: Object.values(helpers).flatMap((command) => command.match(/\/[^\s"']+/g)?.filter(isFile) ?? []),
  };
}

/** The commands that fetch or renew a key. In the private home, `~` would no longer lead to their scripts. */
const helpersIn = (settings: Settings, userHome: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(pick(settings, HELPERS)).map(([name, command]) => [
      name,
      (textOf(command) ?? '').replace(/(?<![\w/])(~|\$HOME|\$\{HOME\})(?=\/)/g, () => userHome),
    ]),
  );
