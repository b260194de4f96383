import path from 'node:path';
import { isLifecycleDocument } from '../../core/checks/file-roles.ts';
import type { Phase } from '../../core/config/playbook.ts';
import { LokiError } from '../../core/errors.ts';
import { type Checkpoint, pathOf } from '../../core/lifecycle/phases.ts';
import { tipOf } from '../../core/run/state.ts';
import { readIfExists, replaceFile, sha256 } from '../../system/files.ts';
import { hashBlobs } from '../../system/git/diff-hash.ts';
import type { Repo } from '../../system/git/repo.ts';
import type { Run } from '../run.ts';

export async function documentHashes(
  repo: Repo,
  commit: string,
  paths: readonly string[],
): Promise<Record<string, string>> {
  const listing = await repo.list(commit);
  const present = [...listing].filter(([file]) => paths.includes(file));
  const byId = await hashBlobs(
    repo,
    present.map(([, { id }]) => id),
  );
  const hashes: Record<string, string> = {};
  for (const file of paths) {
    const hash = byId.get(listing.get(file)?.id ?? '');
    if (hash) hashes[file] = hash;
  }
  return hashes;
}

/** A hash of every file in a commit except the phases' documents. */
export async function productHash(repo: Repo, commit: string): Promise<string> {
  const files = [...(await repo.list(commit))].filter(([file]) => !isLifecycleDocument(file));
  return sha256(files.map(([file, { mode, id }]) => `${mode} ${id}\t${file}\0`).join(''));
}

async function checkpointOf(
  repo: Repo,
  phase: string,
  commit: string,
  paths: string[],
  previous: string | null,
): Promise<Checkpoint> {
  const content = {
    phase,
    commit,
    documents: await documentHashes(repo, commit, paths),
    product: await productHash(repo, commit),
    previous,
  };
  return { ...content, hash: sha256(JSON.stringify(content)) };
}

const fileOf = ({ journal }: Run, phase: string): string =>
  path.join(journal.paths.folder, 'checkpoints', `${phase}.json`);

const textOf = (checkpoint: Checkpoint): string => `${JSON.stringify({ format: 1, ...checkpoint }, null, 2)}\n`;

export async function takeCheckpoint(run: Run, phase: Phase): Promise<Checkpoint> {
  const previous = [...run.state.checkpoints.values()].at(-1)?.hash ?? null;
  const checkpoint = await checkpointOf(run.repo, phase.name, tipOf(run.state), phase.documents.map(pathOf), previous);
  replaceFile(fileOf(run, phase.name), textOf(checkpoint));
  return checkpoint;
}

/** Each checkpoint's file and commit must be what the journal says. */
export async function verifyCheckpoints(run: Run): Promise<void> {
  for (const { phase, commit, documents, previous, hash } of run.state.checkpoints.values()) {
    const file = fileOf(run, phase);
    const found =
      (await run.repo.resolve(commit)) &&
      (await checkpointOf(run.repo, phase, commit, Object.keys(documents), previous));
    if (!found || found.hash !== hash)
      throw new LokiError(
        `The commit ${commit.slice(0, 12)} of the checkpoint ${phase} is gone, or holds other files.`,
        'Restore the repository from a copy, and look at `git replace --list`.',
      );
    const stored = readIfExists(file);
    if (stored === null) replaceFile(file, textOf(found));
    else if (stored !== textOf(found))
      throw new LokiError(
        `The checkpoint ${file} was changed after ${phase} ended.`,
        'Find out who changed it. Then delete it, and `loki resume` writes it again from the journal.',
      );
  }
}
