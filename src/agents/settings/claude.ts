import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { AgentCredentials, CallContext, Variables } from '../../core/agents/agent.ts';
import { sha256 } from '../../system/files.ts';
import { providerVariables } from './providers.ts';
import { asObject, folderOf, homeOf, parseSettings, pick, readUserSettings } from './user-files.ts';

const VARIABLES =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH|CLIENT_\w+|MAX_\w+|DISABLE_\w+)|API_TIMEOUT_MS|MAX_THINKING_TOKENS|DISABLE_(TELEMETRY|ERROR_REPORTING|PROMPT_CACHING)|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/;
const SETTINGS = /^(model|modelOverrides|effortLevel|apiKeyHelper|awsAuthRefresh|awsCredentialExport|forceLogin\w+)$/;
const CREDENTIALS = '.claude/.credentials.json';

export function claudeCredentials({ userEnv, home }: CallContext): AgentCredentials {
  const folder = folderOf(userEnv, 'CLAUDE_CONFIG_DIR', '.claude');
  const settings = readUserSettings(path.join(folder, 'settings.json'));
  const state = readUserSettings(path.join(userEnv.CLAUDE_CONFIG_DIR ? folder : homeOf(userEnv), '.claude.json'));
  const fromSettings = Object.entries(asObject(settings.env)).map(([name, value]) => [name, String(value)]);
  const all: Variables = { ...userEnv, ...Object.fromEntries(fromSettings) };
  const cloud = all.CLAUDE_CODE_USE_BEDROCK ? 'bedrock' : all.CLAUDE_CODE_USE_VERTEX ? 'vertex' : 'anthropic';
  const hasKey = all.ANTHROPIC_API_KEY || all.ANTHROPIC_AUTH_TOKEN || all.CLAUDE_CODE_OAUTH_TOKEN;
  const inKeychain = process.platform === 'darwin' && !hasKey ? keychainLogin(userEnv) : null;
  return {
    env: { ...pick(all, VARIABLES), ...providerVariables(all, cloud), CLAUDE_CONFIG_DIR: path.join(home, '.claude') },
    files: {
      '.claude/settings.json': JSON.stringify(pick(settings, SETTINGS)),
      '.claude/.claude.json': JSON.stringify(pick(state, /^(primaryApiKey|oauthAccount)$/)),
      ...(inKeychain && { [CREDENTIALS]: inKeychain }),
    },
    logins: inKeychain
      ? []
      : [{ from: path.join(folder, '.credentials.json'), to: CREDENTIALS, keys: ['claudeAiOauth'] }],
  };
}

/**
 * The login from the macOS keychain, without its refresh token. Using that token would invalidate the keychain's login,
 * and Loki does not write to the keychain.
 */
function keychainLogin({ CLAUDE_CONFIG_DIR: folder, USER = '' }: Variables): string | null {
  const service = `Claude Code-credentials${folder ? `-${sha256(folder).slice(0, 8)}` : ''}`;
  const query = ['find-generic-password', '-a', USER, '-s', service, '-w'];
  const { status, stdout } = spawnSync('/usr/bin/security', query, { encoding: 'utf8', timeout: 30_000 });
  if (status !== 0) return null;
  const login = asObject(parseSettings(stdout, `The keychain's item "${service}"`).claudeAiOauth);
  return JSON.stringify({ claudeAiOauth: { ...login, refreshToken: null } });
}
