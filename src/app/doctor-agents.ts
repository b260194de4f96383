import { agentProblem, chooseAgents } from '../agents/roster.ts';
import type { Config } from '../core/config.ts';
import { findProgram } from '../system/files.ts';
import type { Finding } from './doctor-finding.ts';

export function agentsFinding(root: string, config: Config): Finding {
  const chosen = chooseAgents(config.agents, undefined, root);
  const problem = chosen.map((agent) => agentProblem(agent, root)).find(Boolean);
  if (problem) return { warning: problem.message, remedy: problem.remedy };
  return chosen.map(({ type, run }) => `${type} (${run?.join(' ') ?? findProgram(type)})`).join(', then ');
}
