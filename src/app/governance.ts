import type { Config } from '../core/config.ts';
import type { Playbook } from '../core/kit.ts';

/** What a playbook demands of a run beyond its phases. */
export async function governedBy(
  _playbook: Playbook,
  config: Config,
  _keyFiles: readonly string[],
): Promise<{ config: Config; approvers: string[] }> {
  return { config, approvers: [] };
}
