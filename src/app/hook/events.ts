// What each hook does in one checkout. The costly parts are imported only when something has changed.
import path from 'node:path';
import { LokiError } from '../../core/errors.ts';
import { tryGit } from '../../system/git/git.ts';
import { fingerprintOf, stampOf } from '../../system/git/uncommitted.ts';
import { noteAgentEdit } from './agent-settings.ts';
import {
  type Conversation,
  claimChange,
  isChangeOfAnother,
  type Look,
  saveConversation,
  settingsHash,
} from './conversation.ts';
import { judge } from './judge.ts';
import { type HookCommand, type HookInput, type HookReply, joinReplies, tell } from './protocol.ts';

export interface HookCall extends HookInput {
  command: HookCommand;
  /** The conversation's id in file names. */
  id: string;
  signal: AbortSignal;
}

const BY_HAND = '`loki verify --uncommitted` checks it.';
const LATE = `Loki did not see this conversation begin here, so it has not checked any earlier work. ${BY_HAND}`;
const KILLED = 'Loki was cut off while it checked this conversation, so that work is not verified yet.';
const WAITING = 'Loki will check the work once the sub-agents have finished.';
const SETTINGS_CHANGED =
  'loki.yaml was changed during a turn. Loki keeps the earlier settings until you edit it, or commit it and begin a new conversation.';

/** Updates the conversation, which the caller saves. */
export async function handle(call: HookCall, conversation: Conversation): Promise<HookReply> {
  const settings = settingsHash(conversation.root, conversation.folder);
  const isSettingsEdited = settings !== conversation.seen.settings;
  if (call.command === 'start' && !conversation.isInTurn && isSettingsEdited) {
    conversation.settings = await (await import('./start.ts')).readSettings(conversation.root, conversation.folder);
    conversation.look = null;
  } else if (isSettingsEdited && settings !== conversation.settings.hash) noteAgentEdit(conversation, settings);
  await followChanges(call, conversation);
  if (call.command === 'tool') return {};

  conversation.seen.settings = settings;
  const notices = [
    conversation.isLate && LATE,
    conversation.isLooking && KILLED,
    isSettingsEdited && settings !== conversation.settings.hash && SETTINGS_CHANGED,
  ].flatMap((notice) => (notice ? tell(notice) : []));
  Object.assign(conversation, { isLate: false, isLooking: false });
  if (call.isPrompt) conversation.isInTurn = true;
  return joinReplies([...notices, call.command === 'stop' ? await answerStop(call, conversation) : {}]);
}

/** Finds out whose change it is, if the checkout has changed since the conversation's last hook. */
async function followChanges({ id, command, isCompaction }: HookCall, conversation: Conversation): Promise<void> {
  const { root, seen } = conversation;
  const fingerprint = await fingerprintOf(root);
  if (fingerprint === seen.fingerprint) return;
  const isForeign = (command === 'start' && !conversation.isInTurn) || isChangeOfAnother(id, root, fingerprint);
  if (isForeign) {
    if (!conversation.hasChanged) await startAfresh(conversation);
  } else {
    conversation.hasChanged = true;
    // After an interrupted turn, the change may be the agent's or the person's. It is checked, but blocks nobody.
    if (command !== 'start' || isCompaction) {
      conversation.isAnswerable = true;
      claimChange(id, root, fingerprint);
    }
  }
  seen.fingerprint = fingerprint;
}

async function startAfresh(conversation: Conversation): Promise<void> {
  conversation.start = await (await import('./start.ts')).noteStart(conversation.root, conversation.settings.copy);
  Object.assign(conversation, { hasChanged: false, isAnswerable: false, look: null, attempts: [] });
}

async function answerStop(call: HookCall, conversation: Conversation): Promise<HookReply> {
  if (call.awaitsSubagent) {
    conversation.isInTurn = true;
    return conversation.isAnswerable ? tell(WAITING) : {};
  }
  const last = conversation.look;
  const look = conversation.hasChanged ? await currentLook(call, conversation) : null;
  const reply = look ? judge(conversation, look, look.results !== last?.results) : {};
  conversation.isInTurn = reply.decision === 'block' || call.hasBackgroundWork;
  const warnings = look?.warnings.filter((warning) => !conversation.warned.includes(warning)) ?? [];
  conversation.warned.push(...warnings);
  return joinReplies([reply, ...warnings.map((warning) => tell(`Loki: ${warning}`))]);
}

async function currentLook({ id, signal }: HookCall, conversation: Conversation): Promise<Look> {
  const { root, seen, settings, look } = conversation;
  const copyKey = settings.copy.map((file) => stampOf(path.join(root, file))).join();
  const key = `${seen.fingerprint} ${copyKey}`;
  if (look?.key === key) return look;

  await requireStart(conversation);
  saveConversation(id, { ...conversation, isLooking: true });
  try {
    conversation.look = await (await import('./look.ts')).takeLook(id, conversation, { key, copyKey }, signal);
    return conversation.look;
  } finally {
    // An agent that ends its hook no longer reads the reply, so the next hook tells the person.
    conversation.isLooking = signal.aborted;
  }
}

/** No ref holds the snapshot of a start, so `git gc` removes it after two weeks. */
async function requireStart(conversation: Conversation): Promise<void> {
  const { root, start } = conversation;
  if ((await tryGit(root, ['cat-file', '-e', start.commit])).code === 0) return;
  await startAfresh(conversation);
  throw new LokiError('git has removed the snapshot of its start, so Loki starts afresh from here.', BY_HAND);
}
