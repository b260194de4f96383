// A worker's side of Temporal.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@temporalio/activity';
import { usageOfBoth } from '../../agents/usage.ts';
import { UNKNOWN_USAGE, type Usage } from '../../core/agents/agent.ts';
import { explain } from '../../core/errors.ts';
import type { Meter } from '../../core/run/executor.ts';
import type { Endpoint } from './endpoint.ts';
import { type GitTransport, type PayloadRef, payloadRefSchema } from './git-transport.ts';
import { ACTIVITY, type JobOutput, type JobRequest, type JobResult, parseJobRequest } from './messages.ts';
import { CHECKS, lobbyOf, queuesOf, type WorkerInfo } from './routing.ts';
import { loadSdk } from './sdk.ts';
import { temporalError } from './server.ts';

export interface Service {
  endpoint: Endpoint;
  queue: string;
  workerInfo: WorkerInfo;
  /** How many jobs of each capability the worker runs at once. */
  slots: number;
  transport: GitTransport;
  perform(run: string, capability: string, request: JobRequest, signal: AbortSignal, meter: Meter): Promise<JobOutput>;
  inform(text: string): void;
}

/** A cancellation comes back as the answer to a heartbeat, so this is also how soon a stop arrives. */
const HEARTBEAT_MS = 1000;
const PUSH_PAUSES_MS = [2000, 10_000, 30_000];

/** Takes jobs until the signal. Those that are under way then go back to their queues. */
export async function serveJobs(service: Service, stop: AbortSignal): Promise<void> {
  const { endpoint, queue, workerInfo, slots } = service;
  const { DefaultLogger, NativeConnection, Runtime, Worker } = await loadSdk(() => import('@temporalio/worker'));
  const { Context } = await loadSdk(() => import('@temporalio/activity'));
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('ERROR', ({ message }) => service.inform(`Temporal: ${message}`)),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const connection = await NativeConnection.connect(endpoint.connection).catch((error) => {
    throw temporalError(endpoint, error);
  });
  const poll = (taskQueue: string, capability: string): ReturnType<typeof Worker.create> =>
    Worker.create({
      connection,
      namespace: endpoint.namespace,
      taskQueue,
      identity: taskQueue === lobbyOf(queue) ? JSON.stringify(workerInfo) : workerInfo.name,
      activities: { [ACTIVITY]: (payload: unknown) => runJob(service, capability, payload, Context.current()) },
      maxConcurrentActivityTaskExecutions: slots,
      // With more, one worker would take a whole burst of jobs while the others stand idle.
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    });
  const workers = await Promise.all([
    poll(lobbyOf(queue), CHECKS),
    ...[CHECKS, ...workerInfo.agents].flatMap((capability) =>
      queuesOf(queue, workerInfo, capability).map((name) => poll(name, capability)),
    ),
  ]);
  const running = workers.map((worker) => worker.run());
  const shutDown = (): void => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  stop.addEventListener('abort', shutDown);
  if (stop.aborted) shutDown();
  else service.inform(`Worker ${workerInfo.name} is ready for: ${[...workerInfo.agents, CHECKS].join(', ')}.`);
  try {
    await Promise.all(running);
  } finally {
    shutDown();
    await Promise.allSettled(running);
    await connection.close();
  }
}

async function runJob(service: Service, capability: string, given: unknown, context: Context): Promise<PayloadRef> {
  const { workerInfo, transport, inform } = service;
  const { info, cancellationSignal: signal } = context;
  // Temporal hands a job's last heartbeat to its next try, so what a lost try had spent still counts.
  const spentEarlier = (info.heartbeatDetails as Usage | undefined) ?? UNKNOWN_USAGE;
  let spent = spentEarlier;
  const meter: Meter = async ({ usage }) => {
    spent = usageOfBoth(spentEarlier, usage);
    context.heartbeat(spent);
    return true;
  };
  const heartbeat = setInterval(() => context.heartbeat(spent), HEARTBEAT_MS);
  inform(`${info.activityId}: started`);
  let isPaidFor = false;
  try {
    const payload = payloadRefSchema.parse(given);
    const output = await service.perform(
      payload.run,
      capability,
      parseJobRequest(await transport.receive(payload)),
      signal,
      meter,
    );
    isPaidFor = 'call' in output;
    if ('call' in output) {
      await meter(output.call);
      output.call.usage = spent;
    }
    // If the run was stopped, hand in what the agent wrote. After any other cancellation, another worker redoes the
    // job.
    if (!('call' in output && context.cancellationDetails?.cancelRequested)) signal.throwIfAborted();
    const result: JobResult = {
      ...output,
      worker: workerInfo.name,
      sandbox: workerInfo.sandbox,
      lost: info.attempt - 1,
    };
    const work = 'call' in output ? output.call.work : null;
    const answer = await pushWithRetries(
      () => transport.send(payload.run, result, work ? [work.commit] : [], payload),
      signal,
    );
    inform(`${info.activityId}: handed in`);
    return answer;
  } catch (error) {
    const { message, remedy } = explain(error);
    inform(`${info.activityId}: ${signal.aborted ? 'dropped' : `failed. ${message}`}`);
    if (context.cancellationDetails?.cancelRequested) throw signal.reason;
    const why = `On ${workerInfo.name}: ${signal.aborted ? 'the worker was stopped.' : `${message} ${remedy}`}`;
    if (signal.aborted || !isPaidFor) throw new Error(why);
    // Each further try would pay the agent again, for work that the remote does not take.
    throw (await import('@temporalio/activity')).ApplicationFailure.nonRetryable(why);
  } finally {
    clearInterval(heartbeat);
  }
}

/** Retries a push, so that a brief outage of the remote does not lose the work. */
async function pushWithRetries(push: () => Promise<PayloadRef>, signal: AbortSignal): Promise<PayloadRef> {
  for (const pause of PUSH_PAUSES_MS) {
    try {
      return await push();
    } catch (error) {
      if (signal.aborted) throw error;
      await sleep(pause, null, { signal });
    }
  }
  return push();
}
