import { matcher } from '../../core/paths.ts';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, passedAtOnce, succeeded } from '../command-result.ts';
import { learnBaseHosts } from './base-hosts.ts';
import { readBaseNetwork } from './closed-network.ts';
import { DependencyCache } from './dependency-cache.ts';
import { download } from './download-only.ts';
import { watchReads } from './files-read.ts';
import { INSTALLS, steersInstall } from './install-support.ts';
import { hidesLogins } from './named-logins.ts';
import { giveUpLoans } from './spare-copies.ts';
import { type Installed, installOnBase, installWithLogins } from './with-logins.ts';

const hasLogins = ({ workspace, project }: Checkout): boolean => hidesLogins(workspace, project);

/** Runs the set-up command in a fresh checkout. Only a package manager's install can come from the cache. */
export async function setUp(checkout: Checkout, command: string): Promise<CommandResult> {
  const ran = await setUpWithBaseHosts(checkout, command);
  return checkout.hosts.refused.size > 0 ? { ...ran, refused: [...checkout.hosts.refused] } : ran;
}

/** Where the network is closed, set-up gets another try with what the base's own set-up needs. */
async function setUpWithBaseHosts(checkout: Checkout, command: string): Promise<CommandResult> {
  const { workspace, project, tree } = checkout;
  const before = await checkout.worktree.untracked();
  const allowed = await checkout.allowedHosts();
  let ran = await setUpOnce(checkout, command, before);
  if (!allowed || ran.timedOut || (succeeded(ran) && checkout.hosts.refused.size === 0)) return ran;

  const known = await readBaseNetwork(workspace, project);
  const base = known && (known.commit === project.base || succeeded(ran)) ? known : await learnBaseHosts(checkout);
  if (base?.hosts.some((host) => !allowed.includes(host) && (!succeeded(ran) || checkout.hosts.refused.has(host)))) {
    await startOver(checkout, before);
    ran = await setUpOnce(checkout, command, before);
  }
  if (succeeded(ran) || !base || base.worksThroughProxy) return ran;
  if ((await workspace.repo.changed(project.base, tree)).some(steersInstall)) return ran;

  // The base's set-up needs an open network, which only the base's own code may have.
  await startOver(checkout, before);
  const onBase = await installOnBase(checkout, command, before);
  if (onBase.isEnough) return onBase.ran;
  await startOver(checkout, before);
  return ran;
}

/** Removes all that set-up has made in the checkout and its home. `before` lists the untracked files that it began with. */
async function startOver(checkout: Checkout, before: readonly string[]): Promise<void> {
  await checkout.removeHome();
  await giveUpLoans(checkout.folder);
  const isCopied = matcher(checkout.project.checks.copy);
  await checkout.switchTo(
    checkout.tree,
    before.filter((entry) => !isCopied(entry)),
  );
  checkout.hosts.refused.clear();
}

async function setUpOnce(checkout: Checkout, command: string, before: readonly string[]): Promise<CommandResult> {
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
    await startOver(checkout, before);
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
