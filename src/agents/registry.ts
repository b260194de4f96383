import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Agent } from '../core/agents/agent.ts';
import { AGENT_TYPES, type AgentConfig, type AgentType, GEMINI_SETUP } from '../core/config/agent-config.ts';
import type { Config } from '../core/config/config.ts';
import { LokiError } from '../core/errors.ts';
import { suggest } from '../core/text.ts';
import { findProgram, isFile } from '../system/files.ts';
import { acpAgent } from './acp.ts';
import { aiderAgent } from './aider.ts';
import { claudeAgent } from './claude.ts';
import { clineAgent } from './cline.ts';
import { codexAgent } from './codex.ts';
import { commandAgent } from './command.ts';
import { manualAgent } from './manual.ts';
import { opencodeAgent } from './opencode.ts';
import { catchingUnexpectedOutput } from './unexpected-output.ts';

const ADAPTERS: Record<AgentType, (argv: string[]) => Agent> = {
  claude: claudeAgent,
  codex: codexAgent,
  cline: clineAgent,
  opencode: opencodeAgent,
  aider: aiderAgent,
  acp: acpAgent,
  command: commandAgent,
  manual: () => manualAgent,
};

/** The programs that Loki looks for on PATH, in failover order, and how to get each. */
const KNOWN = new Map<AgentType, string>([
  ['claude', 'Install Claude Code (npm install -g @anthropic-ai/claude-code) and log in'],
  ['codex', 'Install Codex (npm install -g @openai/codex) and log in'],
  ['opencode', 'Install opencode (npm install -g opencode-ai) and log in'],
  ['cline', 'Install Cline (npm install -g cline) and log in'],
  ['aider', 'Install Aider (pipx install aider-chat) and give it a key'],
]);

const NAME_ONE = 'name any program as a `command` agent in loki.yaml (`loki init` shows how)';

const argvOf = (config: AgentConfig): string[] => config.run ?? [config.type];

/** Whether a word of an agent's command may name a file. */
export const isPath = (word: string, index: number): boolean => (index > 0 ? /[./]/.test(word) : word.includes('/'));

/**
 * The agent's program and arguments. A path that was never committed is missing from the worktree, so it is resolved in
 * the user's checkout.
 */
export function commandOf(config: AgentConfig, worktree: string, root: string): string[] {
  if (config.type === 'manual') return [];
  return argvOf(config).map((word, index) => {
    const isOnlyAtRoot =
      isPath(word, index) && !fs.existsSync(path.resolve(worktree, word)) && fs.existsSync(path.resolve(root, word));
    return isOnlyAtRoot ? path.resolve(root, word) : word;
  });
}

export const agentFor = ({ type }: AgentConfig, command: string[]): Agent =>
  catchingUnexpectedOutput(type, ADAPTERS[type](command));

/** Why an agent cannot start, or null if it can. */
function agentProblem(config: AgentConfig, root: string): LokiError | null {
  if (config.type === 'manual') return null;
  const [program = '', script] = argvOf(config);
  if (!findProgram(program.includes('/') ? path.resolve(root, program) : program)) {
    const remedy = config.run
      ? 'Install it, or correct `run` in loki.yaml.'
      : `${KNOWN.get(config.type)}, or ${NAME_ONE}.`;
    return new LokiError(`The agent's program ${program} was not found, or is not executable.`, remedy);
  }
  if (script && /^[^-\s].*\.([cm]?[jt]s|py|sh|rb)$/.test(script) && !fs.existsSync(path.resolve(root, script))) {
    return new LokiError(`The agent's script ${script} does not exist.`, 'Correct `run` in loki.yaml.');
  }
  const absent = config.borrow?.find((file) => !fs.existsSync(path.join(os.homedir(), file)));
  if (absent === undefined) return null;
  return new LokiError(
    `The agent borrows ~/${absent}, which does not exist.`,
    'Log in to it, or correct `borrow` in loki.yaml.',
  );
}

interface AgentChoice {
  agents: AgentConfig[];
  /** Why some of the agents cannot start on this machine. */
  problems: LokiError[];
}

/** The agents of a run, in failover order: the one that was asked for, those configured, or those on PATH. */
export function chooseAgents(config: Pick<Config, 'agents' | 'executor'>, root: string, asked?: string): AgentChoice {
  const agents = asked === undefined ? orOnPath(config.agents) : named(asked, config.agents);
  const problems = config.executor === 'local' ? agents.flatMap((agent) => agentProblem(agent, root) ?? []) : [];
  if (problems.length === agents.length) throw problems[0];
  return { agents, problems };
}

/**
 * The agents that a worker can run. Their paths are resolved in the worker's own checkout, so that a commit sent to it
 * cannot replace the program.
 */
export function ownAgents(configured: AgentConfig[], root: string): AgentChoice {
  const listed = orOnPath(configured).filter(({ type }) => type !== 'manual');
  const fixed = (word: string, index: number): string =>
    isPath(word, index) && isFile(path.resolve(root, word)) ? path.resolve(root, word) : word;
  return {
    agents: listed
      .filter((agent) => !agentProblem(agent, root))
      .map((agent) => ({ ...agent, ...(agent.run && { run: agent.run.map(fixed) }) })),
    problems: listed.flatMap((agent) => agentProblem(agent, root) ?? []),
  };
}

function orOnPath(configured: AgentConfig[]): AgentConfig[] {
  if (configured.length > 0) return configured;
  const found = [...KNOWN.keys()].filter((type) => findProgram(type));
  if (found.length > 0) return found.map((type) => ({ type }));
  throw new LokiError(
    `No coding agent was found. Loki looked for ${[...KNOWN.keys()].join(', ')}.`,
    `${KNOWN.get('claude')}, or ${NAME_ONE}. With only a chat, use \`--agent manual\`. \`loki demo\` needs none of these.`,
  );
}

function named(asked: string, configured: AgentConfig[]): AgentConfig[] {
  for (const key of ['name', 'type'] as const) {
    const matches = configured.filter((agent) => agent[key] === asked);
    if (matches.length > 0) return matches;
  }
  if (asked === 'gemini') throw new LokiError('loki.yaml has no agent named gemini.', GEMINI_SETUP);
  const type = AGENT_TYPES.find((known) => known === asked);
  if (type === 'command' || type === 'acp')
    throw new LokiError(`loki.yaml has no ${type} agent.`, 'First name its program there (`loki init` shows how).');
  if (type) return [{ type }];
  const choices = [...configured.flatMap(({ name }) => name ?? []), ...AGENT_TYPES];
  throw new LokiError(`Loki has no agent "${asked}". ${suggest(asked, choices)}`, `Drop --agent, or ${NAME_ONE}.`);
}
