import type { Config } from '../../core/config/config.ts';
import { probeSandbox } from '../../system/sandbox/probe.ts';
import { sandboxWarning } from '../../workspace/confinement.ts';
import { unacceptedMissingSandbox } from '../setup/sandbox-choice.ts';
import type { Observation } from './observation.ts';

export function observeSandbox(_root: string, config: Config): Observation {
  if (config.sandbox === 'off') return 'off';
  // This throws if the sandbox is required and missing.
  sandboxWarning(config);
  const found = probeSandbox();
  if ('name' in found) return `${found.name}, which held in a trial`;
  const effect = unacceptedMissingSandbox(config)
    ? 'no agent runs until you accept that'
    : 'agents and tests run with your rights';
  return { warning: `none, so ${effect}: ${found.cause}`, remedy: found.remedy };
}
