// Sets up a checkout for a user who has registry logins. No code of the change runs while the logins can be read.
import { detectCommands } from '../../toolchains/detect.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, succeeded } from '../command-result.ts';
import { dependencyTree, WITHOUT_SCRIPTS } from './dependency-tree.ts';
import { hashOfInputs, type Inputs, watchReads } from './files-read.ts';
import { INSTALLS, installVariables, steersInstall } from './install-support.ts';
import { hidesLogins } from './named-logins.ts';

export interface Installed {
  ran: CommandResult;
  /** The files that the command read. */
  inputs: Inputs;
}

const keepsDownloads = (entry: string): boolean => INSTALLS.some(({ keptFolders }) => keptFolders?.test(entry));

/**
 * Runs the command on the base, and keeps the `given` untracked files. If it read nothing that the change touches, the
 * checkout gets its own tree back, with all that was installed. Otherwise it stays on the base.
 */
export async function installOnBase(
  checkout: Checkout,
  command: string,
  given: readonly string[],
): Promise<Installed & { isEnough: boolean }> {
  const { tree, project, workspace } = checkout;
  const changed = await workspace.repo.changed(project.base, tree);
  const onBase = await workspace.repo.list(project.base);
  const onHead = await workspace.repo.list(tree);

  if (changed.length > 0) await checkout.switchTo(project.base, given);
  const readOnBase = watchReads(checkout.folder, onBase);
  const ran = await checkout.run(command, { downloads: true, logins: hidesLogins(workspace, project) });
  const inputs = readOnBase();
  if (changed.length === 0) return { ran, inputs, isEnough: true };

  const created = await checkout.worktree.untracked();
  const isEnough =
    succeeded(ran) &&
    !inputs.hasEdited &&
    hashOfInputs(inputs.paths, onBase) === hashOfInputs(inputs.paths, onHead) &&
    !changed.some((file) => steersInstall(file) || created.some((entry) => file.startsWith(entry)));
  if (isEnough) await checkout.switchTo(tree, created);
  return { ran, inputs, isEnough };
}

/**
 * The command first runs on the base, with the logins. If it read nothing that the change touches, that is enough.
 * Otherwise the change's new dependencies are downloaded with scripts off, and the command runs again without logins.
 */
export async function installWithLogins(checkout: Checkout, command: string): Promise<Installed> {
  const { repo, work } = checkout.workspace;
  const { tree, project } = checkout;
  const given = await checkout.worktree.untracked();
  const { ran, inputs, isEnough } = await installOnBase(checkout, command, given);
  if (isEnough) return { ran, inputs };

  const lasting = async (): Promise<string[]> => [
    ...given,
    ...(await checkout.worktree.untracked()).filter(keepsDownloads),
  ];
  let hasAll = succeeded(ran);
  const withDependencies = await dependencyTree(repo, project.base, tree, work);
  const download = withDependencies && (await detectCommands(repo, withDependencies)).setup;
  if (withDependencies && download) {
    await checkout.switchTo(withDependencies, await lasting());
    // If this fails, the change's own set-up finds out what is missing, and says so.
    hasAll = succeeded(await checkout.run(download, { downloads: true, logins: true, variables: WITHOUT_SCRIPTS }));
  }
  await checkout.removeHome();
  await checkout.switchTo(tree, await lasting());
  const readOnHead = watchReads(checkout.folder, await repo.list(tree));
  const variables = { ...installVariables('preferCache'), ...(hasAll && installVariables('offline')) };
  return { ran: await checkout.run(command, { downloads: true, variables }), inputs: readOnHead() };
}
