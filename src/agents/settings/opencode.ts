import path from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import type { AgentCredentials, CallContext, Variables } from '../../core/agents/agent.ts';
import { hostsIn } from '../../core/agents/hosts.ts';
import { parseJson } from '../../system/files.ts';
import { entriesOfProvider, providerHosts, providerOf, providerVariables } from './providers.ts';
import {
  asObject,
  folderOf,
  homeOf,
  isObject,
  parseSettings,
  pick,
  readUserSettings,
  type Settings,
  textOf,
  userText,
} from './user-files.ts';

const SETTINGS = /^(provider|model|small_model|(enabled|disabled)_providers)$/;

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new SyntaxError('The text is not valid JSON with comments.');
  return value;
}

/** `model` is the one that was asked for, or else the one that opencode would take in the user's own home. */
export function opencodeCredentials(
  { userEnv, home }: CallContext,
  asked: string | null,
): AgentCredentials & { model: string | null } {
  const own = (variable: string, usual: string, file: string): string =>
    path.join(folderOf(userEnv, `XDG_${variable}_HOME`, usual), 'opencode', file);
  const files = [
    ...['config.json', 'opencode.json', 'opencode.jsonc'].map((file) => own('CONFIG', '.config', file)),
    ...(userEnv.OPENCODE_CONFIG ? [userEnv.OPENCODE_CONFIG] : []),
    ...(userEnv.OPENCODE_CONFIG_DIR
      ? ['json', 'jsonc'].map((end) => `${userEnv.OPENCODE_CONFIG_DIR}/opencode.${end}`)
      : []),
  ];
  const settings = [
    ...files.map((file) => providerSettings(userText(file), file, userEnv)),
    providerSettings(userEnv.OPENCODE_CONFIG_CONTENT ?? '', 'OPENCODE_CONFIG_CONTENT', userEnv),
  ].reduce(merged);
  const { providerID, modelID } = asObject(
    asObject({ ...(readUserSettings(own('STATE', '.local/state', 'model.json')).recent as object) })[0],
  );
  const model = asked ?? textOf(settings.model) ?? (providerID && modelID ? `${providerID}/${modelID}` : null);
  const catalogue = userText(own('CACHE', '.cache', 'models.json'));
  const provider = providerOf(model);
  // Many providers' keys have a name that does not follow from the provider's.
  const listed = asObject(asObject(parseJson(catalogue))[provider ?? '']);
  const keys = [listed.env ?? []].flat().map((name) => [String(name), userEnv[String(name)]]);
  const variables = { ...providerVariables(userEnv, provider), ...Object.fromEntries(keys) };
  const configured = provider ? asObject(settings.provider)[provider] : settings.provider;
  return {
    model,
    hosts: [
      ...[provider, ...(provider ? [] : ['opencode'])].flatMap((name) => providerHosts(userEnv, name)),
      ...hostsIn(listed.api, configured, variables),
    ],
    env: {
      ...variables,
      OPENCODE_ENABLE_EXA: userEnv.OPENCODE_ENABLE_EXA,
      OPENCODE_API_KEY: userEnv.OPENCODE_API_KEY,
      XDG_CONFIG_HOME: path.join(home, '.config'),
      XDG_DATA_HOME: path.join(home, '.local/share'),
      XDG_STATE_HOME: path.join(home, '.local/state'),
      // opencode runs programs from its cache. In a shared cache, a builder could leave one for a reviewer to run.
      XDG_CACHE_HOME: path.join(home, '.cache'),
      OPENCODE_CONFIG: undefined,
      OPENCODE_CONFIG_DIR: undefined,
    },
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        ...settings,
        provider: entriesOfProvider(settings.provider, provider),
      }),
      ...(catalogue && { '.cache/opencode/models.json': catalogue }),
    },
    logins: [
      {
        from: own('DATA', '.local/share', 'auth.json'),
        to: '.local/share/opencode/auth.json',
        part: (whole) => entriesOfProvider(whole, provider),
      },
    ],
  };
}

/**
 * Reads the provider settings, and fills in their `{env:…}` and `{file:…}` references. The agent cannot reach those
 * variables or files itself.
 */
function providerSettings(text: string, source: string, env: Variables): Settings {
  const filled = JSON.stringify(pick(parseSettings(text, source, parseJsonc), SETTINGS)).replace(
    /\{(env|file):([^}"]+)\}/g,
    (_, kind: string, name: string) => {
      const file = path.resolve(path.dirname(source), name.replace(/^~(?=\/)/, homeOf(env)));
      return JSON.stringify(kind === 'env' ? (env[name] ?? '') : userText(file).trim()).slice(1, -1);
    },
  );
  return JSON.parse(filled) as Settings;
}

function merged(earlier: Settings, later: Settings): Settings {
  const entries = Object.entries(later).map(([key, value]) => [
    key,
    isObject(value) ? merged(asObject(earlier[key]), value) : value,
  ]);
  return { ...earlier, ...Object.fromEntries(entries) };
}
