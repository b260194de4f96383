// Decides which workers may take a job. A task queue's name encodes everything that the job needs of a worker.
import * as z from 'zod';
import { agentName } from '../../core/agents/route.ts';
import type { AgentConfig } from '../../core/config/agent-config.ts';
import { LokiError } from '../../core/errors.ts';
import { listSome } from '../../core/text.ts';

/** A worker's description. It is sent as the worker's identity, which Temporal lists for each queue. */
export const workerInfoSchema = z.object({
  name: z.string(),
  loki: z.string(),
  sandbox: z.string().nullable(),
  agents: z.array(z.string()),
});

export type WorkerInfo = z.output<typeof workerInfoSchema>;

/** What every job of a run asks of a worker. */
export interface WorkerRequirements {
  queue: string;
  loki: string;
  needsSandbox: boolean;
}

/** The capability to run checks, which every worker has. Each of a worker's agents is a further capability. */
export const CHECKS = 'checks';

export const agentQueueKey = (agent: AgentConfig): string =>
  agentName(agent) === agent.type ? agent.type : `${agent.type}:${agent.name}`;

/**
 * A queue that gets no jobs, and is used to list workers. A busy worker stops polling its other queues, but never this
 * one.
 */
export const lobbyOf = (queue: string): string => `${queue}/lobby`;

export const queueFor = ({ queue, loki, needsSandbox }: WorkerRequirements, capability: string): string =>
  `${queue}/${loki}/${needsSandbox ? 'sandboxed' : 'any'}/${capability}`;

export const capabilityIn = (taskQueue: string): string => taskQueue.split('/').slice(3).join('/');

export const queuesOf = (queue: string, { loki, sandbox }: WorkerInfo, capability: string): string[] =>
  (sandbox ? [false, true] : [false]).map((needsSandbox) => queueFor({ queue, loki, needsSandbox }, capability));

export class Shortage extends LokiError {}

/** There are workers, but none has this agent. The run can try its next agent. */
export class AgentMissing extends Shortage {}

/** Why none of these workers can take a job, or null if one can. */
export function shortage(
  workers: readonly WorkerInfo[],
  requirements: WorkerRequirements,
  capability: string,
): Shortage | null {
  if (workers.length === 0)
    return new Shortage(
      `No worker serves the queue "${requirements.queue}".`,
      'Run `loki worker` in a clone of this repository, with the same TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE.',
    );
  const current = workers.filter(({ loki }) => loki === requirements.loki);
  if (current.length === 0)
    return new Shortage(
      `No worker runs Loki ${requirements.loki}: ${listSome(workers.map(({ name, loki }) => `${name} runs ${loki}`))}.`,
      'Install one version everywhere, and start the workers again.',
    );
  const fit = current.filter(({ sandbox }) => sandbox || !requirements.needsSandbox);
  if (fit.length === 0)
    return new Shortage(
      'This run requires a sandbox, and no worker has one.',
      '`loki doctor` on a worker says what it lacks.',
    );
  if (capability === CHECKS || fit.some(({ agents }) => agents.includes(capability))) return null;
  return new AgentMissing(
    `No worker has the agent ${capability}.`,
    'Install it on a worker, and start that worker again.',
  );
}
