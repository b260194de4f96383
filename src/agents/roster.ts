import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../core/agent.ts';
import { AGENT_TYPES, type AgentConfig } from '../core/agent-config.ts';
import { LokiError, required } from '../core/errors.ts';
import { suggest } from '../core/text.ts';
import { findProgram } from '../system/files.ts';
import { claudeAgent } from './claude.ts';
import { commandAgent } from './command.ts';
import { manualAgent } from './manual.ts';

const ADAPTERS: Partial<Record<AgentConfig['type'], (argv: string[]) => Agent>> = {
  claude: claudeAgent,
  command: commandAgent,
  manual: () => manualAgent,
};

const GET_CLAUDE = 'Install Claude Code (npm install -g @anthropic-ai/claude-code) and log in';
const NAME_ONE = 'name any program as a `command` agent in loki.yaml (`loki init` shows how)';

const argvOf = (config: AgentConfig): string[] => config.run ?? [config.type];

/** A path in `run` that is not in the worktree, as it was never committed, is taken from the user's checkout. */
export function agentFor(config: AgentConfig, worktree: string, root: string): Agent {
  const locate = (word: string, index: number): string => {
    const isPath = index > 0 ? /[./]/.test(word) : word.includes('/');
    const isOnlyAtRoot =
      isPath && !fs.existsSync(path.resolve(worktree, word)) && fs.existsSync(path.resolve(root, word));
    return isOnlyAtRoot ? path.resolve(root, word) : word;
  };
  return required(ADAPTERS[config.type], `the ${config.type} adapter`)(argvOf(config).map(locate));
}

/** Why an agent cannot start, or null if it can. */
export function agentProblem(config: AgentConfig, root: string): LokiError | null {
  if (config.type === 'manual') return null;
  const [program = '', script] = argvOf(config);
  if (!findProgram(program.includes('/') ? path.resolve(root, program) : program)) {
    const remedy = config.run ? 'Install it, or correct `run` in loki.yaml.' : `${GET_CLAUDE}, or ${NAME_ONE}.`;
    return new LokiError(`The agent's program ${program} was not found, or is not executable.`, remedy);
  }
  if (script && /^[^-\s].*\.([cm]?[jt]s|py|sh|rb)$/.test(script) && !fs.existsSync(path.resolve(root, script))) {
    return new LokiError(`The agent's script ${script} does not exist.`, 'Correct `run` in loki.yaml.');
  }
  return null;
}

/** The agents of a run, in failover order: the one that was asked for, those configured, or those on PATH. */
export function chooseAgents(configured: AgentConfig[], asked: string | undefined, root: string): AgentConfig[] {
  let agents = configured;
  if (asked !== undefined) {
    const type = AGENT_TYPES.find((known) => known === asked);
    if (!type)
      throw new LokiError(
        `Loki has no agent "${asked}". ${suggest(asked, AGENT_TYPES)}`,
        `Drop --agent, or ${NAME_ONE}.`,
      );
    agents = configured.filter((agent) => agent.type === type);
    if (agents.length === 0 && type === 'command')
      throw new LokiError('loki.yaml has no command agent.', `First ${NAME_ONE}.`);
    if (agents.length === 0) agents = [{ type }];
  }
  if (agents.length === 0 && !findProgram('claude')) {
    throw new LokiError('No coding agent was found.', `${GET_CLAUDE}, or ${NAME_ONE}. \`loki demo\` needs neither.`);
  }
  if (agents.length === 0) agents = [{ type: 'claude' }];
  const problems = agents.map((agent) => agentProblem(agent, root));
  if (problems.every(Boolean)) throw problems[0];
  return agents;
}
