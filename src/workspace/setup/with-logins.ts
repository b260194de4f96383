// Sets up a checkout for a user who has registry logins. No code of the change runs while the logins can be read.
import { detectCommands } from '../../toolchains/detect.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, succeeded } from '../command-result.ts';
import { dependencyTree, WITHOUT_SCRIPTS } from './dependency-tree.ts';
import { hashOfInputs, type Inputs, watchReads } from './files-read.ts';
import { steersInstall } from './install-commands.ts';

export interface Installed {
  ran: CommandResult;
  /** The files that the command read. */
  inputs: Inputs;
}

const FROM_CACHE = { npm_config_prefer_offline: 'true', pnpm_config_prefer_offline: 'true' };

/** pip installs from no cache without asking its index, so its environment is what carries the downloads over. */
const isEnvironment = (entry: string): boolean => /(^|\/)\.?venv\/$/.test(entry);

/**
 * The command first runs on the base, with the logins. That is all, if it read nothing that the change touches.
 * Otherwise the change's new dependencies are downloaded with scripts off, and the command runs again without logins.
 */
export async function installWithLogins(site: Checkout, command: string): Promise<Installed> {
  const { repo, work } = site.workspace;
  const { tree, project } = site;
  const changed = await repo.changed(project.base, tree);
  const given = await site.worktree.untracked();
  const onBase = await repo.list(project.base);
  const onHead = await repo.list(tree);

  if (changed.length > 0) await site.switchTo(project.base, given);
  const readOnBase = watchReads(site.folder, onBase);
  const ran = await site.run(command, { downloads: true, logins: true });
  const inputs = readOnBase();
  if (changed.length === 0) return { ran, inputs };

  const created = await site.worktree.untracked();
  const isUnaffected =
    succeeded(ran) &&
    !inputs.hasEdited &&
    hashOfInputs(inputs.paths, onBase) === hashOfInputs(inputs.paths, onHead) &&
    !changed.some((file) => steersInstall(file) || created.some((entry) => file.startsWith(entry)));
  if (isUnaffected) {
    await site.switchTo(tree, created);
    return { ran, inputs };
  }

  const lasting = async (): Promise<string[]> => [...given, ...(await site.worktree.untracked()).filter(isEnvironment)];
  let hasAll = succeeded(ran);
  const withDependencies = await dependencyTree(repo, project.base, tree, work);
  const download = withDependencies && (await detectCommands(repo, withDependencies)).setup;
  if (withDependencies && download) {
    await site.switchTo(withDependencies, await lasting());
    // If this fails, the change's own set-up finds out what is missing, and says so.
    hasAll = succeeded(await site.run(download, { downloads: true, logins: true, variables: WITHOUT_SCRIPTS }));
  }
  await site.removeHome();
  await site.switchTo(tree, await lasting());
  const readOnHead = watchReads(site.folder, onHead);
  const variables = { ...FROM_CACHE, ...(hasAll && { UV_OFFLINE: '1' }) };
  return { ran: await site.run(command, { downloads: true, variables }), inputs: readOnHead() };
}
