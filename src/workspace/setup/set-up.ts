import { matcher } from '../../core/paths.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, passedAtOnce, succeeded } from '../command-result.ts';
import { DependencyCache } from './dependency-cache.ts';
import { download } from './download-only.ts';
import { watchReads } from './files-read.ts';
import { INSTALLS } from './install-support.ts';
import { hidesLogins } from './named-logins.ts';
import { type Installed, installWithLogins } from './with-logins.ts';

const hasLogins = ({ workspace, project }: Checkout): boolean => hidesLogins(workspace, project);

/** Runs the set-up command in a fresh checkout. Only a package manager's install can come from the cache. */
export async function setUp(checkout: Checkout, command: string): Promise<CommandResult> {
  const before = await checkout.worktree.untracked();
  for (const copying of INSTALLS.flatMap((support) => support.copying ?? [])) {
    const [install, rest] = copying.split(command) ?? [];
    if (!install || before.some((entry) => entry.includes(copying.folder))) continue;
    // Only a fresh checkout can be set up with logins, so all the steps must then run as one.
    if (rest && hasLogins(checkout)) continue;
    const ran = await cachedInstall(checkout, install, await DependencyCache.of(checkout, install, copying), before);
    return { ...(rest && succeeded(ran) ? await checkout.run(rest, { downloads: true }) : ran), command };
  }
  return runSetup(checkout, command);
}

async function runSetup(checkout: Checkout, command: string): Promise<CommandResult> {
  if (hasLogins(checkout)) return (await installWithLogins(checkout, command)).ran;
  return (await download(checkout, command)) ?? checkout.run(command, { downloads: true });
}

async function cachedInstall(
  checkout: Checkout,
  command: string,
  cache: DependencyCache,
  before: readonly string[],
): Promise<CommandResult> {
  const ownScripts = await cache.restore();
  if (ownScripts === '') return passedAtOnce(command);
  if (ownScripts !== null) {
    const ran = await checkout.run(ownScripts, { downloads: true });
    if (succeeded(ran) || !hasLogins(checkout)) return ran;
    // The base's scripts may need the logins. What the change's scripts have left must be gone before any command gets them.
    await checkout.removeHome();
    const isCopied = matcher(checkout.project.checks.copy);
    await checkout.switchTo(
      checkout.tree,
      before.filter((entry) => !isCopied(entry)),
    );
  }
  const { ran, inputs } = await install(checkout, command);
  if (!succeeded(ran)) return ran;
  const created = (await checkout.worktree.untracked()).filter((entry) => !before.includes(entry));
  await cache.save(created, inputs.paths);
  await cache.unshare(created);
  return ran;
}

async function install(checkout: Checkout, command: string): Promise<Installed> {
  if (hasLogins(checkout)) return installWithLogins(checkout, command);
  const inputs = watchReads(checkout.folder, await checkout.workspace.repo.list(checkout.tree));
  return { ran: await checkout.run(command, { downloads: true }), inputs: inputs() };
}
