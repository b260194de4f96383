import path from 'node:path';
import { parse } from 'yaml';
import type { AgentCredentials, CallContext } from '../../core/agents/agent.ts';
import { providerOf, providerVariables } from './providers.ts';
import { homeOf, pick, readUserSettings, textOf, userText } from './user-files.ts';

const SETTINGS =
  /^((weak-)?model|alias|(\w+-)?api-key|openai-\S+|set-env|verify-ssl|timeout|reasoning-effort|thinking-tokens)$/;
const COPIED = ['.aider/oauth-keys.env', '.aider.model.settings.yml', '.aider.model.metadata.json'];

export function aiderCredentials({ userEnv }: CallContext, asked: string | null): AgentCredentials {
  const inHome = (file: string): string => path.join(homeOf(userEnv), file);
  const settings = pick(readUserSettings(inHome('.aider.conf.yml'), parse), SETTINGS);
  const model = asked ?? userEnv.AIDER_MODEL ?? textOf(settings.model);
  // Aider also reads ~/.env. That file may hold unrelated secrets, so only the variables that Aider needs are copied.
  const dotEnv = userText(inHome('.env'))
    .split(/\r?\n/)
    .map((line) => [/^(?:export )?(\w+)=/.exec(line)?.[1] ?? '', line]);
  const own = (all: Record<string, string | undefined>): Record<string, string | undefined> => ({
    ...providerVariables(all, providerOf(model)),
    ...pick(all, /^AIDER_((WEAK_)?MODEL|\w*API_\w+)$/),
  });
  return {
    env: own(userEnv),
    files: {
      '.aider.conf.yml': JSON.stringify(settings),
      '.env': Object.values(own(Object.fromEntries(dotEnv))).join('\n'),
      ...Object.fromEntries(COPIED.map((file) => [file, userText(inHome(file))]).filter(([, text]) => text)),
    },
  };
}
