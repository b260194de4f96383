// Notes what a conversation starts from: the checkout's files, and Loki's settings.
import { readUncommitted } from '../../system/git/uncommitted.ts';
import { configFilesFor, mergeConfigs, readConfigFile } from '../setup/config-file.ts';
import { requireRepo } from '../setup/repository.ts';
import { parentsOfNextCommit, snapshotOf } from '../uncommitted/snapshot.ts';
import { settingsBeforeAgentEdit } from './agent-settings.ts';
import { type Conversation, forgetOldConversations, nowSeconds, type Start, settingsHash } from './conversation.ts';

/** The settings as the person last left them. What an agent wrote counts only once it is committed. */
export async function readSettings(root: string, folder: string): Promise<Conversation['settings']> {
  const hash = settingsHash(root, folder);
  const earlier = settingsBeforeAgentEdit(root, folder, hash);
  if (earlier && !(await areCommitted(root, configFilesFor(folder)))) return earlier;
  const files = configFilesFor(folder).flatMap((name) => readConfigFile(root, name) ?? []);
  return { files, copy: mergeConfigs(files, root).checks.copy, hash };
}

async function areCommitted(root: string, files: readonly string[]): Promise<boolean> {
  const repo = await requireRepo(root);
  const head = await repo.resolve('HEAD');
  const committed = await Promise.all(files.map((file) => head && repo.read(head, file)));
  // Git may convert line endings in the checkout.
  const comparable = (text: string | null | undefined): string | undefined => text?.replaceAll('\r\n', '\n');
  return files.every((file, at) => comparable(committed[at]) === comparable(readConfigFile(root, file)?.text));
}

export async function noteStart(root: string, copy: readonly string[]): Promise<Start> {
  const seconds = nowSeconds();
  const repo = await requireRepo(root);
  const [{ head, branch }, { commit, notes }, tips] = await Promise.all([
    readUncommitted(root),
    parentsOfNextCommit(repo).then((parents) => snapshotOf(repo, parents, copy)),
    repo.git(['for-each-ref', '--format=%(objectname)', 'refs/heads']),
  ]);
  return { commit, head, branch, tips: tips.split('\n').filter(Boolean), notes, seconds };
}

export async function newConversation(root: string, folder: string, fingerprint: string): Promise<Conversation> {
  forgetOldConversations();
  const settings = await readSettings(root, folder);
  const start = await noteStart(root, settings.copy);
  return {
    root,
    folder,
    start,
    settings,
    seen: { fingerprint, settings: settings.hash },
    isInTurn: false,
    hasChanged: false,
    isAnswerable: false,
    settledSeconds: start.seconds,
    isLate: false,
    isLooking: false,
    look: null,
    attempts: [],
    told: { gaps: [], isRecent: false },
    warned: [],
  };
}
