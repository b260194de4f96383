import path from 'node:path';
import { listFolder, parseJson } from '../system/files.ts';
import { readOwnFile } from './safe-read.ts';

export interface CodexTokens {
  input_tokens?: number;
  cached_input_tokens?: number;
  output_tokens?: number;
}

interface Entry {
  type?: string;
  payload?: { model?: unknown; info?: { total_token_usage?: CodexTokens } | null };
}

/** The path of the newest session's file in the private home. They lie in folders by year, month and day. */
export function sessionFile(home: string): string {
  const latest = (folder: string): string => `${folder}/${listFolder(path.join(home, folder)).at(-1) ?? 'none'}`;
  return latest(latest(latest(latest('.codex/sessions'))));
}

/** Reads Codex's session file. Its output names no model, and gives no tokens until a turn has succeeded. */
export function readSession(home: string): { model?: string; tokens?: CodexTokens } {
  const found: { model?: string; tokens?: CodexTokens } = {};
  // The file is read every second, and most of it is the output of commands.
  const lines = readOwnFile(home, sessionFile(home)).split('\n');
  for (const line of lines.filter((one) => /"(turn_context|total_token_usage)"/.test(one))) {
    const { type, payload } = Object(parseJson(line)) as Entry;
    if (type === 'turn_context' && typeof payload?.model === 'string') found.model = payload.model;
    if (payload?.info?.total_token_usage) found.tokens = payload.info.total_token_usage;
  }
  return found;
}
