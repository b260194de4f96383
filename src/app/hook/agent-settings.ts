// Remembers that loki.yaml was changed during a turn, so that no later conversation takes the change for the person's.
import path from 'node:path';
import { readIfExists, replaceFile } from '../../system/files.ts';
import { type Conversation, hookHome, idOf } from './conversation.ts';

type Settings = Conversation['settings'];

interface AgentEdit {
  /** The `settingsHash` of the files as the agent left them. */
  hash: string;
  earlier: Settings;
}

const fileOf = (root: string, folder: string): string =>
  path.join(hookHome(), 'agent-settings', idOf(path.join(root, folder)));

export function noteAgentEdit({ root, folder, settings }: Conversation, hash: string): void {
  const edit: AgentEdit = { hash, earlier: settings };
  replaceFile(fileOf(root, folder), JSON.stringify(edit), { durable: false });
}

/** If an agent wrote the settings with this hash, returns those that the person had left before. */
export function settingsBeforeAgentEdit(root: string, folder: string, hash: string): Settings | null {
  const text = readIfExists(fileOf(root, folder));
  const edit = text ? (JSON.parse(text) as AgentEdit) : null;
  return edit?.hash === hash ? edit.earlier : null;
}
