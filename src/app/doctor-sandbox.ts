import type { Config } from '../core/config.ts';
import { sandboxWarning } from './config-file.ts';
import type { Finding } from './doctor-finding.ts';

export function sandboxFinding(_root: string, config: Config): Finding {
  if (!sandboxWarning(config)) return 'off';
  return {
    warning: 'none: agents and tests run with your rights',
    remedy: 'Run Loki in a container or a virtual machine.',
  };
}
