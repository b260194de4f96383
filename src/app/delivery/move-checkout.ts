import fs from 'node:fs';
import path from 'node:path';
import { explain, LokiError } from '../../core/errors.ts';
import { listSome, oneLine } from '../../core/text.ts';
import { removeFolder } from '../../system/files.ts';
import { CheckoutBackup } from '../../system/git/checkout-backup.ts';
import { fields, tryGit } from '../../system/git/git.ts';
import type { Repo } from '../../system/git/repo.ts';
import { NOTHING_CHANGED } from './deliverable.ts';

const MERGE = ['merge', '--quiet', '--ff-only'];
const OVERRIDES = ['--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];

/** The files in the git directory that a merge writes before it moves the branch. */
const GIT_FILES = ['index', 'ORIG_HEAD'];

const wouldOverwrite = (files: readonly string[]): LokiError =>
  new LokiError(
    `It would overwrite your uncommitted ${listSome(files)}. ${NOTHING_CHANGED.apply}`,
    'Commit or move those files, then apply again.',
  );

/**
 * Refuses early if the merge would overwrite uncommitted files, so that the user does not first wait for a long check.
 */
export async function refuseOverwriting(repo: Repo, head: string, commit: string): Promise<void> {
  const changed = new Set(await repo.changed(head, commit));
  const status = await repo.git(['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  const edited = fields(status).flatMap((line) => /^(?:.M|\?\?) (.*)/s.exec(line)?.[1] ?? []);
  const inTheWay = edited.filter((file) => changed.has(file));
  if (inTheWay.length > 0) throw wouldOverwrite(inTheWay);
}

/**
 * Fast-forwards the user's checkout from `head` to `commit`, completely or not at all. git replaces files one by one
 * and does not undo that if it fails halfway, so they are backed up first.
 */
export async function moveCheckout(repo: Repo, head: string | null, commit: string): Promise<void> {
  const gitFolder = await repo.git(['rev-parse', '--absolute-git-dir']);
  const files = head ? await repo.changed(head, commit) : [...(await repo.list(commit)).keys()];
  const backup = await saveFiles(repo.root, files, gitFolder);

  const { code, stderr } = await tryGit(repo.root, [...MERGE, ...OVERRIDES, commit]);
  // If the system kills git, for example at a file size limit, git leaves its lock behind.
  if (code === null) fs.rmSync(path.join(gitFolder, 'index.lock'), { force: true });
  const hasMoved = (await repo.resolve('HEAD')) === commit;
  // git only warns of a file that it could not delete, and moves the branch all the same.
  const isWhole = hasMoved && !/^warning: unable to unlink/m.test(stderr);
  // git checks for uncommitted files and for another git's lock before it writes anything, so there is nothing to undo.
  const inTheWay = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, file = '']) => file);
  const hasRefused = /would be (overwritten|removed)|would lose untracked|index\.lock': File exists/.test(stderr);
  const cause = oneLine(stderr, 600) || `git ended with ${code ?? 'a signal'}`;
  if (!isWhole && !hasRefused) await undo(repo, backup, hasMoved ? head : null, cause);
  await removeFolder(backup.folder);
  if (!isWhole) throw hasRefused && inTheWay.length > 0 ? wouldOverwrite(inTheWay) : notWritten(cause);
}

async function saveFiles(root: string, files: readonly string[], gitFolder: string): Promise<CheckoutBackup> {
  let backup: CheckoutBackup | undefined;
  try {
    backup = new CheckoutBackup(fs.mkdtempSync(path.join(gitFolder, 'loki-backup-')));
    backup.save(root, files);
    backup.save(gitFolder, GIT_FILES);
    return backup;
  } catch (error) {
    if (backup) await removeFolder(backup.folder);
    throw notWritten(explain(error).message);
  }
}

/** `oldHead` is given if the branch has to be moved back too. */
async function undo(repo: Repo, backup: CheckoutBackup, oldHead: string | null, cause: string): Promise<void> {
  try {
    backup.restore();
    if (oldHead) await repo.setRef('HEAD', oldHead);
  } catch (error) {
    throw new LokiError(
      `git failed halfway (${cause}), and Loki could not undo all of it: ${explain(error).message}`,
      `\`git status\` shows what is left. Copies of the files as they were are in ${backup.folder}.`,
    );
  }
}

function notWritten(cause: string): LokiError {
  const isFull = /no space left|ENOSPC|quota|EDQUOT|out of diskspace/i.test(cause);
  const mayBeFull = /unable to write/i.test(cause);
  const remedy = isFull
    ? 'The disk is full. Free some space'
    : mayBeFull
      ? 'The disk may be full. Free some space'
      : 'Fix that';
  return new LokiError(
    `Your checkout could not be updated: ${cause.replace(/\.$/, '')}. ${NOTHING_CHANGED.apply}`,
    `${remedy}, then apply again.`,
  );
}
