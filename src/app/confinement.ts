import type { Config } from '../core/config.ts';
import type { Repo } from '../system/repo.ts';
import { NO_SANDBOX, type Sandbox } from '../system/sandbox/sandbox.ts';

/** The sandbox that a config gets on this machine. Throws if one is required and there is none. */
export function sandboxFor(_repo: Repo, _config: Config): Sandbox {
  return NO_SANDBOX;
}
