import { agentProblem, chooseAgents } from '../agents/roster.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import { abilitiesOf } from '../core/capabilities.ts';
import type { Config } from '../core/config.ts';
import { findProgram } from '../system/files.ts';
import type { Finding } from './doctor-finding.ts';

function describe({ type, name = type, run }: AgentConfig): string {
  const program = type === 'manual' ? 'a person' : (run?.join(' ') ?? findProgram(type) ?? 'not found');
  const abilities = Object.entries(abilitiesOf(type)).map(([ability, answer]) => `${ability.toLowerCase()}: ${answer}`);
  return `${name} (${program})\n  ${abilities.join(', ')}`;
}

export function agentsFinding(root: string, config: Config): Finding {
  const chosen = chooseAgents(config.agents, undefined, root);
  const summary = chosen.map(describe).join('\nthen ');
  const problem = chosen.map((agent) => agentProblem(agent, root)).find(Boolean);
  return problem ? { warning: `${summary}\n${problem.message}`, remedy: problem.remedy } : summary;
}
