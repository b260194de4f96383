import { matcher } from '../../core/paths.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, succeeded } from '../command-result.ts';
import { DependencyCache, unshareModules } from './dependency-cache.ts';
import { watchReads } from './files-read.ts';
import { onlyInstalls, stepsOfSetup } from './install-commands.ts';
import { hidesLogins } from './named-logins.ts';
import { type Installed, installWithLogins } from './with-logins.ts';

const hasLogins = ({ workspace, project }: Checkout): boolean => hidesLogins(workspace, project);

/** Runs the set-up command in a fresh checkout. Only a package manager's install can come from the cache. */
export async function setUp(site: Checkout, command: string): Promise<CommandResult> {
  const [install, rest] = stepsOfSetup(command);
  const before = await site.worktree.untracked();
  const isCacheable = onlyInstalls(install) && !before.some((entry) => entry.includes('node_modules'));
  // Only a fresh checkout can be set up with logins, so all the steps must then run as one.
  if (!isCacheable || (rest && hasLogins(site))) return runSetup(site, command);
  const ran = await cachedInstall(site, install, before);
  return { ...(rest && succeeded(ran) ? await site.run(rest, { downloads: true }) : ran), command };
}

async function runSetup(site: Checkout, command: string): Promise<CommandResult> {
  return hasLogins(site) ? (await installWithLogins(site, command)).ran : site.run(command, { downloads: true });
}

async function cachedInstall(site: Checkout, command: string, before: readonly string[]): Promise<CommandResult> {
  const cache = await DependencyCache.of(site, command);
  const ownScripts = await cache.restore();
  if (ownScripts === '') return { command, exitCode: 0, timedOut: false, output: '', tests: null, ms: 0 };
  if (ownScripts !== null) {
    const ran = await site.run(ownScripts, { downloads: true });
    if (succeeded(ran) || !hasLogins(site)) return ran;
    // The base's scripts may need the logins. What the change's scripts have left must be gone before those are lent.
    await site.removeHome();
    const isCopied = matcher(site.project.checks.copy);
    await site.switchTo(
      site.tree,
      before.filter((entry) => !isCopied(entry)),
    );
  }
  const { ran, inputs } = await install(site, command);
  if (!succeeded(ran)) return ran;
  const created = (await site.worktree.untracked()).filter((entry) => !before.includes(entry));
  await cache.save(created, inputs.paths);
  if (/\b(pnpm|bun)\b/.test(command)) await unshareModules(site.folder, created);
  return ran;
}

async function install(site: Checkout, command: string): Promise<Installed> {
  if (hasLogins(site)) return installWithLogins(site, command);
  const inputs = watchReads(site.folder, await site.workspace.repo.list(site.tree));
  return { ran: await site.run(command, { downloads: true }), inputs: inputs() };
}
