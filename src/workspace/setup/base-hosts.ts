// Real installs download from more hosts than registries. Loki learns them by running the base's set-up through its proxy.
import fs from 'node:fs';
import { removeFolder } from '../../system/files.ts';
import { commandFor } from '../../toolchains/commands.ts';
import type { Checkout } from '../checkout.ts';
import { succeeded } from '../command-result.ts';
import { type BaseNetwork, saveBaseNetwork } from './closed-network.ts';
import { hidesLogins } from './named-logins.ts';

/** Null if the base has no set-up of its own. */
export async function learnBaseHosts(checkout: Checkout): Promise<BaseNetwork | null> {
  const { workspace, project } = checkout;
  const setup = await commandFor(workspace.repo, project, project.base, 'setup');
  if (!setup || setup.source === 'plan') return null;
  // A download that is already in a cache would show no host.
  const empty = fs.mkdtempSync(`${checkout.folder}.empty-`);
  const base = await checkout.openBase(workspace.sandbox.withCaches(`${empty}/caches`));
  try {
    const logins = hidesLogins(workspace, project);
    const label = "the base's set-up, to learn which hosts it needs";
    const ran = await base.run(setup.line, { downloads: true, logins, reachesAnyHost: true, label });
    const used = { commit: project.base, hosts: [...base.hosts.reached], worksThroughProxy: succeeded(ran) };
    await saveBaseNetwork(workspace, project, used);
    return used;
  } finally {
    await base.close();
    await removeFolder(empty);
  }
}
