import path from 'node:path';
import type { AgentConfig } from '../core/config/agent-config.ts';
import { expandHome, inHome } from '../system/sandbox/user-folders.ts';

/**
 * The folder where the user keeps this agent's own instructions and skills, or null if Loki knows of none. The agent's
 * `env` can move it, as it does for a second account.
 */
export function agentFolder({ type, env = [] }: AgentConfig): string | null {
  const folderIn = (variable: string, usual: string): string => {
    const given = env.findLast((entry) => entry.startsWith(`${variable}=`))?.slice(variable.length + 1);
    return path.resolve(inHome(), expandHome((given ?? process.env[variable]) || usual));
  };
  if (type === 'claude') return folderIn('CLAUDE_CONFIG_DIR', '.claude');
  if (type === 'codex') return folderIn('CODEX_HOME', '.codex');
  if (type === 'cline') return folderIn('CLINE_DIR', '.cline');
  return type === 'opencode' ? path.join(folderIn('XDG_CONFIG_HOME', '.config'), 'opencode') : null;
}
