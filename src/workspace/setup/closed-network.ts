// An agent with a closed network could write an install script that uses set-up's network. So in its run, set-up on
// anything but the base goes through the same proxy as the agent.
import path from 'node:path';
import { hostsIn } from '../../core/agents/hosts.ts';
import type { Project } from '../../core/checks/check.ts';
import { listSome, unique } from '../../core/text.ts';
import { parseJson, readIfExists, replaceFile, sha256 } from '../../system/files.ts';
import type { Repo } from '../../system/git/repo.ts';
import type { Sandbox } from '../../system/sandbox/sandbox.ts';
import { commandFor } from '../../toolchains/commands.ts';
import { variablesOf } from '../environment.ts';
import { registryHosts } from '../network.ts';
import { steersInstall } from './install-support.ts';
import { namesRegistry } from './named-logins.ts';

/** The parts of a workspace that decide what set-up may reach. */
export interface NetworkSettings {
  repo: Repo;
  cache: string;
  sandbox: Sandbox;
  /** The user's `network.allow`. */
  allowedHosts?: readonly string[] | undefined;
}

/** What the base's own set-up did with the network, when it last ran through the proxy. */
export interface BaseNetwork {
  commit: string;
  hosts: string[];
  /** False if it failed, as it does when one of its programs ignores the proxy. */
  worksThroughProxy: boolean;
}

async function recordOf({ repo, cache }: NetworkSettings, project: Project): Promise<string> {
  const declared = [...(await repo.list(project.base))].filter(([file]) => steersInstall(file));
  const inputs = [project.commands.setup, project.folder, declared];
  return path.join(cache, 'setup-hosts', sha256(JSON.stringify(inputs)).slice(0, 24));
}

export async function readBaseNetwork(settings: NetworkSettings, project: Project): Promise<BaseNetwork | undefined> {
  return parseJson(readIfExists(await recordOf(settings, project)) ?? '') as BaseNetwork | undefined;
}

export async function saveBaseNetwork(settings: NetworkSettings, project: Project, used: BaseNetwork): Promise<void> {
  replaceFile(await recordOf(settings, project), JSON.stringify(used), { durable: false });
}

/** The hosts that a download in a checkout of `tree` may reach, or null if its network is open. */
export async function hostsForDownloads(
  settings: NetworkSettings,
  project: Project,
  tree: string,
): Promise<string[] | null> {
  const { repo, sandbox, allowedHosts = [] } = settings;
  // With `checks.network`, the agent's tests can reach everything anyway.
  if (!project.hasClosedAgent || !sandbox.name || project.checks.network) return null;
  const changed = await repo.changed(project.base, tree);
  const isPlanned = (await commandFor(repo, project, tree, 'setup'))?.source === 'plan';
  if (changed.length === 0 && !isPlanned) return null;
  const variables = Object.entries(variablesOf(project.checks.env)).filter(([name]) => namesRegistry(name));
  return unique([
    ...allowedHosts,
    ...(await registryHosts(repo, project.base, changed)),
    ...hostsIn(project.commands.setup, variables),
    ...((await readBaseNetwork(settings, project))?.hosts ?? []),
  ]);
}

const NO_CONNECTION =
  /\b(ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND|UnknownHostException)\b|fetch failed|unreachable|connection refused|name resolution|resolve host|(failed to|not|n't) connect/i;

/** What to add to the output of a download that ran with a closed network. A summary keeps only a few short lines. */
export function explainClosedNetwork(refused: readonly string[], failureOutput: string): string {
  if (refused.length > 0) {
    const remedy = `To allow that, add this to loki.yaml: network: {allow: ${JSON.stringify(refused.slice(0, 5))}}`;
    return `\nThe sandbox refused a connection to ${listSome(refused)}, as an agent's change may run here.\n${remedy}\n`;
  }
  if (!NO_CONNECTION.test(failureOutput)) return '';
  return (
    "\nAn agent's change may run here, so the sandbox lets programs connect only through the proxy in HTTPS_PROXY.\n" +
    'Add a port of this machine to `network.allow` in loki.yaml. A program that ignores proxies needs `checks.network: true`.\n'
  );
}
