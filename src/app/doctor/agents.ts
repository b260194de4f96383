import { chooseAgents } from '../../agents/registry.ts';
import { abilitiesOf } from '../../core/agents/capabilities.ts';
import type { AgentConfig } from '../../core/config/agent-config.ts';
import type { Config } from '../../core/config/config.ts';
import { findProgram } from '../../system/files.ts';
import type { Observation } from './observation.ts';

function describe({ type, name = type, run }: AgentConfig): string {
  const program = type === 'manual' ? 'a person' : (run?.join(' ') ?? findProgram(type) ?? 'not found');
  const abilities = Object.entries(abilitiesOf(type)).map(([ability, answer]) => `${ability.toLowerCase()}: ${answer}`);
  return `${name} (${program})\n  ${abilities.join(', ')}`;
}

export function observeAgents(root: string, config: Config): Observation {
  const { agents, problems } = chooseAgents(config, root);
  const summary = agents.map(describe).join('\nthen ');
  const [problem] = problems;
  return problem ? { warning: `${summary}\n${problem.message}`, remedy: problem.remedy } : summary;
}
