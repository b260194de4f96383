// Skips a set-up command that only fills the shared caches, if it has already run today for the same manifests.
import fs from 'node:fs';
import path from 'node:path';
import { readIfExists, sha256, writeFile } from '../../system/files.ts';
import { PROJECTS } from '../../toolchains/index.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, passedAtOnce, succeeded } from '../command-result.ts';
import { steersInstall } from './install-support.ts';

/** Null if the command does more than download. */
export async function download(checkout: Checkout, command: string): Promise<CommandResult | null> {
  const support = PROJECTS.find(({ downloading }) => downloading?.isDownload(command))?.downloading;
  if (!support) return null;
  const { repo, cache, sandbox } = checkout.workspace;
  const declared = [...(await repo.list(checkout.tree))].filter(([file]) => steersInstall(file));
  const record = path.join(cache, 'downloaded', sha256(JSON.stringify([command, declared, sandbox.caches])));
  // Maven and Gradle themselves look for a newer snapshot, or a newer version in a range, once a day.
  const today = new Date().toDateString();
  const run = async (): Promise<CommandResult> => {
    const ran = await checkout.run(command, { downloads: true });
    if (succeeded(ran)) writeFile(record, today);
    else fs.rmSync(record, { force: true });
    return ran;
  };
  if (readIfExists(record) !== today) return run();
  checkout.postponedSetup = { isMissedIn: support.missingDownload, run };
  return passedAtOnce(command);
}
