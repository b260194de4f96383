import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { AgentCredentials, Login, Variables } from '../core/agents/agent.ts';
import type { AgentConfig } from '../core/config/agent-config.ts';
import { LokiError } from '../core/errors.ts';
import { isFile, replaceFile } from '../system/files.ts';
import { type Mask, secretMask } from '../workspace/secrets/mask.ts';
import { LentLogin, type LoginCopy, RenewingLogin } from './login.ts';

const KEY_FILE =
  /^(GOOGLE_APPLICATION_CREDENTIALS|(AWS|AZURE)_\w+_FILE|AZURE_CLIENT_CERTIFICATE_PATH|CODEX_CA_CERTIFICATE|CLAUDE_CODE_CLIENT_(CERT|KEY))$/;
const KEY_IN_FILE = /(?:(?:api.?key|"key|token|access|refresh|secret)"?\s*[:=]\s*"?|"Bearer )([^"\s]{8,})/gi;

const borrowedBy = ({ borrow = [] }: AgentConfig): Login[] =>
  borrow.map((file) => ({ from: path.join(os.homedir(), file), to: file }));

/** The user's login files that an agent gets: the JSON files in `borrow`, and those from its adapter. */
export const loginsOf = (agent: AgentConfig, { logins = [] }: AgentCredentials): Login[] => [
  ...borrowedBy(agent).filter(({ from }) => from.endsWith('.json') && isFile(from)),
  ...logins,
];

/**
 * Fills an agent's private home with the files listed in `borrow` and the credentials from its adapter. With
 * `renewsUntil`, the call is to renew the tokens that expire before that time.
 */
export function populateHome(
  home: string,
  agent: AgentConfig,
  credentials: AgentCredentials,
  renewsUntil?: number,
): LoginCopy[] {
  for (const { from, to } of borrowedBy(agent)) {
    if (!fs.existsSync(from))
      throw new LokiError(`${from} does not exist.`, 'Log in again, or correct `borrow` in loki.yaml.');
    fs.cpSync(from, path.join(home, to), { recursive: true, dereference: true });
  }
  for (const [file, text] of Object.entries(credentials.files ?? {})) {
    replaceFile(path.join(home, file), text, { durable: false, mode: 0o600 });
  }
  return loginsOf(agent, credentials).map((login) =>
    renewsUntil ? new RenewingLogin(login, home, renewsUntil) : new LentLogin(login, home),
  );
}

/** The files of keys and certificates that an agent's variables name. */
export const keyFiles = (env: Variables): string[] =>
  Object.entries(env).flatMap(([name, file]) => (file && KEY_FILE.test(name) ? file : []));

/**
 * Masks the keys in the settings and logins that an agent was given, as it could print them. The run's own mask knows
 * only Loki's environment variables.
 */
export function credentialsMask(env: Variables, { files = {} }: AgentCredentials, logins: readonly LoginCopy[]): Mask {
  const settings = Object.entries(files).flatMap(([file, text]) => (file.endsWith('.md') ? [] : text));
  const texts = [...settings, ...logins.map(({ text }) => text)];
  const keys = texts.flatMap((text) => [...text.matchAll(KEY_IN_FILE)].map(([, key]) => key));
  return secretMask([], '', {
    ...env,
    ...Object.fromEntries(keys.map((key, index) => [`LOGIN_KEY_${index + 1}`, key])),
  });
}
