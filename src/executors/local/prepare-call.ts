import path from 'node:path';
import { bridgeFile } from '../../agents/acp.ts';
import { restoreConversation } from '../../agents/conversation.ts';
import { credentialsMask, keyFiles, loginsOf, populateHome } from '../../agents/home.ts';
import type { LoginCopy } from '../../agents/login.ts';
import { resolveServers } from '../../agents/mcp-servers.ts';
import { agentFor, commandOf } from '../../agents/registry.ts';
import {
  type CallContext,
  INSIDE_RUN,
  type Invocation,
  type Job,
  type Login,
  type McpServers,
  type Variables,
  wholePrompt,
} from '../../core/agents/agent.ts';
import { hasClosedNetwork } from '../../core/agents/capabilities.ts';
import { hostsIn } from '../../core/agents/hosts.ts';
import type { McpSettings } from '../../core/config/mcp.ts';
import { LokiError } from '../../core/errors.ts';
import type { CallRequest, Meter } from '../../core/run/executor.ts';
import { findProgram } from '../../system/files.ts';
import type { ResourceLimits } from '../../system/process/resource-limits.ts';
import { neededBeside } from '../../system/sandbox/programs.ts';
import type { Sandbox } from '../../system/sandbox/sandbox.ts';
import { AGENT_VARIABLES, checkEnvironment, variablesOf } from '../../workspace/environment.ts';
import { type Gateway, openGateway } from '../../workspace/gateway/index.ts';
import { createHome } from '../../workspace/home/private-home.ts';
import { pathsInVariables } from '../../workspace/named-paths.ts';
import { proxyVariables } from '../../workspace/network.ts';
import type { Mask } from '../../workspace/secrets/mask.ts';

export interface CallOptions extends Pick<CallContext, 'isSandboxOff' | 'projectSettings' | 'files'> {
  run: string;
  root: string;
  worktree: string;
  /** What it may read outside the worktree, such as a dependency from beside the repository. */
  readable: string[];
  variables: Variables;
  /** What a closed network lets it reach, besides its provider and its MCP servers. */
  hosts?: string[];
  servers?: McpSettings;
  /** How long it has waited for Loki so far. That time does not count against its limits. */
  waitedMs?: (() => number) | undefined;
  limits: ResourceLimits;
  /** An empty scratch folder for the agent's private home. The executor removes it. */
  home: string;
  sandbox: Sandbox;
  pidDir: string;
  log: string;
  /** Gets the whole prompt that the agent is given. */
  onPrompt?(prompt: string): void;
  /** Set for a call that only renews the login, so that it lasts until this time. */
  renewsUntil?: number;
  meter?: Meter | undefined;
  mask: (text: string) => string;
  signal: AbortSignal;
}

export interface PreparedCall {
  invocation: Invocation;
  argv: string[];
  env: Variables;
  input: string;
  logins: LoginCopy[];
  mask: Mask;
  /** It goes on with an earlier conversation. */
  isContinued: boolean;
  /** Null if its network is open. The caller closes it. */
  gateway: Gateway | null;
}

export type Call = Pick<CallRequest, 'agent' | 'job'>;

/** The user's login files that a call would get. Throws if the agent's settings are not valid. */
export function loginsFor({ agent, job }: Call, { worktree, home }: CallOptions): Login[] {
  const userEnv = { ...process.env, ...variablesOf(agent.env) };
  return loginsOf(agent, agentFor(agent, [agent.type])(job, { worktree, home, sandbox: 'any', userEnv }));
}

/** Fills the agent's private home, and returns its sandboxed command. Throws if the agent cannot start. */
export async function prepareCall({ agent, job: asked }: Call, options: CallOptions): Promise<PreparedCall> {
  const { root, worktree, home, sandbox } = options;
  const command = commandOf(agent, worktree, root);
  const servers = resolveServers(options.servers ?? {}, (run) => commandOf({ type: 'command', run }, worktree, root));
  const ofHome = createHome(home, sandbox.caches);
  const conversation = asked.followUp ? restoreConversation(worktree, home) : undefined;
  const job = conversation ? { ...asked, prompt: asked.followUp ?? '' } : asked;
  const userEnv = { ...process.env, ...variablesOf(agent.env) };
  const isClosed = sandbox.name !== null && hasClosedNetwork(agent);
  const reachesWeb = !isClosed || Boolean(options.hosts?.length);
  const context = { ...options, sandbox: sandbox.name, userEnv, servers, conversation, reachesWeb };
  const invocation = agentFor(agent, command)(job, context);
  const env: Variables = {
    ...checkEnvironment(root, agent.env ?? [], ofHome),
    ...callVariables(job, options),
    ...invocation.env,
  };

  const programs = [
    ...[command, ...commandsOf(servers)].flatMap((words) => filesOf(words, worktree, env)),
    ...(agent.type === 'acp' ? [process.execPath, bridgeFile()] : []),
  ].filter((file) => !file.startsWith(`${worktree}/`));
  const named = [...pathsInVariables(agent.env), ...keyFiles(env), ...(invocation.readable ?? [])];
  const logins = populateHome(home, agent, invocation, options.renewsUntil);
  const prompt = conversation ? job.prompt : wholePrompt(job);
  options.onPrompt?.(prompt);

  const urls = Object.values(servers).flatMap((server) => (server.type === 'http' ? server.url : []));
  const allowed = [...(invocation.hosts ?? []), ...hostsIn(urls), ...(options.hosts ?? [])];
  const gateway = isClosed ? await openGateway(sandbox, allowed, env) : null;
  if (gateway) Object.assign(env, proxyVariables(gateway.port, env));
  const { writable = [], readable = [], ports } = gateway?.policy ?? {};
  const argv = sandbox.wrap([...(gateway?.prefix ?? []), ...invocation.argv], env, {
    cwd: worktree,
    writable: [home, ...(job.scope === 'read' ? [] : [worktree]), ...writable],
    readable: [
      worktree,
      ...options.readable,
      ...readable,
      ...named,
      ...(sandbox.name ? neededBeside(programs, root) : []),
    ],
    programs,
    network: true,
    ...(ports && { ports }),
  });
  const secrets = Object.assign({}, env, ...Object.values(servers).map((server) => 'env' in server && server.env));
  const mask = credentialsMask(secrets, invocation, logins);
  return {
    invocation,
    argv,
    env,
    input: invocation.input ?? prompt,
    logins,
    mask,
    isContinued: !!conversation,
    gateway,
  };
}

const callVariables = (job: Job, { run, worktree, variables }: CallOptions): Variables => ({
  ...AGENT_VARIABLES,
  PWD: worktree,
  [INSIDE_RUN]: run,
  LOKI_STEP: job.step,
  LOKI_TASK: job.task,
  LOKI_ATTEMPT: String(job.attempt),
  LOKI_PERSONA: job.persona,
  LOKI_TIER: job.tier,
  ...variables,
});

const commandsOf = (servers: McpServers): string[][] =>
  Object.values(servers).flatMap((server) => (server.type === 'stdio' ? [[server.command, ...server.args]] : []));

/** A command's words, with its program's full path. Inside a sandbox, a program that is missing would look like one that failed. */
function filesOf([name, ...words]: readonly string[], worktree: string, env: Variables): string[] {
  const program = name && findProgram(name.includes('/') ? path.resolve(worktree, name) : name, env.PATH);
  if (program === null)
    throw new LokiError(`${name}: cannot be started, as it was not found or is not executable.`, 'Install it again.');
  return [program ?? '', ...words];
}
