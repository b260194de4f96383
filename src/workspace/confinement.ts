import os from 'node:os';
import path from 'node:path';
import { refuseGuardedFolders, sandboxWarning } from '../app/setup/config-file.ts';
import type { Config } from '../core/config/config.ts';
import type { Repo } from '../system/git/repo.ts';
import { cacheFolder } from '../system/paths.ts';
import { confine } from '../system/sandbox/confine.ts';
import { placesNamedBy } from '../system/sandbox/private-places.ts';
import { probeSandbox } from '../system/sandbox/probe.ts';
import type { Sandbox } from '../system/sandbox/sandbox.ts';
import { variablesOf } from './environment.ts';
import { namedPaths } from './named-paths.ts';

/** The sandbox that a config gets on this machine. Throws if one is required and there is none. */
export function sandboxFor(repo: Repo, config: Config): Sandbox {
  return sandboxOf('agents', repo, config, cacheFolder(repo.root));
}

/** Checks have caches of their own below `cache`, so that nothing an agent leaves in one can sway them. */
export function sandboxForChecks(repo: Repo, config: Config, cache: string, checker?: string): Sandbox {
  const sandbox = sandboxOf('checks', repo, config, cache, checker);
  if (sandbox.name) refuseGuardedFolders(repo.root, repo.gitDir, config);
  return sandbox;
}

function sandboxOf(user: string, { root, gitDir }: Repo, config: Config, cache: string, checker?: string): Sandbox {
  const found = config.sandbox === 'off' || sandboxWarning(config) ? null : probeSandbox();
  const mechanism = found && 'name' in found ? found : null;
  // What a sandboxed process cached must never run outside the sandbox.
  const caches = path.join(cache, 'tools', mechanism ? user : `unconfined-${user}`);
  const logins = config.agents.flatMap((agent) => [
    ...placesNamedBy(variablesOf(agent.env)),
    ...(agent.borrow ?? []).map((file) => path.join(os.homedir(), file)),
  ]);
  return confine(mechanism, { root, gitDir, caches, logins, named: namedPaths(root, config, checker) });
}
